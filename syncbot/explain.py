"""Says what accounts for a file or a line of the fork: an upstream line, a rule, a PR, a fork commit or a ledger."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import FileResult
from syncbot.fork.pending_merge import MergeRecords, PendingMerge
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.diffs import tree_diffs
from syncbot.git.history import blame, last_change
from syncbot.git.index import not_checked_out
from syncbot.git.runner import Git
from syncbot.ledgers.ledger import LedgerEntry
from syncbot.rewrite.record import Firing
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.enclosing import enclosing
from syncbot.translate.mirror import Mirror, MirrorFile
from syncbot.translate.translator import Translator

LineSource = Literal["upstream", "translated", "fork", "edited", "conflict", "absent"]


class RuleUse(msgspec.Struct, frozen=True):
    id: str
    action: str
    reason: str
    written_at: str


class Explanation(msgspec.Struct, kw_only=True):
    path: str
    line: int | None
    origin: LineSource
    """Upstream's own text, its translation, the fork's own, or the fork's edit of upstream's."""
    upstream_commit: str
    """The commit that the mirror is of."""
    text: str | None = None
    where: str | None = None
    treatment: str | None = None
    upstream_path: str | None = None
    upstream_line: int | None = None
    upstream_text: str | None = None
    upstream_change: str | None = None
    """The PR or commit that last changed upstream's line or file."""
    fork_change: str | None = None
    rules: list[RuleUse] = []
    ledger: list[LedgerEntry] = []
    merge: FileResult | None = None
    """In a merge in progress, the conflicts at this place."""


def explain(fork: Fork, place: str) -> Explanation:
    """`place` is `PATH` or `PATH:LINE`. The path is the fork's or upstream's."""
    pending = MergeRecords(fork).pending()
    mirror = fork.mirror(pending.report.new if pending else None)
    path, line = _locate(fork, mirror, place)
    file, data = mirror.files.get(path), _content(fork, path)
    result = Explanation(
        path=path, line=line, origin="absent" if data is None else "fork", upstream_commit=mirror.commit
    )
    result.ledger = fork.ledgers.concerning(path, file and file.upstream_path)
    ours = lines.split(decode(data or b""))
    if line is not None:
        if not 1 <= line <= len(ours):
            raise SyncbotError(f"{path} has {len(ours)} lines in the fork", "Name a line that it has, or none.")
        result.text = ours[line - 1].rstrip("\r\n")
        result.where = enclosing(path, ours[: line - 1], ours[line - 1])
    if file:
        _trace(result, mirror, file, ours)
    if line is not None and result.origin in ("fork", "edited") and not pending:
        result = _from_a_pick(fork, result, ours) or result
    if pending:
        _add_conflicts(result, pending, ours)
    if result.origin in ("fork", "edited", "absent"):
        result.fork_change = _last_change(fork.git, None, path, line)
    return result


def _from_a_pick(fork: Fork, result: Explanation, ours: list[str]) -> Explanation | None:
    """A line that the cutoff does not have may be that of a pull request which was picked."""
    translator = Translator(fork.rules)
    for pick in (each for each in reversed(TakenCommits(fork).picks) if each.is_at_hand):
        if any(translator.place(diff.path).path == result.path for diff in tree_diffs(fork.upstream.git, *pick.span)):
            mirror = fork.mirror(pick.span.new)
            traced = msgspec.structs.replace(result, upstream_commit=mirror.commit, rules=[])
            if file := mirror.files.get(result.path):
                _trace(traced, mirror, file, ours)
            if traced.origin in ("upstream", "translated"):
                return traced
    return None


def _content(fork: Fork, path: str) -> bytes | None:
    file = fork.root / path
    if file.is_symlink():
        return os.fsencode(file.readlink())
    if file.is_file():
        return file.read_bytes()
    entry = not_checked_out(fork.git, path).get(path)
    return fork.git.blobs([entry.oid]).get(entry.oid) if entry else None


