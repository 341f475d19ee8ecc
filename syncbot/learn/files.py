"""Learns what became of whole files: moved, left out, or written anew."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from syncbot.git.history import Commit, read_commits
from syncbot.learn.comparison import TreeComparison, Twin
from syncbot.learn.pairing import likeness, telling
from syncbot.learn.proposal import Occurrence, Proposal, RuleEvidence, propose, slug
from syncbot.learn.scopes import can_be_written, scope_pattern
from syncbot.learn.upstream_work import FileRevision, UpstreamWork, cited
from syncbot.rules.kinds.exclude import ExcludeRule
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.kinds.own import OwnRule
from syncbot.rules.kinds.path import PathRule
from syncbot.rules.kinds.release import ReleaseRule
from syncbot.rules.kinds.watch import WatchRule
from syncbot.rules.rule import Example
from syncbot.text.language import COMMENT_LINE
from syncbot.text.moves import distinct_lines
from syncbot.text.wording import first_few

_MOVED = 0.6
_MOVED_AND_RENAMED = 0.9
"""Scripts are often near copies of each other, so a file of another name must be almost the same."""
_MIN_LINES = 10
_REWRITTEN = 0.5
_UNRELATED = 0.15
_FORK_COMMITS = 5000
_FILES_OF_A_FOLDER = 30
_EARLIER_VERSIONS = 30
_LAST_CHANGES = 5
_PASSED_OVER = 2
_PROSE = (".md", ".rst", ".adoc")


def learn_moves(comparison: TreeComparison, work: UpstreamWork) -> list[Proposal]:
    moves = {path: target for path, target in comparison.pairs.items() if _is_moved(comparison, path)}
    proposals = []
    for source, target in _grouped_moves(comparison, moves):
        below = [path for path in comparison.carried if _is_within(path, source)]
        rule = PathRule(
            id=comparison.free_id(f"move-{slug(source)}"),
            reason=f"The fork keeps {source} at {target}.",
            source=source,
            to=target,
            examples=[Example(before=below[0])],
        )
        trial = comparison.attempt([rule], re.compile(re.escape(source)))
        places = [trial.translator.paths.translate(path) for path in comparison.carried]
        if trial.evidence.gain <= 0 or len(set(places)) < len(places):
            continue
        if why := next(filter(None, (work.move(path, moves[path]) for path in below if path in moves)), None):
            comparison.reject(rule, f"{source} -> {target}", why, trial.evidence)
        else:
            comparison.adopt(trial)
            proposals.append(propose(rule, f"{source} -> {target}", trial.evidence))
    comparison.pair()
    return proposals


def _is_moved(comparison: TreeComparison, path: str) -> bool:
    placed, found = comparison.placed(path), comparison.pairs[path]
    if placed == found or not can_be_written(path + found):
        return False
    twin = comparison.twins[path]
    needed = _MOVED if posixpath.basename(placed) == posixpath.basename(found) else _MOVED_AND_RENAMED
    lines = [set(twin.translated) - {""}, set(twin.fork_lines)]
    if posixpath.basename(placed) != posixpath.basename(found):  # short files under one licence are much alike
        lines = [{line for line in side if not COMMENT_LINE.match(line)} for side in lines]
    return bool(lines[1]) and likeness(*lines) >= needed


def _grouped_moves(comparison: TreeComparison, moves: dict[str, str]) -> list[tuple[str, str]]:
    """Each move as that of the highest folder which went along with the file."""
    grouped = set()
    for source, target in moves.items():
        while posixpath.basename(comparison.placed(source)) == posixpath.basename(target):
            folder, new_folder = posixpath.dirname(source), posixpath.dirname(target)
            if not (folder and new_folder and _went_whole(comparison, folder, new_folder, moves)):
                break
            source, target = folder, new_folder
        grouped.add((source, target))
    return sorted(grouped)


def _went_whole(comparison: TreeComparison, folder: str, new_folder: str, moves: dict[str, str]) -> bool:
    below = [path for path in comparison.pairs if _is_within(path, folder)]
    has_stayed = any(comparison.pairs[path] == comparison.placed(path) for path in below)
    return not has_stayed and all(_is_within(moves[path], new_folder) for path in below if path in moves)


def learn_exclusions(comparison: TreeComparison, work: UpstreamWork) -> list[Proposal]:
    """One rule for each folder in which the fork lacks something. A folder that it lacks whole is named whole."""
    carried = comparison.carried
    lacking = [path for path in carried if comparison.placed(path) not in comparison.fork.entries]
    present = [path for path in comparison.upstream.entries if comparison.placed(path) in comparison.fork.entries]
    # A file that the fork seems to keep under another name must stay in the merge, which follows renames.
    lacking = [path for path in lacking if path not in comparison.pairs and can_be_written(path)]
    kept_folders = {folder for path in (*present, *comparison.pairs) for folder in _folders(path)}
    named: dict[str, list[str]] = defaultdict(list)
    for path in lacking:
        named[next((f"{folder}/" for folder in _folders(path) if folder not in kept_folders), path)].append(path)
    deleted = _deleted_by_fork(comparison) if named else set()
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name, paths in named.items():
        if deleted.isdisjoint({*paths, *map(comparison.placed, paths)}) and (commit := _skipped(work, paths)):
            rule = ExcludeRule(id=f"exclude-{slug(name)}", reason="The fork lacks it.")
            why = f"upstream added it in {cited(commit)}, and nothing shows that the fork has ported that"
            evidence = RuleEvidence([Occurrence(path, note="the fork lacks it") for path in paths])
            comparison.reject(rule, f"not carried: {name}", why, evidence)
        else:
            groups[posixpath.dirname(name.rstrip("/"))] |= dict.fromkeys(paths, name)
    proposals = [_exclusion(comparison, folder, name_of) for folder, name_of in groups.items()]
    comparison.place_again()
    return sorted(proposals, key=lambda proposal: -proposal.support)


def _deleted_by_fork(comparison: TreeComparison) -> set[str]:
    commits = read_commits(comparison.fork.git, comparison.fork.commit, limit=_FORK_COMMITS)
    return {diff.path for commit in commits for diff in commit.files if diff.new is None}


def _skipped(work: UpstreamWork, paths: Sequence[str]) -> Commit | None:
    """The commit that brought some files, unless the fork took the rest of it, and so left them out on purpose."""
    histories = [list(work.earlier(path)) for path in paths[:_FILES_OF_A_FOLDER]]
    if not all(history and history[-1].diff.old is None for history in histories):
        return None
    commits = {history[-1].commit.id: history[-1].commit for history in histories}
    return histories[0][-1].commit if all(map(work.is_skipped, commits.values())) else None


def _exclusion(comparison: TreeComparison, folder: str, name_of: dict[str, str]) -> Proposal:
    paths, names = list(name_of), list(dict.fromkeys(name_of.values()))
    rule = ExcludeRule(
        id=comparison.free_id(f"exclude-{slug(folder)}"),
        reason="The fork does not have these paths.",
        scope=[scope_pattern(name) for name in names],
        examples=[Example(before=paths[0])],
    )
    comparison.learned.append(rule)
    evidence = RuleEvidence(
        [Occurrence(path, note="the fork lacks it") for path in paths], list(_mentions(comparison, names))
    )
    return propose(rule, f"not carried: {first_few(names, 2)}", evidence, "file")


def _mentions(comparison: TreeComparison, names: Sequence[str]) -> Iterator[Occurrence]:
    """The fork's lines that name a path which it lacks: a sign that it was forgotten, and not left out."""
    for name in names:
        path = comparison.placed(name.rstrip("/"))
        spellings = {path, path.removesuffix(".py").replace("/", ".")} if name.endswith((".py", "/")) else {path}
        if not re.search("[./]", path):
            spellings = {f"{path}/"}
        pattern = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, spellings))})(?:(?<=/)|(?![\w-]))")
        for fork_path, text in comparison.fork.texts.items():
            if any(spelling in text for spelling in spellings) and (match := pattern.search(text)):
                number = text.count("\n", 0, match.start()) + 1
                yield Occurrence(fork_path, number, note=f"the fork still names {path}")


