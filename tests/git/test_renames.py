"""Files are followed through their names, and their lines with them."""

import pytest

from syncbot.git.blob_store import BlobStore
from syncbot.git.line_history import LineHistory
from syncbot.git.renames import renames_between
from syncbot.git.runner import FILE, Git, TreeEntry
from syncbot.git.upstream import Upstream
from tests.repos import Repo

TEXT = "".join(f"line number {number}\n" for number in range(20))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def history(repo):
    return LineHistory.of(Upstream(str(repo.root), repo.root), repo.head)


def gone(found):
    return {path: (origin.label, later) for path, (origin, later) in found.gone.items()}


@pytest.mark.parametrize("name", ["plain", 'a "b"', "t\tab"])
def test_lines_follow_a_file_through_two_renames(repo, name):
    repo.commit({name: TEXT + "doomed\n"}, "Add (#1)")
    repo.commit({name: None, f"{name}2": TEXT}, "Rename (#2)")
    repo.commit({f"{name}2": None, f"{name}3": TEXT + "late\n"}, "Again (#3)")

    found = history(repo)
    added, deleted = found.lines(f"{name}3")

    assert (added["line number 0"].pr, added["late"].pr, deleted["doomed"].pr) == (1, 3, 2)
    assert found.creation(f"{name}3").pr == 1
    assert gone(found) == {name: ("#2", f"{name}3"), f"{name}2": ("#3", f"{name}3")}


def test_a_new_file_under_a_name_that_was_given_up_starts_afresh(repo):
    repo.commit({"a": TEXT}, "Add (#1)")
    repo.commit({"a": None, "b": TEXT}, "Rename (#2)")
    repo.commit({"a": "other\n"}, "Another (#3)")

    found = history(repo)

    assert (found.creation("a").pr, found.creation("b").pr) == (3, 1)
    assert list(found.lines("a").added) == ["other"]


def test_a_file_that_takes_anothers_place_keeps_its_own_origins(repo):
    repo.commit({"draft": TEXT}, "Draft (#1)")
    repo.commit({"final": "line number 0\nreplaced\n"}, "Stopgap (#2)")
    repo.commit({"final": None}, "Delete (#3)")
    repo.commit({"draft": None, "final": TEXT}, "Promote (#4)")

    found = history(repo)
    added, deleted = found.lines("final")

    assert (found.creation("final").pr, added["line number 0"].pr, deleted["replaced"].pr) == (1, 1, 3)


def test_the_end_of_a_shallow_clone_is_the_origin_of_nothing(repo, tmp_path):
    repo.commit({"a": "old\n"}, "Add (#1)")
    repo.commit({"b": "1\n"}, "Unrelated (#2)")
    repo.commit({"a": "old\nnew\n"}, "Extend (#3)")
    repo.git("clone", "--quiet", "--depth=2", repo.root.as_uri(), tmp_path / "shallow")

    found = history(Repo(tmp_path / "shallow"))

    assert found.creation("a") is None
    assert {line: origin.pr for line, origin in found.lines("a").added.items()} == {"new": 3}


def test_renames_between_trees_are_exact_ones_only_where_a_blob_is_lacking(repo):
    store = BlobStore(Git(repo.root))
    old = {"a": store.add(FILE, TEXT.encode()), "same": store.add(FILE, b"same\n")}
    new = {"b": store.add(FILE, TEXT.encode() + b"more\n"), "moved": old["same"]}

    assert renames_between(store, old, new) == {"b": "a", "moved": "same"}
    assert renames_between(store, old, new | {"data": TreeEntry(FILE, "1" * 40)}) == {"moved": "same"}
