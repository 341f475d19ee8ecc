"""`init` follows the branch that the fork came from, and says which and why."""

import pytest

from syncbot.adoption.branch_evidence import is_long_lived
from syncbot.git.runner import Git
from tests.learn.ported import PROJECT, module, page, ported
from tests.repos import Repo

each_kind_of_fork = pytest.mark.parametrize("kind", ["clone", "renamed clone", "files", "renamed files"])
each_kind_of_name = pytest.mark.parametrize("name", ["stable", "pond"])


class Project:
    """An upstream with one commit on main, and a fork that is yet to be made of it."""

    def __init__(self, folder):
        self.upstream = Repo(folder / "upstream")
        self.start = self.upstream.commit(PROJECT | {"notes.md": page("start")}, "Start")
        self.folder = folder

    def commit(self, branch, files, start="main"):
        exists = self.upstream.git("branch", "--list", branch)
        self.upstream.git("switch", "--quiet", *([branch] if exists else ["--create", branch, start]))
        commit = self.upstream.commit(files, f"Change {branch}")
        self.upstream.git("switch", "--quiet", "main")
        return commit

    def merge(self, branch, into="main"):
        self.upstream.git("switch", "--quiet", into)
        self.upstream.git("merge", "--quiet", "--no-ff", "--message", f"Merge {branch}", branch)
        commit = self.upstream.head
        self.upstream.git("switch", "--quiet", "main")
        return commit

    def make_fork(self, branch, kind="clone", has_remote=False):
        self.upstream.git("clone", "--quiet", "--branch", branch, ".", self.folder / "clone")
        self.fork = clone = Repo(self.folder / "clone")
        if not has_remote:
            clone.git("remote", "remove", "origin")
        files = {path: data.decode() for path, data in clone.files().items()}
        wanted = ported(files) if "renamed" in kind else files
        if "files" in kind:
            self.fork = Repo(self.folder / "fork")
        self.fork.commit(dict.fromkeys(files) | wanted | {"own.md": page("own")}, "Make it our own")
        return self.fork

    def init(self, *options, source=None):
        run = self.fork.syncbot("init", "--upstream", source or self.upstream.root, "--format", "json", *options)
        assert run.status == 0, run.err
        self.branch = run.json["branch"]
        config = self.fork.read(".syncbot/config.yaml")
        assert ("branch:" in config) == self.branch["is_recorded"]
        return self.branch["name"], run.json["cutoff"]

    def merged_files(self, *arguments):
        self.fork.commit()
        run = self.fork.syncbot("merge", "--commit", *arguments)
        assert run.status == 0, run.out + run.err
        return self.fork.files()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def two_lines(project, name="stable", kind="clone"):
    """The fork leaves a branch which then goes on, and main gets that branch's change along with its own."""
    came_from = project.commit(name, {"mend.md": page("mend")})
    project.make_fork(name, kind)
    project.commit(name, {"fix.md": page("fix")})
    project.commit("main", {"mend.md": page("mend"), "next.md": page("next")})
    return came_from


@each_kind_of_fork
@each_kind_of_name
def test_a_fork_of_another_branch_follows_it(project, kind, name):
    came_from = two_lines(project, name, kind)

    assert project.init() == (name, came_from)
    assert {"fix.md", "next.md"} & project.merged_files().keys() == {"fix.md"}


@pytest.mark.parametrize("source", ["url", "clone", "bare"])
@pytest.mark.parametrize("given", ["nothing", "--at", "--branch", "both"])
def test_every_kind_of_upstream_and_of_option_comes_to_the_same(project, source, given):
    came_from = two_lines(project, kind="renamed files")
    copy = project.folder / "copy"
    project.upstream.git("clone", "--quiet", *(["--bare"] if source == "bare" else []), ".", copy)
    options = {"--at": came_from, "--branch": "stable"}
    chosen = [word for option in options.items() if given in (option[0], "both") for word in option]

    assert project.init(*chosen, source=copy.as_uri().replace("copy", "upstream") if source == "url" else copy) == (
        "stable",
        came_from,
    )
    assert {"fix.md", "next.md"} & project.merged_files().keys() == {"fix.md"}


