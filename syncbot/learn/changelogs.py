"""Learns the changelogs into which the fork does not take upstream's new entries."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from syncbot.git.history import Commit
from syncbot.learn.comparison import TreeComparison
from syncbot.learn.past_of_files import PastOfFiles
from syncbot.learn.proposal import Occurrence, Proposal, RuleEvidence, propose, slug
from syncbot.learn.scopes import can_be_written, scope_pattern
from syncbot.rules.kinds.own import OwnRule
from syncbot.rules.kinds.release import ReleaseRule
from syncbot.rules.kinds.release.changelog import Changelog, Entry
from syncbot.rules.kinds.release.forms import SUFFIX, VALUES
from syncbot.rules.rule import Example
from syncbot.system.encoding import decode

_NAME = re.compile(r"(?i)(?:change-?(?:s|log)|history|news|releases|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?")
_BEFORE_VERSION = r"(?:\*\*|\[)?(?:[A-Za-z][\w-]* )?[\[(]?v?"
_HEADING = re.compile(
    rf"(?m)^(?:(?P<marked>[#=]+ {_BEFORE_VERSION}){VALUES['<version>']}.*"
    rf"|(?P<plain>{_BEFORE_VERSION}){VALUES['<version>']}{SUFFIX}[\])*]*(?: *[-(:,/].{{0,40}}| +\d.{{0,20}})?[ \r]*)$"
)
_LEAST_LEFT_BEHIND = 2
"""One missing entry may only be waiting for its port."""
_RECENT_EDITS = 5


def is_changelog(path: str) -> bool:
    return _NAME.fullmatch(posixpath.basename(path)) is not None


def learn_changelogs(comparison: TreeComparison, upstream: PastOfFiles, fork: PastOfFiles) -> list[Proposal]:
    known = [*comparison.given.of(OwnRule), *(rule for rule in comparison.given.of(ReleaseRule) if rule.changelog)]
    return [
        proposal
        for path in filter(is_changelog, comparison.carried)
        if path in comparison.twins and comparison.pairs[path] == comparison.placed(path) and can_be_written(path)
        if not any(rule.covers(path, comparison.placed(path)) for rule in known)
        for proposal in _proposal(comparison, path, upstream, fork)
    ]


def _proposal(
    comparison: TreeComparison, path: str, upstreams_past: PastOfFiles, past: PastOfFiles
) -> Iterator[Proposal]:
    fork_path = comparison.pairs[path]
    translation = comparison.translator.translate(path, comparison.upstream.data[path])
    mirror, ours = decode(translation.data), comparison.fork.texts[fork_path]
    usual = [form for form, _ in Counter(_heading_forms(mirror)).most_common(1)]
    forms = list(dict.fromkeys([*usual, *_heading_forms(mirror)[:1], *_heading_forms(ours)[:1]]))
    upstream, fork = (Changelog(fork_path, text, forms).entries for text in (mirror, ours))
    if not upstream:
        return
    in_mirror, in_fork = _telling(mirror), _telling(ours)
    left_behind = list(takewhile(lambda entry: not _is_among(entry, in_fork), upstream))
    own = [entry for entry in fork if not _is_among(entry, in_mirror)]
    if len(left_behind) < _LEAST_LEFT_BEHIND and not (own and own == fork[: len(own)]):
        return
    if not left_behind and _took_entries_since(own[-1], upstream, past, fork_path):
        return
    shared = {commit.id for commit in upstreams_past.of(path)}
    own_edits = [commit for commit in past.of(fork_path) if commit.id not in shared][-_RECENT_EDITS:]
    head_end = sum(len(entry.text) for entry in left_behind) + upstream[0].start
    if _ports_notes(own_edits, _telling(mirror[:head_end]) - _telling(mirror[head_end:])):
        return

    def upstream_line(entry: Entry) -> int:
        return translation.upstream_line(mirror.count("\n", 0, entry.start) + 1)

    heading = comparison.twins[path].upstream[upstream_line(upstream[0]) - 1]
    rule = ReleaseRule(
        id=comparison.free_id(f"release-{slug(path)}"),
        reason="The fork writes its own release notes." if own else "The fork does not take upstream's release notes.",
        scope=[scope_pattern(path)],
        changelog=forms,
        examples=[Example(file=path, before=heading)],
    )
    comparison.learned.append(rule)
    places = [
        Occurrence(path, upstream_line(each), note=f"the fork lacks the entry {each.release}") for each in left_behind
    ]
    places += [
        Occurrence(fork_path, ours.count("\n", 0, each.start) + 1, note=f"only the fork has the entry {each.release}")
        for each in own
    ]
    yield propose(rule, f"own changelog head: {path}", RuleEvidence(places))


def _heading_forms(text: str) -> list[str]:
    return [f"{match['marked'] or match['plain'] or ''}<version>" for match in _HEADING.finditer(text)]


def _telling(text: str) -> set[str]:
    """Underlines, and titles such as "Fixed", are in every entry."""
    return {line.strip() for line in text.split("\n") if re.search(r"\w\W+\w|^\s*[-*+] +\w", line) and line[0] != "#"}


def _is_among(entry: Entry, lines: set[str]) -> bool:
    """Whether the other side has most of an entry's notes, under whatever heading. An empty one goes by its heading."""
    heading, _, body = entry.text.partition("\n")
    notes = _telling(body) or _telling(heading)
    return 2 * len(notes & lines) >= len(notes)


def _took_entries_since(first_own: Entry, upstream: list[Entry], past: PastOfFiles, path: str) -> bool:
    """Whether the fork has added one of upstream's entries after it began to write its own."""
    own_heading = first_own.text.partition("\n")[0].strip()
    headings = {entry.text.partition("\n")[0].strip() for entry in upstream} - {own_heading}
    has_begun = False
    for commit in past.of(path):
        added = {line.strip() for file in commit.files for line in {*file.added} - {*file.removed} if file.old}
        if has_begun and added & headings:
            return True
        has_begun = has_begun or any(own_heading == line.strip() for file in commit.files for line in file.added)
    return False


def _ports_notes(edits: list[Commit], notes: set[str]) -> bool:
    """A fork that ports single changes may take the note of each, and still lack most of every entry."""
    growing = (file for commit in edits for file in commit.files if file.old and len(file.added) > len(file.removed))
    return any(line.strip() in notes for file in growing for line in {*file.added} - {*file.removed})
