"""History reads the same whatever the paths, the content, the user's settings and the state of the clone."""

import os

import pytest

from syncbot.errors import SyncbotError
from syncbot.git.diffs import tree_diffs
from syncbot.git.history import blame, commit_ids, last_change, read_commit, read_commits
from syncbot.git.runner import Git
from syncbot.system.cache import Cache
from tests.repos import Executable, Link, Repo

TEXT = "".join(f"line number {number}\n" for number in range(20))
ODD_PATHS = [
    "a b",
    'q"uote',
    "t\tab",
    "new\nline",
    "é.py",
    os.fsdecode(b"\xff.py"),
    "x b/x",
    ":100644 A",
    "back\\slash",
]


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def read(repo, revision="HEAD", **options):
    return read_commits(Git(repo.root), revision, **options)


def lines(commit):
    return {diff.path: (diff.added, diff.removed) for diff in commit.files}


def moves(commit):
    return [(diff.old_path, diff.path) for diff in commit.files]


def lose(repo, name):
    blob = repo.git("rev-parse", name)
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()


@pytest.mark.parametrize("path", ODD_PATHS, ids=ascii)
def test_any_path_keeps_its_lines_and_its_rename(repo, path):
    repo.commit({path: TEXT, "z": "last\n"})
    repo.commit({path: None, f"to/{path}": TEXT + "more\n"})

    root, renamed = read(repo, detail="lines", follow_renames=True)
    [only] = read(repo, "HEAD^", detail="lines", paths=[path])

    assert lines(root) == {path: (TEXT.splitlines(), []), "z": (["last"], [])}
    assert (moves(renamed), lines(renamed)) == ([(path, f"to/{path}")], {f"to/{path}": (["more"], [])})
    assert lines(only) == {path: (TEXT.splitlines(), [])}


def test_content_and_messages_that_look_like_gits_own_output(repo):
    tricky = ["-- a/x", "++ b/x", "diff --git a/z b/z", "@@ -1 +1 @@", "rename from y", "new file mode 100644", "a\rb"]
    late_nul = ["x" * 9000, f"\0\x01{'a' * 40} \0"]  # too far in for git to call the file binary
    repo.commit({"a": "\n".join(tricky), "b": "\n".join(late_nul), "c": b"\0binary", "d": ""})
    repo.commit({"a": "plain\n"}, "diff --git a/a b/a\n\n:100644 100644 0 0 M\n+x")

    first, second = read(repo, detail="lines")

    assert lines(first) == {"a": (tricky, []), "b": (late_nul, []), "c": ([], []), "d": ([], [])}
    assert lines(second) == {"a": (["plain"], tricky)}
    assert (second.subject, second.body) == ("diff --git a/a b/a", ":100644 100644 0 0 M\n+x\n")


def test_a_change_of_type_or_mode_does_not_shift_the_lines_of_later_files(repo):
    repo.commit({"a": "text\n", "b": "same\n", "c": "old\n"})
    repo.commit({"a": Link("c"), "b": Executable("same\n"), "c": "new\n"})

    commit = read(repo, detail="lines")[-1]

    assert lines(commit) == {"a": (["c"], ["text"]), "b": ([], []), "c": (["new"], ["old"])}


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_files_come_with_their_modes_and_whole_ids(tmp_path, hashes):
    repo = Repo(tmp_path, f"--object-format={hashes}")
    start = repo.commit({"a": "1\n", "b": "gone\n"})
    repo.commit({"a": Executable("2\n"), "b": None})
    git = Git(repo.root)
    old, new = git.tree(start), git.tree("HEAD")

    root, commit = read(repo)

    assert (root.parent, root.is_cut_off, commit.parent) == (None, False, start)
    assert [(diff.old, diff.new) for diff in commit.files] == [(old["a"], new["a"]), (old["b"], None)]
    assert tree_diffs(git, start, "HEAD") == list(commit.files)


def test_a_merge_has_what_it_brought_unless_the_merged_commits_are_read(repo):
    start = repo.commit({"a": "1\n"}, "Start")
    repo.git("switch", "--quiet", "--create", "topic")
    inside = repo.commit({"b": "2\n"}, "Inside")
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--message", "Merge", "topic")
    git = Git(repo.root)

    first_parent = read(repo, f"{start}..HEAD", detail="lines")
    every = read(repo, f"{start}..HEAD", detail="lines", first_parent=False)

    assert [(commit.subject, lines(commit)) for commit in first_parent] == [("Merge", {"b": (["2"], [])})]
    assert [(commit.subject, commit.paths) for commit in every] == [("Inside", ("b",)), ("Merge", ())]
    assert [commit.subject for commit in read(repo, detail="messages")] == ["Start", "Merge"]
    assert (last_change(git, "HEAD", "b").id, blame(git, "HEAD", "b", 1).id) == (repo.head, repo.head)
    assert commit_ids(git, "HEAD") == [repo.head, start]
    assert commit_ids(git, "HEAD", paths=["b"], first_parent=False) == [inside]


