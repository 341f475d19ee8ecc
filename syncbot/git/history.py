"""The one reader of git's history: commits, with the files or the lines that they changed."""

import os
import re
import zlib
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import msgspec

from syncbot.formats.finding import Origin, commit_label
from syncbot.git.diffs import FileDiff, RenameDetection, diff_options, read_diffs
from syncbot.git.runner import Git
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode
from syncbot.text.wording import printable

LogDetail = Literal["messages", "files", "lines"]
"""Git shortens either all ids or none. With `files` all are whole, `short_id` too; with `lines`, no blob's id is."""

_LOG = (
    *("-c", "core.abbrev=auto", "-c", f"core.attributesFile={os.devnull}", "log", "-z", "--root", "--no-follow"),
    *("--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8"),
    "--decorate-refs=refs/none/",  # this leaves %D only the word that marks the end of a shallow clone
    "--format=%x00%H %h %as %cs %P%x00%D%x00%an%x00%s%x00%b",
)
_HEADER = re.compile(rb"\0([^\0]+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0\n?")
_PULL_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)\s*$")
_SHORTEST_ID = 7


class Commit(msgspec.Struct, frozen=True, kw_only=True):
    """On the first-parent line of upstream, it is a squashed PR, a merged PR or a direct commit."""

    id: str
    short_id: str
    parent: str | None
    is_cut_off: bool
    """A shallow clone ends here. The commit seems to add every file, and what it really changed is not known."""
    author: str
    date: str
    commit_date: str
    subject: str
    body: str
    pr: int | None
    title: str
    files: tuple[FileDiff, ...]

    @property
    def paths(self) -> tuple[str, ...]:
        """The paths that it changed; both ends of a rename."""
        return tuple(dict.fromkeys(path for file in self.files for path in (file.old_path, file.path)))

    @property
    def label(self) -> str:
        return commit_label(self.id, self.pr)

    @property
    def one_line(self) -> str:
        return f"{self.short_id} {self.subject}"

    @property
    def origin(self) -> Origin:
        return Origin(self.id, self.pr, printable(self.title))


def read_commits(
    git: Git,
    revision: str,
    *,
    detail: LogDetail = "files",
    paths: Collection[str] = (),
    limit: int | None = None,
    first_parent: bool = True,
    follow_renames: bool = False,
    cache: Cache | None = None,
) -> list[Commit]:
    """The last commits up to a revision or in a range, oldest first. With `paths`, only what touches those.

    A merge has the changes that it brought to its first parent. Without `first_parent`, the merged commits have them.
    A commit that needs a blob which the clone lacks comes without lines, and with only its exact renames.
    Lines serve to explain, so a read of them never fails: it gives what could be read. `cache` needs whole ids.
    """
    merges = ("--first-parent", "--diff-merges=first-parent") if first_parent else ("--diff-merges=off",)
    selection = (*merges, *([f"--max-count={limit}"] if limit else []), revision, "--", *paths)
    command = (*_LOG, *_options(detail, "similar" if follow_renames else "none"))
    key = digest(*command, *selection)
    if cache and (stored := cache.get([key])):
        return _parse(zlib.decompress(stored[key]))
    result = git.attempt(*command, *selection)
    if result.status == 0:
        commits = _parse(result.output)
        if cache and not any(commit.is_cut_off for commit in commits):
            cache.put({key: zlib.compress(result.output, 1)})
        return commits
    # Git stops at the first blob that it lacks. List the commits from their trees, and ask again for those it can read.
    listing = (*_LOG, *_options(detail, "exact" if follow_renames else "none", with_lines=False), *selection)
    commits = _parse(git.attempt(*listing).output if detail == "lines" else git.run(*listing))
    readable = _input(_with_their_blobs(git, commits, detail))
    again = git.attempt(*command, *merges, "--no-walk", "--stdin", "--", *paths, stdin=readable)
    complete = {commit.id: commit for commit in _parse(again.output)}
    return [complete.get(commit.id, commit) for commit in commits]


