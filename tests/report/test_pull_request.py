import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from syncbot.report.markdown import code, escape
from tests.ported_fork import AWKWARD, ci_list, ledger, ported, result, sync

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
IMAGE, OTHER_IMAGE = "sha256:" + "a" * 64, "sha256:" + "b" * 64


@pytest.fixture
def pair(tmp_path):
    base = {"acme/a.py": "A = 1\n", "README.md": "acme\n", "tests/test_a.py": ""}
    return ported(tmp_path, base | ci_list(unit=["test_a.py"]))


def rows(text):
    """The cells of every table, as a reader sees them."""
    found = re.findall(r"<tr>(.*?)</tr>", GITHUB.render(text), re.DOTALL)
    cells = (re.findall(r"<td>(.*?)</td>", row, re.DOTALL) for row in found)
    return [[html.unescape(re.sub(r"</?(?:code|a\b[^>]*)>", "", cell)) for cell in row] for row in cells if row]


def row(fork, first, *options):
    """From the table of pull requests or a later one. Those before it name files too."""
    text = fork.syncbot("report", "pr", *options).out.partition("## Pull requests")[2]
    return next(each for each in rows(text) if each[0] == first)


def test_it_has_every_section_during_a_merge_and_after_it(pair):
    upstream, fork = pair
    fork.commit({"zenith/a.py": "A = 2\n"})
    upstream.commit({"acme/a.py": "A = 3\n", "README.md": "acme!\n"}, "Three (#1)")
    upstream.commit({"acme/b.py": "B = 1\n"}, "Add b (#2)")
    assert row(fork, "State") == ["State", "not merged"]
    fork.syncbot("merge")

    during = fork.syncbot("report", "pr").out

    assert re.findall(r"(?m)^## (.*)", during) == [
        *("Changes that were dropped", "Pull requests", "What the fork lacks", "Upstream window", "Files"),
        *("Whole tree", "Engine patches", "Validation"),
    ]
    assert "Conflicts are left in 1 file:** `zenith/a.py`" in during
    assert [row(fork, path)[1] for path in ("zenith/a.py", "zenith/b.py", "README.md")] == ["conflict", "added", "held"]
    assert (row(fork, "#1")[2], row(fork, "#2")[2]) == ("omitted", "ported")

    fork.write({"zenith/a.py": "A = 3\n"})
    assert row(fork, "zenith/a.py")[1] == "resolved by hand"
    fork.syncbot("merge", "--continue")
    assert ["zenith/a.py", "1", "person", "It was resolved or edited by hand."] in rows(
        fork.syncbot("report", "pr").out
    )
    assert (row(fork, "State")[1], row(fork, "#1")[2]) == ("merged", "ported")
    assert (row(fork, "zenith/a.py")[1], row(fork, "README.md")[1]) == ("taken from upstream", "kept from the fork")


def test_titles_paths_and_reasons_stay_text(pair):
    upstream, fork = pair
    path = "a | <img src=x> $(b) \"c'.txt"
    upstream.commit({path: "x\n", "new\nline.txt": "y\n"}, f"{AWKWARD} (#1)")
    sync(fork)
    fork.syncbot("ledger", "decide", "1", "excluded", "--reason", f"{AWKWARD}\n# next", "--by", "<b>")
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": f"{AWKWARD}\n\n| x |"}])
    shown = AWKWARD.replace("`", "")

    text = fork.syncbot("report", "pr").out

    assert row(fork, "#1") == ["#1", shown, "excluded", f"decided by <b>: {shown} # next"]
    assert row(fork, "G1")[1:3] == [f"{shown} | x |", "open"]
    assert row(fork, path)[1] == row(fork, "new line.txt")[1] == "taken from upstream"
    assert not re.search(r"<(script|img|b|em|a)\b", GITHUB.render(text))


@given(st.text(st.sampled_from("a1 _*`\\|<>&[]()!#@~$:^-\n")))
def test_no_text_becomes_markup(text):
    rendered = GITHUB.render(f"| a | b | c |\n| - | - | - |\n| {escape(text)} | {code(text)} | end |\n")

    assert "<td>end</td>" in rendered
    assert set(re.findall(r"</?(\w+)", rendered)) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}


