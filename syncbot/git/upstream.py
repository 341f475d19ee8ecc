"""The upstream repository, read in place or from a cached clone. It is data: nothing in it is run."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.git.history import Commit, read_commits
from syncbot.git.runner import Git, without_credentials
from syncbot.system.cache import cache_folder, digest
from syncbot.system.progress import step

SOURCE_VARIABLE = "SYNCBOT_UPSTREAM"
DEFAULT_RANGE = "upstream-range"

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


class Range(NamedTuple):
    old: str
    new: str


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def project_name(source: str) -> str:
    """The name in a repository's URL or path."""
    parts = [part for part in re.split(r"[/:\\]", without_credentials(source)) if part not in ("", ".", "..", ".git")]
    return parts[-1].removesuffix(".git") if parts else "upstream"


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
        self.git = Git(folder, {"GIT_CEILING_DIRECTORIES": str(folder.parent)})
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
            partial = Git(Path(parent, "clone"))
            Git(Path(parent)).run("init", "--quiet", "--bare", "clone")
            self._fetch_into(partial)
            head = re.search(r"ref: (\S+)\s+HEAD", partial.text("ls-remote", "--symref", "--", self._source, "HEAD"))
            if head:
                partial.run("symbolic-ref", "HEAD", head[1])
            shutil.rmtree(folder, ignore_errors=True)
            partial.directory.replace(folder)

    def _fetch_into(self, git: Git) -> None:
        # The URL is given each time and FETCH_HEAD is off, so that no credential is stored.
        with step(f"Fetching {self.source}"):
            options = ("--quiet", "--prune", "--no-write-fetch-head", "--update-shallow", "--no-auto-maintenance")
            result = git.attempt("fetch", *options, "--", self._source, *_REFSPECS)
        if result.status != 0:
            usual = f"Check the URL, the network and your credentials, or set {SOURCE_VARIABLE} to a local clone."
            raise SyncbotError(f"cannot fetch {self.source}: {result.errors}", result.fix(usual))
        self._is_current = True

    def refresh(self) -> None:
        """Fetch a URL, once. A local repository is never changed."""
        if not self._is_current:
            self._fetch_into(self.git)

    def tip(self) -> str:
        return self.resolve(self._branch or "HEAD")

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

    def _is_shallow(self) -> bool:
        return self.git.text("rev-parse", "--is-shallow-repository") == "true"

    def _shallow_error(self, subject: str) -> SyncbotError:
        return SyncbotError(
            f"{subject} upstream {self.source}, which is a shallow clone", "Run `git fetch --unshallow` there."
        )

    def range(self, text: str | None, cutoff: str) -> Range:
        """Read `OLD..NEW`, `NEW` or `upstream-range`. OLD defaults to the cutoff and NEW to the tip."""
        text = "" if text in (None, DEFAULT_RANGE) else text or ""
        if "..." in text or text.count("..") > 1:
            raise SyncbotError(f"{text} is not a range", f"Write OLD..NEW, NEW or {DEFAULT_RANGE}.")
        first, _, last = text.rpartition("..")
        new = self.resolve(last) if last else self.tip()
        old = self.resolve(first) if first else self.resolve(cutoff, "cutoff")
        if self.git.is_ancestor(old, new):
            return Range(old, new)
        start = f"{'the start' if first else 'the cutoff'} {old[:9]}"
        if self.git.is_ancestor(new, old):
            raise SyncbotError(
                f"{new[:9]} is older than {start}",
                "Name a later commit. If upstream is a local clone, bring its branch up to date.",
            )
        if self._is_shallow():
            raise self._shallow_error(f"the history from {start} to {new[:9]} is cut off in")
        raise SyncbotError(
            f"{start} is not an ancestor of {new[:9]}: upstream was rebased, or they are on different branches",
            "Find the commit that took its place and give the range as THAT..NEW.",
        )

    def commits(self, old: str | None, new: str, limit: int | None = None) -> list[Commit]:
        """The first-parent commits after `old` (None: from the root) up to `new`, oldest first."""
        return read_commits(self.git, f"{old}..{new}" if old else new, limit=limit)
