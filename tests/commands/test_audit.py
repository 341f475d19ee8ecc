import pytest

from syncbot.git.locks import exclusive
from syncbot.git.runner import Git
from tests.repos import adopt


def test_during_a_merge_the_fork_is_held_against_what_is_being_merged(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.py": "def old():\n    return 1\n"}, {"a.py": "def old():\n    return 1\n"})
    upstream.commit({"a.py": "def new():\n    return 2\n"})
    fork.syncbot("merge")

    report = fork.syncbot("audit", "whole-tree", "--format", "json").json

    assert (report["cutoff"], report["findings"]) == (upstream.head, [])


@pytest.mark.parametrize("command", ["whole-tree --fix", "accept --all --reason r", "prune"])
def test_what_writes_is_refused_while_another_syncbot_works(tmp_path, command):
    _, fork = adopt(tmp_path, {"a": "a"}, {"a": "a"})

    with exclusive(Git(fork.root)):
        assert "another syncbot" in fork.syncbot("audit", *command.split()).err
        assert fork.syncbot("audit", "whole-tree").status == 0
