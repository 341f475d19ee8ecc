"""Picks out what the rules dropped or want reviewed in the lines that this merge brings in."""

from collections.abc import Iterable, Iterator

from syncbot.fork.merge_report import Notice
from syncbot.rewrite.record import Firing, Translation
from syncbot.rules.kinds.watch import WatchRule
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.translate.mirror import Mirror

_NOTEWORTHY = ("dropped", "review", "held")


def notices_of(
    path: str, firings: Iterable[Firing], translation: Translation, result: bytes, rules: RuleSet
) -> Iterator[Notice]:
    """One notice for each rule and upstream line, at the line of the merged file that came from it.

    That line no longer shows what was dropped, so each such text has its own.
    """
    noteworthy = [firing for firing in firings if firing.action in _NOTEWORTHY]
    gone = {firing.before for firing in noteworthy if firing.action == "dropped"}
    places: dict[tuple[str, int, str, str], list[Firing]] = {}
    for firing in noteworthy:
        text = firing.before if firing.before in gone else ""
        places.setdefault((firing.rule, firing.line, firing.action, text), []).append(firing)
    kept = lines.matches(lines.split(translation.data), lines.split(result)) if places else {}
    for (rule_id, line, action, _), group in places.items():
        rule = rules.get(rule_id)
        assert rule is not None
        index = kept.get(translation.line_of(line) - 1)
        if index is None and action == "held" and (stays := group[0].after):  # in the words of earlier rules
            index = next((at for at, text in enumerate(lines.split(decode(result))) if text.strip() == stays), None)
        yield Notice(
            action="dropped" if action == "dropped" else "review",
            path=path,
            line=None if index is None else index + 1,
            rule=rule_id,
            text=group[0].before,
            reason=rule.reason,
            detail="; ".join(dict.fromkeys(firing.detail for firing in group if firing.detail)),
            gap=rule.gap,
        )


def upstream_notices(path: str, old: Mirror, new: Mirror, sources: dict[str, bytes], result: bytes) -> Iterator[Notice]:
    """The notices for a file that upstream changed. `sources` holds the untranslated blobs of `worth_a_look` files."""
    rules, file = new.translator.rules, new.files[path]
    translation = new.translation(path)
    for rule in rules.of(WatchRule):
        if rule.covers(file.upstream_path, path):
            yield Notice(action="review", path=path, rule=rule.id, reason=rule.reason, gap=rule.gap)
    for note in translation.notes:
        yield Notice(action="note", path=path, reason=note)
    if worth_a_look(translation):
        before = sources.get(old.files[path].source.oid, b"") if path in old.files else b""
        changes = lines.hunks(lines.split(before), lines.split(sources[file.source.oid]))
        fresh = {index + 1 for hunk in changes for index in range(hunk.new_start, hunk.new_end)}
        firings = [firing for firing in translation.firings if fresh.intersection(_extent(firing, translation))]
        yield from notices_of(path, firings, translation, result, rules)


def _extent(firing: Firing, translation: Translation) -> Iterator[int]:
    """A firing's lines, and those of the flags that were folded into it."""
    yield from range(firing.line, firing.last_line + 1)
    for other in translation.firings if firing.action == "review" else ():
        if other.rule == firing.rule and other.action == "changed" and not other.after:
            yield other.line


def worth_a_look(translation: Translation) -> bool:
    return any(firing.action in _NOTEWORTHY for firing in translation.firings)