SETTINGS = {
    "log.showSignature": "true",
    "log.showRoot": "false",
    "log.follow": "true",
    "log.decorate": "full",
    "log.date": "relative",
    "format.pretty": "oneline",
    "i18n.logOutputEncoding": "UTF-16",
    "color.ui": "always",
    "core.abbrev": "20",
    "core.quotePath": "true",
    "core.attributesFile": "{folder}/attributes",
    "diff.renames": "copies",
    "diff.renameLimit": "1",
    "diff.noprefix": "true",
    "diff.orderFile": "{folder}/order",
    "diff.algorithm": "patience",
    "diff.context": "9",
    "diff.submodule": "log",
    "diff.ignoreSubmodules": "all",
    "diff.external": "false",
    "diff.loud.textconv": "sed s/^/!/",
    "blame.ignoreRevsFile": "{folder}/absent",
}


def test_no_setting_changes_what_is_read(repo, tmp_path):
    other = TEXT.upper()
    repo.commit({"a": TEXT, "é": other, "order": "x\ny\nx\ny\nonce\n", ".gitattributes": "b diff=loud\n"}, "Début")
    repo.write({"a": None, "é": None, "b": TEXT + "1\n", "c": other + "2\n", "order": "once\nx\ny\nx\ny\n"})
    repo.git("add", "--all")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},module")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n x\n -----END SSH SIGNATURE-----"
    people = "".join(f"{role} T <t@localhost> 1 +0000\n" for role in ("author", "committer"))
    text = f"tree {repo.git('write-tree')}\nparent {repo.head}\n{people}{signature}\n\nSigned\n"
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.encode()))
    repo.git("notes", "add", "--message", "A note")
    repo.git("branch", "grafted", "HEAD^")
    (tmp_path / "attributes").write_text("* -diff\n")
    (tmp_path / "order").write_text("order\nc\n")
    git = Git(repo.root)

    def everything():
        logs = [read(repo, detail=each, follow_renames=True) for each in ("messages", "files", "lines")]
        one_path = read(repo, detail="lines", paths=["b"])
        return logs, read(repo), one_path, tree_diffs(git, "HEAD^", "HEAD", "similar"), blame(git, "HEAD", "b", 1)

    usual = everything()
    root, signed = usual[0][2]
    assert (root.subject, root.is_cut_off, signed.body) == ("Début", False, "")
    assert moves(signed) == [("a", "b"), ("é", "c"), ("module", "module"), ("order", "order")]
    for name, value in SETTINGS.items():
        repo.git("config", name, value.format(folder=tmp_path))
        assert everything() == usual, name
        repo.git("config", "--unset", name)


def test_the_end_of_a_shallow_clone_is_marked_and_not_cached(repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.commit({"b": "2\n"})
    tip = repo.commit({"c": "3\n"})
    repo.git("clone", "--quiet", "--depth=2", repo.root.as_uri(), tmp_path / "shallow")
    shallow, cache = Repo(tmp_path / "shallow"), Cache("test")

    cut = read(shallow, tip, cache=cache)
    whole = read(repo, tip, cache=cache)

    assert [(commit.is_cut_off, commit.paths) for commit in cut] == [(True, ("a", "b")), (False, ("c",))]
    assert [commit.paths for commit in whole] == [("a",), ("b",), ("c",)]
    assert read(shallow, tip, cache=cache) == whole


def test_a_lacking_blob_costs_only_the_commits_that_need_it(repo):
    repo.commit({"a": TEXT, "same": "same\n"})
    repo.commit({"a": None, "b": TEXT + "1\n"})
    repo.commit({"data": "lost\n", "b": TEXT + "2\n", "same": None, "moved": "same\n"})
    repo.commit({"data": "kept\n", "b": None, "c": TEXT + "2\n3\n"})
    tip = repo.commit({"c": TEXT})
    lose(repo, "HEAD~2:data")
    cache = Cache("test")

    with_lines = read(repo, tip, detail="lines", follow_renames=True, cache=cache)
    of_a_path = read(repo, detail="lines", paths=["data", "c"])

    assert [lines(with_lines[index]) for index in (1, 4)] == [{"b": (["1"], [])}, {"c": ([], ["2", "3"])}]
    assert ("same", "moved") in moves(with_lines[2])
    assert [lines(commit).get("c") for commit in of_a_path] == [None, ([], []), ([], ["2", "3"])]
    repo.git("hash-object", "-w", "--stdin", stdin=b"lost\n")
    assert lines(read(repo, tip, detail="lines", follow_renames=True, cache=cache)[2])["data"] == (["lost"], [])


def test_a_lacking_blob_of_a_file_that_only_changed_hides_no_rename(repo):
    repo.commit({"a": TEXT, "old": "old\n"})
    repo.commit({"old": None, "data": "lost\n"})
    repo.commit({"data": "kept\n", "a": None, "b": TEXT + "1\n"})
    lose(repo, "HEAD^:data")

    _, lacking, renaming = read(repo, follow_renames=True)

    assert moves(lacking) == [("data", "data"), ("old", "old")]
    assert moves(renaming) == [("a", "b"), ("data", "data")]


def test_a_partial_clone_that_cannot_fetch_still_lists_its_commits(repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.commit({"a": "2\n"})
    repo.commit({"b": "3\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=blob:none", repo.root.as_uri(), tmp_path / "partial")
    repo.root.rename(tmp_path / "gone")

    commits = read(Repo(tmp_path / "partial"), detail="lines")

    assert [lines(commit) for commit in commits] == [{"a": ([], [])}, {"a": ([], [])}, {"b": (["3"], [])}]


def test_an_unknown_revision_is_an_error(repo):
    repo.commit({"a": "1\n"})

    with pytest.raises(SyncbotError, match="git log failed"):
        read_commit(Git(repo.root), "nowhere")
