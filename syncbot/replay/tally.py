"""Scores each rule by itself: where it acted in the sync, did the maintainers do the same?"""

from collections.abc import Iterator, Mapping, Sequence

from syncbot.fork.merge_report import FileResult
from syncbot.replay.report import Miss, RuleScore
from syncbot.replay.versions import UpstreamLines, Version, version_lines
from syncbot.rewrite.record import Firing, Translation
from syncbot.system.encoding import decode
from syncbot.translate.mirror import MirrorFile

_Verdict = tuple[str, Miss | None]


def tally_rules(
    results: Sequence[FileResult],
    old: UpstreamLines,
    new: UpstreamLines,
    merged: Mapping[str, Version],
    committed: Mapping[str, Version],
) -> list[RuleScore]:
    """The rules that acted, those with the most misses first."""
    scores: dict[str, RuleScore] = {}
    for result in results:
        file = new.mirror.files.get(result.path) or old.mirror.files.get(result.path)
        verdicts = [*_deciding(file, merged, committed)]
        if result.status != "held":
            verdicts += _rewriting(result, old, new, version_lines(committed, result.path))
        for rule, miss in verdicts:
            score = scores.setdefault(rule, RuleScore(rule))
            if miss:
                score.missed.append(miss)
            else:
                score.agreed += 1
    return sorted(scores.values(), key=lambda score: (-len(score.missed), -score.agreed, score.rule))


def _deciding(
    file: MirrorFile | None, merged: Mapping[str, Version], committed: Mapping[str, Version]
) -> Iterator[_Verdict]:
    """A rule that settles a whole file is right if the maintainers ended up with the same one."""
    if file and file.rule and file.treatment != "carried":
        is_same = merged.get(file.path) == committed.get(file.path)
        yield file.rule, None if is_same else Miss(file.path, f"{file.treatment}, but the maintainers' file is another")


def _rewriting(result: FileResult, old: UpstreamLines, new: UpstreamLines, committed: set[str]) -> Iterator[_Verdict]:
    """A line counts once for each rule that changed it. A file that the maintainers left out says nothing of those."""
    path = result.path
    translation = new.mirror.translations({path} & new.mirror.files.keys()).get(path) if committed else None
    if translation is None:
        return
    known, original = set(old.original(result.renamed_from or path)), new.original(path)
    written = _by_upstream_line(translation)
    acts = {
        (firing.rule, firing.line): firing for firing in translation.firings if firing.action not in ("held", "kept")
    }
    for firing in acts.values():
        numbers = range(firing.line, firing.last_line + 1)
        if all(original[number - 1] in known for number in numbers):
            continue
        lines = [line for number in numbers for line in written.get(number, ())]
        yield firing.rule, _miss(path, firing, lines, committed, new)


def _by_upstream_line(translation: Translation) -> dict[int, list[str]]:
    written: dict[int, list[str]] = {}
    for number, line in enumerate(decode(translation.data).split("\n"), 1):
        if line.strip():
            written.setdefault(translation.upstream_line(number), []).append(line.strip())
    return written


def _miss(path: str, firing: Firing, written: list[str], committed: set[str], new: UpstreamLines) -> Miss | None:
    if absent := [line for line in written if line not in committed]:
        return Miss(path, f"wrote {absent[0]}")
    if firing.action == "dropped" and not written:
        line = new.original(path)[firing.line - 1]
        if {line, new.with_names_swapped(path, line)} & committed:
            return Miss(path, f"dropped {line}")
    return None
