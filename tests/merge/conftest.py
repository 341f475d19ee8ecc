import pytest

from tests.repos import adopt


@pytest.fixture
def conflicting(tmp_path):
    """Upstream has one PR waiting, with a clean change, a new file and a conflict."""
    base = {"acme/a.py": "LIMIT = 1\n", "notes.txt": "acme\n", "still.txt": "still\n"}
    ours = {"zenith/a.py": "LIMIT = 2\n", "notes.txt": "zenith\n", "still.txt": "still\n"}
    upstream, fork = adopt(tmp_path, base, ours, "--rename", "acme=zenith")
    upstream.commit({"acme/a.py": "LIMIT = 3\n", "notes.txt": "acme 2\n", "docs/new.txt": "new\n"}, "Raise it (#7)")
    return upstream, fork


@pytest.fixture
def clean(tmp_path):
    """Upstream has one PR waiting that merges cleanly."""
    upstream, fork = adopt(tmp_path, {"a.txt": "acme\n"}, {"a.txt": "zenith\n"}, "--rename", "acme=zenith")
    upstream.commit({"a.txt": "acme 2\n", "docs/new.txt": "new\n"}, "Go on (#8)")
    return upstream, fork
