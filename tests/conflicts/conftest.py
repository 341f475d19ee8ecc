import pytest

from tests.merge.pull_requests import forked, land, rows

CODE = "import os\n\n\ndef limit():\n    return {}\n\n\ndef name():\n    return os.name\n"
BASE = {
    "a.txt": rows(n2="acme one"),
    "gone.txt": rows(),
    "old.txt": rows(9),
    "pkg/code.py": CODE.format("dict(size=1, depth=1)"),
}


@pytest.fixture
def pair(tmp_path):
    """Upstream and the fork disagree on two lines of a.txt, on one of code.py, and on two files that one removed."""
    ours = {
        "a.txt": rows(n2="fork one", n15="fork two"),
        "old.txt": rows(9, n1="the fork's work"),
        "pkg/code.py": CODE.format("dict(size=2, depth=1)"),
    }
    upstream, fork = forked(tmp_path, BASE, ours)
    fork.commit({"gone.txt": None}, "Drop a file")
    land(upstream, 1, {"a.txt": rows(n2="acme first", n8="clean")}, "Say it first", "It reads better.")
    land(upstream, 2, {"a.txt": rows(n2="acme first", n8="clean", n15="second"), "gone.txt": rows(n1="new")})
    land(upstream, 3, {"old.txt": None, "pkg/code.py": CODE.format("dict(size=1, depth=3)")})
    return upstream, fork


@pytest.fixture
def fork(pair):
    assert pair[1].syncbot("merge").status == 1
    return pair[1]
