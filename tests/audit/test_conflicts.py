from syncbot.audit.checks import conflicts
from tests.audit.helpers import brief, run

BLOCK = "a\n<<<<<<< fork\nb\n=======\nc\n>>>>>>> upstream\n"


def test_reports_a_conflict_block():
    assert brief(run(conflicts, {"a.txt": BLOCK})) == [("conflict-marker", "a.txt", 2, "<<<<<<<")]


def test_an_underline_or_a_patch_is_no_conflict():
    assert run(conflicts, {"a.rst": "Example\n=======\n", "fix.patch": BLOCK}) == []