@pytest.mark.parametrize(
    ("kind", "options", "saying"),
    [
        ("clone", (), "branch stable: the fork has commits that were made on it."),
        ("files", (), "branch stable: it fits the fork's files better than the default branch does."),
        ("files", ("--at", "stable~"), "branch stable: it has the cutoff, which the default branch lacks."),
        ("files", ("--at", "stable"), "branch stable: --at names it."),
        ("files", ("--at", "main~"), "default branch main: it has the cutoff."),
        ("clone", ("--branch", "main"), "branch main: --branch names it."),
    ],
)
def test_it_says_which_and_why(project, kind, options, saying):
    two_lines(project, kind=kind)

    run = project.fork.syncbot("init", "--upstream", project.upstream.root, *options)

    assert f"The fork follows upstream's {saying}\n" in run.out


@each_kind_of_fork
@each_kind_of_name
def test_a_tie_goes_to_the_default_branch(project, kind, name):
    project.make_fork("main", kind)
    project.commit(name, {"fix.md": page("fix")})
    project.commit("main", {"next.md": page("next")})

    assert project.init() == ("main", project.start)
    assert not project.branch["is_recorded"]


@each_kind_of_fork
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_feature_branch_that_was_merged_is_not_followed(project, kind, goes_on):
    project.commit("feature", {"feature.md": page("feature")})
    project.make_fork("feature", kind)
    project.commit("main", {"between.md": page("between", 2)} if "clone" in kind else {})
    project.merge("feature")
    if goes_on:
        project.commit("feature", {"stray.md": page("stray")})
    project.commit("main", {"next.md": page("next")})

    assert project.init()[0] == "main"
    assert "next.md" in project.merged_files()


@each_kind_of_fork
def test_a_feature_branch_that_was_squashed_is_not_followed(project, kind):
    project.commit("feature", {"feature.md": page("draft")})
    project.commit("feature", {"feature.md": page("feature")})
    project.make_fork("feature", kind, has_remote=True)
    project.commit("main", {"early.md": page("early", 50)})
    project.merge("main", into="feature")
    project.commit("main", {"notes.md": page("start") + page("between", 50)})
    project.commit("main", {"feature.md": page("feature")})

    assert project.init() == ("main", project.start)
    assert project.branch["passed_over"] == {"feature": "the default branch has taken in its changes"}


@each_kind_of_fork
def test_a_release_branch_with_nothing_but_backports_is_followed(project, kind):
    project.commit("main", {"notes.md": page("start") + page("next", 3)})
    project.commit("main", {"fix.md": page("fix")})
    came_from = project.commit("release/1.2", {"fix.md": page("fix")}, start=project.start)
    project.make_fork("release/1.2", kind)

    assert project.init() == ("release/1.2", came_from)


@pytest.mark.parametrize("gives_the_cutoff", [False, True])
def test_a_release_branch_that_is_merged_up_and_goes_on_is_followed(project, gives_the_cutoff):
    came_from = two_lines(project)
    project.merge("stable")
    project.commit("stable", {"later.md": page("later")})

    assert project.init(*(["--at", came_from] if gives_the_cutoff else [])) == ("stable", came_from)


def test_a_fork_of_the_default_branch_stays_there_though_it_has_what_was_merged_up(project):
    project.commit("develop", {"work.md": page("work")})
    release = project.merge("develop")
    project.make_fork("main")
    project.merge("main", into="develop")
    project.commit("develop", {"next.md": page("next")})

    assert project.init() == ("main", release)


@each_kind_of_fork
@pytest.mark.parametrize("origin", ["main", "stable"])
def test_upstreams_copy_of_the_forks_branch_is_not_followed(project, kind, origin):
    came_from = project.commit(origin, {"mend.md": page("mend")})
    fork = project.make_fork(origin, kind)
    fork.git("push", "--quiet", project.upstream.root, "HEAD:refs/heads/theirs")
    fork.commit({"more.md": page("more")})
    project.commit(origin, {"fix.md": page("fix")})

    assert project.init() == (origin, came_from)
    assert "copy of the fork's own branch" in project.branch["passed_over"]["theirs"]


