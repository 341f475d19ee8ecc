import pytest

from syncbot.audit.checks import conflicts
from tests.audit.helpers import brief, run

BLOCK = "a\n<<<<<<< fork\nb\n=======\nc\n>>>>>>> upstream\n"


def test_reports_a_conflict_block():
    assert brief(run(conflicts, {"a.txt": BLOCK})) == [("conflict-marker", "a.txt", 2, "<<<<<<<")]


def test_an_underline_or_a_patch_is_no_conflict():
    assert run(conflicts, {"a.rst": "Example\n=======\n", "fix.patch": BLOCK}) == []


OWN_BLOCK = BLOCK.replace("fork", "fork (ours)")
QUOTES = [("a.md", "```text\n{}```\n"), ("a.md", "# Git\n\n~~~\n{}~~~\n"), ("a.py", 'CASE = """\n{}"""\n')]


@pytest.mark.parametrize("block", [BLOCK, OWN_BLOCK])
@pytest.mark.parametrize(("path", "quote"), QUOTES)
def test_upstreams_example_is_no_conflict_and_hides_none(path, quote, block):
    page, real = quote.format(block), OWN_BLOCK.replace("b\n", "d\n")

    def severities(text):
        return [each.severity for each in run(conflicts, {path: text}, {path: page}) if each.severity != "note"]

    assert severities(f"{page}# More\n") == []
    around = f"<<<<<<< fork (ours)\n{block}=======\n>>>>>>> upstream\n"
    for text in (page + real, page + quote.format(real), page.replace("b\n", real), quote.format(around)):
        assert severities(text) == ["error"]


def test_a_block_that_upstream_committed_is_inherited():
    [finding] = run(conflicts, {"a.txt": BLOCK}, {"a.txt": BLOCK})
    assert (finding.severity, finding.inherited) == ("warning", True)


def test_the_forks_own_example_can_be_accepted_and_hides_nothing(elm):
    page = f"```\n{BLOCK}```\n"
    elm.commit({"git.md": page})
    assert elm.syncbot("audit", "accept", "git.md", "--reason", "An example.").status == 0
    assert elm.syncbot("verify").status == 0

    for text in (page * 2, page.replace("b\n", "d\n")):
        elm.write({"git.md": text})
        assert elm.findings() == [("conflict-marker", "git.md", "<<<<<<<")]
    elm.write({"git.md": f"{page}[a](gone.md)\n", "real.md": BLOCK})
    assert [each[:2] for each in elm.findings()] == [("dead-link", "git.md"), ("conflict-marker", "real.md")]
    assert elm.syncbot("audit", "accept", "real.md", "--reason", "No example.").status == 2