def read_commit(git: Git, revision: str, detail: LogDetail = "messages") -> Commit:
    """One commit, by default without its files."""
    return read_commits(git, revision, detail=detail, limit=1)[0]


class GitIdentity(NamedTuple):
    name: str
    email: str
    date: str
    """In git's own form, which keeps the time zone."""


def read_identity(git: Git, revision: str) -> GitIdentity:
    """A commit's author."""
    options = ("--no-walk", "--no-commit-header", "--encoding=UTF-8", "--date=raw", "--format=%an%x00%ae%x00%ad")
    return GitIdentity(*git.text("rev-list", *options, revision, "--").split("\0"))


def commit_ids(
    git: Git, revision: str, *, paths: Collection[str] = (), limit: int | None = None, first_parent: bool = True
) -> list[str]:
    """Newest first: no commit comes after one of its parents."""
    options = ("--first-parent" if first_parent else "--topo-order", *([f"--max-count={limit}"] if limit else []))
    return git.text("rev-list", *options, revision, "--", *paths).split()


def last_change(git: Git, revision: str, path: str) -> Commit | None:
    """The last first-parent commit that changed a file."""
    commits = read_commits(git, revision, detail="messages", paths=[path], limit=1)
    return commits[0] if commits else None


def blame(git: Git, revision: str | None, path: str, line: int) -> Commit | None:
    """The last first-parent commit that changed a line, if any has. Without a revision, the line is the work tree's."""
    options = ("--first-parent", "--porcelain", "--no-ignore-revs-file", "--no-textconv", f"-L{line},{line}")
    output = git.attempt("blame", *options, *([revision] if revision else []), "--", path).output
    commit = decode(output).partition(" ")[0]
    return read_commit(git, commit) if commit.strip("0") else None


def _options(detail: LogDetail, renames: RenameDetection, with_lines: bool = True) -> tuple[str, ...]:
    if detail == "messages":
        return ("--no-patch",)
    return diff_options(renames, with_lines) if detail == "lines" else (*diff_options(renames), "--no-abbrev")


def _input(ids: Sequence[str]) -> bytes:
    return "".join(f"{each}\n" for each in ids).encode()


def _with_their_blobs(git: Git, commits: Sequence[Commit], detail: LogDetail) -> list[str]:
    """To find renames, git reads only the files that came or went. Unlike cat-file, rev-list tries no fetch."""
    ids = _input([each for commit in commits for each in (commit.id, commit.parent) if each])
    found = git.attempt("rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "--stdin", stdin=ids)
    lacking = {line.removeprefix("?")[:_SHORTEST_ID] for line in decode(found.output).split()}

    def is_unreadable(file: FileDiff) -> bool:
        is_needed = detail == "lines" or not (file.old and file.new)
        return is_needed and any(entry.oid[:_SHORTEST_ID] in lacking for entry in (file.old, file.new) if entry)

    return [commit.id for commit in commits if not any(map(is_unreadable, commit.files))]


def _parse(output: bytes) -> list[Commit]:
    commits, position = [], 0
    while header := _HEADER.match(output, position):
        files, position = read_diffs(output, header.end())
        ids, marks, author, subject, body = map(decode, header.groups())
        commit, short_id, date, commit_date, *parents = ids.split()
        pr, title = _pull_request(subject, body)
        commits.append(
            Commit(
                id=commit,
                short_id=short_id,
                parent=parents[0] if parents else None,
                is_cut_off=not parents and "grafted" in marks,
                author=author,
                date=date,
                commit_date=commit_date,
                subject=subject,
                body=body,
                pr=pr,
                title=title,
                files=tuple(files),
            )
        )
    return commits[::-1]


def _pull_request(subject: str, body: str) -> tuple[int | None, str]:
    """The number and the title, from the message that GitHub gives to a merged or a squashed pull request."""
    number = _PULL_REQUEST.search(subject)
    if number is None:
        return None, subject
    if number[1]:
        return int(number[1]), body.strip().partition("\n")[0] or subject
    return int(number[2]), subject[: number.start()].strip()