@pytest.mark.parametrize("sign", ["rename", "given rename", "push", "author"])
def test_a_copy_is_known_even_after_upstream_added_to_it(project, sign, monkeypatch):
    name = "next" if sign in ("given rename", "author") else "theirs"
    with monkeypatch.context() as patched:
        if sign == "author":
            patched.setenv("GIT_AUTHOR_NAME", "Fork")
        fork = project.make_fork("main", "renamed clone" if "rename" in sign else "clone", has_remote=sign == "push")
        fork.git("push", "--quiet", "origin" if sign == "push" else project.upstream.root, f"HEAD:refs/heads/{name}")
        fork.commit({"more.md": page("more")})
    project.commit(name, {"review.md": page("review")})

    assert project.init(*(["--rename", "tadpole=newt"] if sign == "given rename" else [])) == ("main", project.start)
    assert list(project.branch["passed_over"]) == [name]


def test_a_copy_of_the_forks_files_is_not_followed(project):
    fork = project.make_fork("main", "renamed files")
    project.commit("import", dict.fromkeys(PROJECT) | fork.files())

    assert project.init() == ("main", project.start)


def test_a_branch_that_the_fork_was_cloned_from_is_followed_before_it_moves(project):
    came_from = project.commit("pond", {"mend.md": page("mend")})
    project.make_fork("pond", has_remote=True)
    project.commit("main", {"mend.md": page("mend"), "next.md": page("next")})

    assert project.init(source=project.upstream.root.as_uri()) == ("pond", came_from)


@pytest.mark.parametrize("kind", ["clone", "files"])
@pytest.mark.parametrize("how", ["merges", "copies"])
def test_a_feature_that_the_fork_took_early_does_not_make_its_branch_the_origin(project, kind, how):
    project.commit("feature", {"feature.md": page("feature", 60)})
    came_from = project.commit("main", {"tadpole/warm.py": module("warm")})
    fork = project.make_fork("main", kind)
    project.commit("feature", {"rest.md": page("rest")})
    if how == "merges" and kind == "clone":
        fork.git("pull", "--quiet", "--no-rebase", "--no-edit", project.upstream.root, "feature")
    fork.commit({"feature.md": page("feature", 60)})

    assert project.init() == ("main", came_from)


def test_a_branch_that_only_deletes_what_the_fork_lacks_is_not_followed(project):
    project.commit("tidy", {"notes.md": page("start", 1)})
    project.make_fork("main", "files").commit({"notes.md": page("start", 1)})

    assert project.init() == ("main", project.start)


def test_a_fork_that_went_over_to_the_default_branch_follows_that(project):
    two_lines(project)
    project.fork.git("pull", "--quiet", "--no-rebase", "--no-edit", project.upstream.root, "main")

    assert project.init() == ("main", project.upstream.head)


@each_kind_of_fork
@each_kind_of_name
@pytest.mark.parametrize("gives_the_cutoff", [False, True])
def test_a_feature_merged_into_the_branch_is_not_taken_for_it(project, kind, name, gives_the_cutoff):
    came_from = two_lines(project, name, kind)
    project.commit("a", {"a.md": page("a")}, start=came_from)
    project.merge("a", into=name)

    assert project.init(*(["--at", came_from] if gives_the_cutoff else [])) == (name, came_from)


def test_of_two_release_branches_the_closer_wins_and_an_equal_one_is_named(project):
    project.commit("1.x", {"one.md": page("one")})
    came_from = project.commit("2.x", {"two.md": page("two")}, start="1.x")
    project.make_fork("2.x", "renamed files")
    project.commit("2.1.x", {"later.md": page("later")}, start="2.x")

    assert project.init() == ("2.x", came_from)
    assert project.branch["passed_over"] == {"2.1.x": "it fits just as well"}


