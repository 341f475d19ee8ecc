"""The upstream repository, read in place or from a cached clone. It is data: nothing in it is run."""

import difflib
import re
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.git.history import Commit, read_commits
from syncbot.git.runner import Git, without_credentials
from syncbot.system.cache import cache_folder, digest
from syncbot.system.encoding import decode
from syncbot.system.progress import step
from syncbot.text.wording import first_few

SOURCE_VARIABLE = "SYNCBOT_UPSTREAM"
DEFAULT_RANGE = "upstream-range"

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_DETACHED, _NO_BRANCH = "refs/syncbot/detached", "refs/syncbot/no-branch"
_SHA256_LENGTH = 64
_BRANCHES_NAMED = 5
# `safe.bareRepository` guards against a bare repository that git comes upon by chance. Upstream was asked for by name.
_ALLOW_BARE = ("-c", "safe.bareRepository=all")


class Range(NamedTuple):
    old: str
    new: str


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def project_name(source: str) -> str:
    """The name in a repository's URL or path."""
    parts = [part for part in re.split(r"[/:\\]", without_credentials(source)) if part not in ("", ".", "..", ".git")]
    return parts[-1].removesuffix(".git") if parts else "upstream"


def _came_with_a_clone(folder: Path) -> bool:
    """Whether a bare repository is made of tracked files of another one, whose authors then wrote its config."""
    return Git(folder.parent).attempt("ls-files", "--error-unmatch", "--", folder.name).status == 0