def learn_ownership(comparison: TreeComparison, work: UpstreamWork) -> list[Proposal]:
    """Owning a file holds back upstream's changes, so it is only watched unless the fork has no use for those."""
    twins = {path: twin for path, twin in comparison.twins.items() if _is_open(comparison, path)}
    shares = {path: _share_left(twin) for path, twin in twins.items()}
    rewritten = {
        path: share
        for path, share in shares.items()
        if share < _REWRITTEN and not _is_an_earlier_version(comparison, work, twins[path])
    }
    owned = {path for path, share in rewritten.items() if _is_owned(work, path, share)}
    proposals = [
        _rewritten(comparison, OwnRule if path in owned else WatchRule, path, share)
        for path, share in sorted(rewritten.items(), key=lambda item: (item[0] not in owned, item[1]))
    ]
    proposals = [*_replaced_binaries(comparison, work), *proposals]
    comparison.place_again()
    return proposals


def _is_an_earlier_version(comparison: TreeComparison, work: UpstreamWork, twin: Twin) -> bool:
    """Whether it was upstream that rewrote the file, in commits that the fork has yet to port."""
    versions = (old for old, _ in work.texts(list(islice(work.earlier(twin.path), _EARLIER_VERSIONS))))
    names = Names(comparison.translator.rules.of(NameRule))
    own = telling(twin.fork)
    for lines in map(distinct_lines, versions):
        renamed = {names.in_identifier(line) if names.pattern.search(line) else line for line in lines}
        if likeness(telling(renamed), own) >= _MOVED:
            return True
    return False