def test_the_cutoff_is_never_before_a_commit_that_the_fork_has(project):
    came_from = project.commit("main", {"unwanted.md": page("unwanted")})
    project.make_fork("main").commit({"unwanted.md": None})

    assert project.init() == ("main", came_from)
    assert "unwanted.md" not in project.merged_files()


def test_a_cutoff_on_no_branch_comes_with_a_first_merge_that_works(project):
    came_from = two_lines(project)
    project.upstream.git("tag", "v1", came_from)
    project.upstream.git("branch", "--delete", "--force", "stable")

    run = project.fork.syncbot("init", "--upstream", project.upstream.root, "--at", "v1")

    assert "default branch main: no branch to follow has the cutoff" in run.out
    assert "next.md" in project.merged_files(run.out.split()[-1])


def test_a_cutoff_on_the_default_branch_reads_no_other_and_needs_no_network(project, monkeypatch):
    two_lines(project)
    url = project.upstream.root.as_uri()
    project.init("--at", project.start, source=url)
    project.fork.git("clean", "--quiet", "--force", "-d")
    calls, attempt = [], Git.attempt
    monkeypatch.setattr(Git, "attempt", lambda git, *args, **more: calls.append(args) or attempt(git, *args, **more))

    assert project.init("--at", project.start, source=url) == ("main", project.start)
    assert {"rev-list", "for-each-ref", "fetch", "ls-remote"} & {call[0] for call in calls} == {"rev-list"}


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        (("--branch", "stabel"), "no branch stabel; the nearest names are: stable\n"),
        (("--branch", "1.2"), "no branch 1.2; the nearest names are: release/1.2\n"),
        (("--branch", "zzz"), "its branches are: main, release/1.2, stable\n"),
        (("--branch", ""), "its branches are"),
        (("--branch", "v1"), "a tag or a commit to --at"),
        (("--branch", "stable~"), "a tag or a commit to --at"),
        (("--branch", "main", "--at", "v1"), "branch main does not have v1, which is on stable\n"),
    ],
)
@pytest.mark.parametrize("is_url", [False, True])
def test_a_wrong_branch_is_refused_and_nothing_changes(project, options, saying, is_url):
    project.upstream.git("tag", "v1", two_lines(project))
    project.upstream.git("branch", "release/1.2")
    source, before = project.upstream.root, project.fork.state()

    run = project.fork.syncbot("init", "--upstream", source.as_uri() if is_url else source, *options)

    assert (run.status, project.fork.state()) == (2, before)
    assert saying in run.err


@pytest.mark.parametrize("head", ["detached", "unborn"])
@pytest.mark.parametrize("gives_the_cutoff", [False, True])
def test_an_upstream_whose_head_is_on_no_branch(project, head, gives_the_cutoff):
    came_from = two_lines(project)
    project.upstream.git(*(["switch", "--detach"] if head == "detached" else ["symbolic-ref", "HEAD", "refs/heads/x"]))

    assert project.init(*(["--at", came_from] if gives_the_cutoff else [])) == ("stable", came_from)


def test_a_shallow_fork_follows_its_branch(project):
    came_from = two_lines(project)
    project.fork.git("clone", "--quiet", "--depth=1", project.fork.root.as_uri(), project.folder / "shallow")
    project.fork = Repo(project.folder / "shallow")

    assert project.init() == ("stable", came_from)


def test_a_branch_named_like_a_number_or_a_tag_is_still_that_branch(project):
    came_from = two_lines(project, "1.10")
    project.upstream.git("tag", "1.10", came_from)

    assert project.init() == ("1.10", came_from)
    assert "fix.md" in project.merged_files()


def test_the_names_of_long_lived_branches():
    lasting = ["stable", "develop", "v2", "3.x", "release-1.2", "stable/4.2.x", "7-1-stable", "REL_16_STABLE"]
    passing = ["fix-release-notes", "bump-1.2", "newt", "newt-stable", "deps/pip/yaml-6.0", "12-fix-typo", "pr-12"]

    assert [name for name in lasting + passing if is_long_lived(name)] == lasting