class Upstream:
    """`source` is a URL, or a path from `root`. `branch` is the one to follow; by default the repository's HEAD."""

    def __init__(self, source: str, root: Path, branch: str | None = None) -> None:
        self._source = source
        self._branch = branch
        self.source = without_credentials(source)
        self._is_current = not is_url(source)
        if is_url(source):
            folder = cache_folder() / "upstreams" / f"{project_name(source)}-{digest(self.source)}.git"
        else:
            folder = (root / Path(source).expanduser()).resolve()
        # The ceiling keeps git from taking a repository above the folder for upstream.
        ceiling = {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
        self.git = Git(folder, ceiling, _ALLOW_BARE if is_url(source) else ())
        found = self.git.attempt("rev-parse", "--git-dir")
        if "safe.bareRepository" in found.errors and not _came_with_a_clone(folder):
            self.git = Git(folder, ceiling, _ALLOW_BARE)
            found = self.git.attempt("rev-parse", "--git-dir")
        if found.status != 0 and is_url(source):
            self._clone(folder)
        elif found.status != 0:
            raise SyncbotError(
                f"the upstream {self.source} is not a git repository that can be read ({found.errors})",
                f"Give a clone's top folder or a URL: as --upstream to init, afterwards as upstream.source in "
                f".syncbot/config.yaml or in {SOURCE_VARIABLE}.",
            )

    def _clone(self, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as parent:
            heads = self._heads(Git(Path(parent)))
            is_sha256 = any(len(line.split()[0]) == _SHA256_LENGTH for line in heads.splitlines())
            object_format = f"--object-format={'sha256' if is_sha256 else 'sha1'}"
            Git(Path(parent)).run("init", "--quiet", "--bare", object_format, "clone")
            partial = Git(Path(parent, "clone"), options=_ALLOW_BARE)
            self._fetch_into(partial, heads)
            shutil.rmtree(folder, ignore_errors=True)
            partial.directory.replace(folder)

    def _ask(self, git: Git, *args: str) -> str:
        with step(f"Fetching {self.source}"):
            result = git.attempt(*args)
        if result.status != 0:
            usual = f"Check the URL, the network and your credentials, or set {SOURCE_VARIABLE} to a local clone."
            raise SyncbotError(f"cannot fetch {self.source}: {result.errors}", result.fix(usual))
        return decode(result.output)

    def _heads(self, git: Git) -> str:
        return self._ask(git, "ls-remote", "--symref", "--", self._source, "HEAD", "refs/heads/*")

    def _fetch_into(self, git: Git, heads: str) -> None:
        """A fetch leaves HEAD alone, so it is set each time: upstream may have another default branch by now."""
        # The URL is given each time and FETCH_HEAD is off, so that no credential is stored.
        options = ("--quiet", "--prune", "--no-write-fetch-head", "--update-shallow", "--no-auto-maintenance")
        branch = re.search(r"(?m)^ref: (\S+)\tHEAD$", heads)
        is_detached = not branch and re.search(r"(?m)\tHEAD$", heads)
        self._ask(
            git, "fetch", *options, "--", self._source, *_REFSPECS, *([f"+HEAD:{_DETACHED}"] if is_detached else [])
        )
        git.run("symbolic-ref", "HEAD", branch[1] if branch else _DETACHED if is_detached else _NO_BRANCH)
        self._is_current = True

    def refresh(self) -> None:
        """Fetch a URL, once. A local repository is never changed."""
        if not self._is_current:
            self._fetch_into(self.git, self._heads(self.git))

    def tip(self) -> str:
        """The last commit of the branch that is followed."""
        self.refresh()
        if self._branch:
            commit = self._tip_of(self._branch) or self.git.resolve(self._branch)
        else:
            commit = self.git.resolve("HEAD")
        if commit is None:
            fix = "Name the one to follow: as --branch to init, afterwards as upstream.branch in .syncbot/config.yaml."
            raise self._no_branch(self._branch or None, fix)
        return commit

    def branches(self, having: str | None = None) -> dict[str, str]:
        """The tip of each branch, or of each that has a commit. Those that a clone has only fetched count too."""
        self.refresh()
        prefixes = self._branch_prefixes()
        options = ("--format=%(refname) %(objectname)", *([f"--contains={having}"] if having else []))
        tips = dict(line.split(" ") for line in self.git.text("for-each-ref", *options, *prefixes).split("\n") if line)
        found = {ref.removeprefix(each): tips[ref] for each in prefixes[::-1] for ref in tips if ref.startswith(each)}
        found.pop("HEAD", None)
        if having:  # a clone's own branch may be behind the fetched one that it hides
            followed = self.branches()
            found = {name: tip for name, tip in found.items() if followed[name] == tip}
        return dict(sorted(found.items()))

    def _branch_prefixes(self) -> list[str]:
        """Of several remotes only `origin` counts: another may well be the fork."""
        remotes = self.git.text("remote").split()
        return ["refs/heads/", f"refs/remotes/{remotes[0] if len(remotes) == 1 else 'origin'}/"]

    def _tip_of(self, branch: str) -> str | None:
        """By the whole name of the ref, since git would take a tag of the same name first."""
        return self.git.resolve(f"refs/heads/{branch}") or self.branches().get(branch)

    def default_branch(self) -> str | None:
        """Its name as last fetched, unless HEAD is on no branch."""
        ref = decode(self.git.attempt("symbolic-ref", "--quiet", "HEAD").output).strip()
        return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None

    def branch_named(self, revision: str) -> str | None:
        """The branch, if a revision is the name of one, such as `stable` or `origin/stable`."""
        commit = self.resolve(revision)
        names = (revision.removeprefix("refs/heads/"), revision.partition("/")[2])
        branches = self.branches()
        return next((name for name in names if branches.get(name) == commit), None)

    def require_branch(self, name: str) -> str:
        """The tip of a branch that a user names. A tag or a commit will not do, since it never moves."""
        fetched = self.git.attempt("show-ref", "--verify", "--hash", f"refs/remotes/{name}").output
        if tip := self.branches().get(name) or decode(fetched).strip():
            return tip
        is_fixed = bool(name and self.git.resolve(name))
        raise self._no_branch(
            name, "Give a branch to --branch, and a tag or a commit to --at." if is_fixed else "Give one to --branch."
        )

    def _no_branch(self, name: str | None, fix: str) -> SyncbotError:
        branches = list(self.branches())
        near = difflib.get_close_matches(name or "", branches, n=_BRANCHES_NAMED)
        near += [branch for branch in branches if name and name.lower() in branch.lower() and branch not in near]
        known = f"the nearest names are: {first_few(near, _BRANCHES_NAMED)}"
        if not near:
            known = f"its branches are: {first_few(branches, _BRANCHES_NAMED) or 'none'}"
        lacking = "default branch" if name is None else f"branch {name}"
        return SyncbotError(f"upstream {self.source} has no {lacking}; {known}", fix)

    def resolve(self, revision: str, role: str = "revision") -> str:
        """The commit that a revision names. Only a name that can move, or an unknown id, costs a fetch."""
        if not re.fullmatch(r"[0-9a-f]{7,64}", revision):
            self.refresh()
        commit = self.git.resolve(revision)
        if commit is None and not self._is_current:
            self.refresh()
            commit = self.git.resolve(revision)
        if commit is not None:
            return commit
        if self._is_shallow():
            raise self._shallow_error(f"the {role} {revision} is not in")
        raise SyncbotError(
            f"unknown {role} {revision}: upstream {self.source} has no such commit",
            "Check the spelling, and that this is the right upstream. If it is a local clone, run `git fetch` there.",
        )

    def pull_request_head(self, number: int) -> str | None:
        """The last commit of a pull request, where GitHub or GitLab keeps it. A local clone has it only if fetched."""
        for ref in (f"refs/pull/{number}/head", f"refs/merge-requests/{number}/head"):
            if is_url(self._source) and self._ask(self.git, "ls-remote", "--", self._source, ref):
                self._ask(self.git, "fetch", "--quiet", "--no-write-fetch-head", "--", self._source, f"+{ref}:{ref}")
            if commit := self.git.resolve(ref):
                return commit
        return None

    def _is_shallow(self) -> bool:
        return self.git.text("rev-parse", "--is-shallow-repository") == "true"

    def _shallow_error(self, subject: str) -> SyncbotError:
        return SyncbotError(
            f"{subject} upstream {self.source}, which is a shallow clone", "Run `git fetch --unshallow` there."
        )

    def range(self, text: str | None, cutoff: str, merged: Collection[Range] = ()) -> Range:
        """Read `OLD..NEW`, `NEW` or `upstream-range`. OLD defaults to the cutoff and NEW to the tip.

        NEW must descend from OLD, unless OLD is given and is the cutoff, or the range is one that was `merged`.
        """
        text = "" if text in (None, DEFAULT_RANGE) else text or ""
        if "..." in text or text.count("..") > 1:
            raise SyncbotError(f"{text} is not a range", f"Write OLD..NEW, NEW or {DEFAULT_RANGE}.")
        first, _, last = text.rpartition("..")
        new = self.resolve(last) if last else self.tip()
        old = self.resolve(first) if first else self.resolve(cutoff, "cutoff")
        if (old, new) in merged or self.git.is_ancestor(old, new):
            return Range(old, new)
        start = f"{'the start' if first else 'the cutoff'} {old[:9]}"
        if self.git.is_ancestor(new, old):
            raise SyncbotError(
                f"{new[:9]} is older than {start}",
                "Name a later commit. If upstream is a local clone, bring its branch up to date.",
            )
        if self._is_shallow():
            raise self._shallow_error(f"the history from {start} to {new[:9]} is cut off in")
        is_cutoff = old == self.git.resolve(cutoff)
        if first and is_cutoff:  # a merge compares the two trees, so it needs no line of commits between them
            return Range(old, new)
        raise SyncbotError(
            f"{start} is not an ancestor of {new[:9]}: upstream was rebased, or they are on different branches",
            f"To take all that differs between the two, give the range as {old[:9]}..{new[:9]}."
            if is_cutoff
            else "Start the range at a commit that its end descends from.",
        )

    def commits(self, old: str | None, new: str, limit: int | None = None) -> list[Commit]:
        """The first-parent commits after `old` (None: from the root) up to `new`, oldest first."""
        return read_commits(self.git, f"{old}..{new}" if old else new, limit=limit)