def test_two_hundred_long_prs_fit_and_the_rest_moves_to_a_second_file(pair, tmp_path):
    upstream, fork = pair
    for number in range(1, 201):
        upstream.commit({f"acme/{'deep/' * 20}part_{number}.txt": f"{number}\n"}, f"{'长 title ' * 30}(#{number})")

    run = fork.syncbot("report", "pr", "--out", tmp_path / "pr.md")

    body, details = ((tmp_path / name).read_text() for name in ("pr.md", "pr-details.md"))
    assert (run.status, len(body) <= 65_536) == (0, True)
    assert [each[0] for each in rows(body) if each[0].startswith("#")] == [f"#{number}" for number in range(1, 201)]
    assert all(f"part_{number}.txt" in body + details for number in range(1, 201))
    assert details.count(("长 title " * 30).strip()) == 200
    assert "## Validation" in body

    small = fork.syncbot("report", "pr", "--limit", "4000")
    assert (len(small.out) <= 4000, "`#200`" in small.out, "pr-details.md" in small.err) == (True, True, True)
    assert "cannot be made to fit" in fork.syncbot("report", "pr", "--limit", "50").err


def test_a_run_is_green_only_on_its_own_commit_and_image(pair):
    _, fork = pair

    def status(*options):
        return {
            each["suite"]: each["status"] for each in result(fork, "report", "pr", *options)["validation"]["checks"]
        }

    assert status() == {"unit": "not run"}
    fork.syncbot("ledger", "add", "run", "unit", "pending", "--image", IMAGE)
    assert status() == {"unit": "pending"}
    fork.syncbot("ledger", "add", "run", "unit", "passed", "--image", f"zenith@{IMAGE}", "--url", "javascript:x")
    assert status() == {"unit": "passed"}
    assert "javascript" not in fork.syncbot("report", "pr").out
    assert status("--image", OTHER_IMAGE) == {"unit": "stale"}

    fork.write({"zenith/a.py": "A = 5\n"})
    assert status() == {"unit": "stale"}
    fork.commit()
    assert row(fork, "unit")[1] == "stale: it ran on another commit"
    assert "passed" not in fork.syncbot("report", "pr").out


def test_a_fork_overrides_one_template_and_its_values_are_still_escaped(pair):
    upstream, fork = pair
    upstream.commit({}, "<b>bold</b> (#1)")
    fork.write({".syncbot/templates/report/prs.md.j2": "## Ours\n{{ report.prs.prs[0].title }}\n"})

    text = fork.syncbot("report", "pr").out

    assert "## Ours\n&lt;b&gt;bold&lt;/b&gt;\n\n## Upstream window" in text


@pytest.mark.parametrize("second_line", ["{% if %}", "{{ report.nothing }}", "{{ ''.__class__.__mro__ }}"])
def test_a_broken_template_gets_its_file_and_line(pair, second_line):
    _, fork = pair
    fork.write({".syncbot/templates/report/gaps.md.j2": f"Gaps\n{second_line}\n"})

    run = fork.syncbot("report", "pr")

    assert (run.status, run.err.startswith("error: .syncbot/templates/report/gaps.md.j2:2: ")) == (2, True), run.err


@pytest.mark.parametrize("limit", [65_536, 2500])
def test_a_copy_of_a_section_from_before_the_summary_still_renders(pair, limit):
    upstream, fork = pair
    upstream.commit({f"acme/part_{number}.txt": "x\n" for number in range(80)}, "Parts (#1)")
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Untouched"}])
    sync(fork)
    own = {
        "pr": "{{ sections.window }}\n{{ sections.gaps }}\n{{ sections.files }}\n",
        "gaps": "{{ report.gaps[0].capability }}",
        "files": "{% if level == 0 %}{{ report.files }}{% else %}{{ details }}{% endif %}",
    }
    fork.write({f".syncbot/templates/report/{name}.md.j2": text for name, text in own.items()})

    text = fork.syncbot("report", "pr", "--limit", limit).out

    assert ("Previous cutoff" in text, "Untouched" in text, "part_7.txt" in text) == (True, True, limit > 2500)