def _locate(fork: Fork, mirror: Mirror, place: str) -> tuple[str, int | None]:
    name, _, number = place.rpartition(":")
    by_upstream_path = {file.upstream_path: path for path, file in mirror.files.items()}
    readings = [(place, None), *([(name, int(number))] if name and re.fullmatch(r"\d{1,18}", number) else [])]
    for given, line in readings:
        for start in (Path.cwd(), fork.root):
            path = os.path.relpath(start / given, fork.root)
            if not path.startswith("../") and (path in mirror.files or _content(fork, path) is not None):
                return path, line
        if given in by_upstream_path:
            return by_upstream_path[given], line
    raise SyncbotError(f"neither the fork nor upstream has the file {readings[-1][0]}", "Give it as PATH or PATH:LINE.")


def _trace(result: Explanation, mirror: Mirror, file: MirrorFile, ours: list[str]) -> None:
    result.upstream_path, result.treatment = file.upstream_path, file.treatment
    uses = [(file.rule, file.treatment)] if file.rule else []
    translation = mirror.translations([file.path]).get(file.path) if file.is_in_fork else None
    firings: list[Firing] = []
    if translation:
        theirs = lines.split(decode(translation.data))
        source = lines.split(decode(mirror.upstream.blobs([file.source.oid])[file.source.oid]))
        if result.line is None:
            firings = list(translation.firings)
            result.origin = "absent" if result.origin == "absent" else _origin(ours, theirs, source)
        elif (index := _counterpart(ours, theirs, result.line - 1)) is not None:
            number = result.upstream_line = translation.upstream_line(index + 1)
            result.upstream_text = source[number - 1].rstrip("\r\n")
            firings = [firing for firing in translation.firings if firing.line <= number <= firing.last_line]
            result.origin = _origin([ours[result.line - 1]], [theirs[index]], [source[number - 1]])
    if result.line is None or result.upstream_line:
        result.upstream_change = _last_change(mirror.upstream, mirror.commit, file.upstream_path, result.upstream_line)
    rules = mirror.translator.rules
    for rule_id, action in dict.fromkeys([*uses, *((firing.rule, firing.action) for firing in firings)]):
        if rule := rules.get(rule_id):
            result.rules.append(RuleUse(rule_id, action, rule.reason, str(rules.origins[rule_id])))


def _plain(text_lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in text_lines]


def _origin(ours: list[str], theirs: list[str], source: list[str]) -> LineSource:
    if _plain(ours) != _plain(theirs):
        return "edited"
    return "upstream" if _plain(theirs) == _plain(source) else "translated"


def _counterpart(ours: list[str], theirs: list[str], index: int) -> int | None:
    """The mirror's line that a line of the fork is, or is an edit of."""
    same = lines.matches(_plain(ours), _plain(theirs))
    if index in same:
        return same[index]
    hunk = next(hunk for hunk in lines.hunks(_plain(ours), _plain(theirs)) if hunk.start <= index < hunk.end)
    close = get_close_matches(ours[index], theirs[hunk.new_start : hunk.new_end], n=1)
    return theirs.index(close[0], hunk.new_start) if close else None


def _last_change(git: Git, revision: str | None, path: str, line: int | None) -> str | None:
    """Without a revision, in the work tree."""
    if line is None:
        commit = last_change(git, revision or "HEAD", path) if revision or git.resolve("HEAD") else None
    elif (commit := blame(git, revision, path, line)) is None and revision is None:
        return "not committed yet"
    return commit.one_line if commit and not commit.is_cut_off else None


def _add_conflicts(result: Explanation, pending: PendingMerge, ours: list[str]) -> None:
    file = next((file for file in pending.report.having("conflict") if file.path == result.path), None)
    if file is None:
        return
    conflicts = file.conflicts
    if result.line is not None:
        marks = [(number, text[0]) for number, text in enumerate(ours, 1) if pending.labels.first_marker(text)]
        starts, ends = ([number for number, mark in marks if mark == sign] for sign in "<>")
        inside = [
            index for index, span in enumerate(zip(starts, ends, strict=False)) if span[0] <= result.line <= span[1]
        ]
        with_markers = [conflict for conflict in conflicts if conflict.line]
        conflicts = [conflict for conflict in conflicts if not conflict.line]
        if inside:  # once some blocks are resolved, the rest can no longer be told apart by their number
            conflicts += [with_markers[inside[0]]] if len(starts) == len(with_markers) else with_markers
    if conflicts:
        result.origin, result.merge = "conflict", msgspec.structs.replace(file, conflicts=conflicts)
