"""Bad input ends with status 2, a cause and a fix, and changes nothing."""

import pytest

from tests.repos import Link, Repo, adopt

RULES = ".syncbot/rules/local.yaml"


def assert_refused(fork, *args, saying):
    before = fork.state()
    run = fork.syncbot(*args)
    assert run.status == 2
    assert saying in run.err
    assert "\nfix: " in run.err
    assert fork.state() == before


@pytest.mark.parametrize("staged", [False, True])
def test_a_dirty_work_tree(clean, staged):
    _, fork = clean
    fork.write({"a.txt": "edited\n"})
    if staged:
        fork.git("add", "a.txt")
    assert_refused(fork, "merge", saying="uncommitted changes in a.txt")


def test_an_uncommitted_rule_file(clean):
    _, fork = clean
    fork.write({".syncbot/rules/more.yaml": "version: 1\n"})
    assert_refused(fork, "merge", saying=".syncbot/rules/more.yaml")
    assert fork.syncbot("merge", "--dry-run").status == 0


@pytest.mark.parametrize("obstacle", [{"docs/new.txt": "mine\n"}, {"docs": "mine\n"}, {"docs": Link("..")}])
@pytest.mark.parametrize("ignored", [False, True])
def test_an_untracked_file_in_the_way(clean, obstacle, ignored):
    _, fork = clean
    if ignored:
        fork.commit({".gitignore": "docs\n"})
    fork.write(obstacle)
    assert_refused(fork, "merge", saying="does not track: docs")


def test_an_edit_that_git_was_told_to_overlook(clean):
    _, fork = clean
    fork.git("update-index", "--assume-unchanged", "a.txt")
    fork.write({"a.txt": "hidden edit\n"})
    assert_refused(fork, "merge", saying="a.txt")


@pytest.mark.parametrize(
    ("span", "saying"),
    [("nonesuch", "unknown revision nonesuch"), ("nonesuch..HEAD", "nonesuch"), ("a...b", "not a range")],
)
def test_a_bad_range(clean, span, saying):
    assert_refused(clean[1], "merge", span, saying=saying)


def test_a_range_that_runs_backwards(clean):
    assert_refused(clean[1], "merge", "HEAD..HEAD^", saying="is older than")


def test_a_cutoff_that_was_rebased_away(clean):
    upstream, fork = clean
    upstream.git("checkout", "--quiet", "--orphan", "anew")
    upstream.commit({"a.txt": "acme 3\n"})
    assert_refused(fork, "merge", saying="was rebased")


def test_a_cutoff_beyond_a_shallow_clone(clean, tmp_path, monkeypatch):
    upstream, fork = clean
    upstream.git("clone", "--quiet", "--depth=1", upstream.root.as_uri(), tmp_path / "shallow")
    monkeypatch.setenv("SYNCBOT_UPSTREAM", str(tmp_path / "shallow"))
    assert_refused(fork, "merge", saying="git fetch --unshallow")


def test_a_cutoff_that_upstream_never_had(clean, tmp_path, monkeypatch):
    Repo(tmp_path / "stranger").commit({"x": "x"})
    monkeypatch.setenv("SYNCBOT_UPSTREAM", str(tmp_path / "stranger"))
    assert_refused(clean[1], "merge", saying="unknown cutoff")


def test_a_folder_that_is_no_repository_even_inside_one(clean, monkeypatch):
    _, fork = clean
    monkeypatch.setenv("SYNCBOT_UPSTREAM", str(fork.root / ".syncbot"))
    assert_refused(fork, "merge", saying="not a git repository")


def test_a_bad_rule(clean):
    _, fork = clean
    fork.commit({RULES: "version: 1\nrules:\n  - id: a\n    kind: name\n    reason: r\n    form: x\n"})
    assert_refused(fork, "merge", saying=f"{RULES}:6: unknown key `form`\nfix: Did you mean")


def test_two_paths_that_translate_to_one(clean):
    upstream, fork = clean
    upstream.commit({"acme.txt": "1\n", "zenith.txt": "2\n"})
    assert_refused(fork, "merge", saying="acme.txt and zenith.txt both translate to zenith.txt")


def test_a_second_merge(conflicting):
    _, fork = conflicting
    fork.syncbot("merge")
    assert_refused(fork, "merge", saying="is in progress")


def test_a_git_merge_in_progress(clean):
    _, fork = clean
    (fork.root / ".git/MERGE_HEAD").write_text(fork.head)
    assert_refused(fork, "merge", saying="git merge --abort")


@pytest.mark.parametrize("options", [("--continue", "--abort"), ("--dry-run", "--commit"), ("HEAD", "--abort")])
def test_options_that_clash(clean, options):
    assert_refused(clean[1], "merge", *options, saying="do not go together")


def test_an_unknown_resolver(clean):
    assert_refused(clean[1], "merge", "--without", "guess", saying="no resolver `guess`")


def test_a_needed_blob_that_upstream_lacks(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"})
    upstream.commit({"big.bin": b"\0big"})
    oid = upstream.git("rev-parse", "HEAD:big.bin")
    (upstream.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert_refused(fork, "merge", saying="lacks the content of big.bin")


def test_an_error_is_json_too(clean):
    run = clean[1].syncbot("--format", "json", "merge", "nonesuch")
    assert (run.status, "nonesuch" in run.json["error"]["message"]) == (2, True)