def _is_owned(work: UpstreamWork, path: str, share: float) -> bool:
    """A page with next to nothing left is owned. Other files are if the fork passed over their last changes."""
    is_page, is_unrelated = path.endswith(_PROSE), share < _UNRELATED
    if is_page == is_unrelated:
        return is_page
    edits = [change for change in islice(work.earlier(path), _LAST_CHANGES) if change.diff.old]
    passed_over = [
        change for change in edits if work.present([change])[False] and not _is_skipped_elsewhere(work, change)
    ]
    return len(passed_over) >= _PASSED_OVER and not work.present(edits)[True]


def _is_skipped_elsewhere(work: UpstreamWork, change: FileRevision) -> bool:
    others = tuple(diff for diff in change.commit.files if diff.path != change.diff.path)
    return work.is_skipped(msgspec.structs.replace(change.commit, files=others))


def _is_open(comparison: TreeComparison, path: str) -> bool:
    """Whether a file is where the rules put it, and no rule yet says that the fork rewrote it or parts of it."""
    placed, rules = comparison.placed(path), comparison.given
    changelogs = (rule for rule in ReleaseRule.among([*rules.rules, *comparison.learned]) if rule.changelog)
    is_known = any(rule.covers(path, placed) for rule in (*rules.of(OwnRule), *rules.of(WatchRule), *changelogs))
    return comparison.pairs[path] == placed and not is_known and can_be_written(path)


def _share_left(twin: Twin) -> float:
    """How much of the smaller side both have, so that a file which was only cut or added to is not rewritten."""
    translated, fork = telling(twin.translated), telling(twin.fork)
    if len(translated) < _MIN_LINES or not fork:
        return 1.0
    return len(translated & fork) / min(len(translated), len(fork))


def _rewritten(comparison: TreeComparison, kind: type[OwnRule | WatchRule], path: str, share: float) -> Proposal:
    twin = comparison.twins[path]
    verb = "own" if kind is OwnRule else "watch"
    rule = kind(
        id=comparison.free_id(f"{verb}-{slug(path)}"),
        reason=f"The fork rewrote this file: {share:.0%} of its lines are upstream's.",
        scope=[scope_pattern(path)],
        examples=[Example(before=path)],
    )
    evidence = RuleEvidence()
    counted = telling(twin.translated)
    for index, line in enumerate(twin.translated):
        if line in counted and twin.is_explained(index):
            evidence.kept.append(Occurrence(path, index + 1, twin.upstream[index], line))
        elif line in counted:
            evidence.agreeing.append(Occurrence(path, index + 1, twin.upstream[index], twin.successors.get(index)))
    comparison.learned.append(rule)
    return propose(rule, f"{'owned' if kind is OwnRule else 'merged, but reviewed'}: {path}", evidence)


def _replaced_binaries(comparison: TreeComparison, work: UpstreamWork) -> Iterator[Proposal]:
    upstream, fork = comparison.upstream, comparison.fork
    paths = [
        path
        for path, fork_path in comparison.pairs.items()
        if path in upstream.binaries and upstream.entries[path].oid != fork.entries[fork_path].oid
        if _is_open(comparison, path)
        if not any(diff.old and diff.old.oid == fork.entries[fork_path].oid for _, diff in work.earlier(path))
    ]
    if paths:
        rule = OwnRule(
            id=comparison.free_id("own-binaries"),
            reason="The fork has its own versions of these files, which cannot be merged.",
            scope=[scope_pattern(path) for path in paths],
            examples=[Example(before=paths[0])],
        )
        comparison.learned.append(rule)
        evidence = RuleEvidence([Occurrence(path, note="the fork has other bytes") for path in paths])
        yield propose(rule, f"owned: {first_few(paths, 2)}", evidence, "file")


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _folders(path: str) -> list[str]:
    """The folders above a path, from the top."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
