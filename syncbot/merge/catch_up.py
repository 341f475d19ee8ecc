"""Brings a change of the rules into one file of the fork, before upstream's changes are merged.

Both translations of the old cutoff come from the same upstream lines, so they can be compared exactly. Where the
fork still has what the earlier rules wrote, it gets what today's write. Where it has edited those lines, the base
keeps the earlier text, so that git reports a conflict. An adopted fork never had earlier rules; there its edits win.

A rule may stop translating something, and only ask. A fork that the rules made then gets upstream's text again. In one
that people ported, the text may well be theirs, and other lines depend on it: it stays, and is listed.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from syncbot.merge.own_uses import Lines, OwnUses, own_uses
from syncbot.rewrite.record import Firing, Translation
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.kinds.protect import ProtectRule
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.language import language_of_bytes
from syncbot.text.syntax_faults import is_well_formed
from syncbot.translate.precedent import kept_texts

_IDENTIFIER = re.compile(rb"(?<![\w-])[A-Za-z0-9]*_\w+")


class CaughtUp(NamedTuple):
    ours: bytes
    base: bytes
    firings: list[Firing]
    """What today's rules did on the lines that the fork now has from them."""


def lines_by_origin(translation: Translation) -> Lines:
    grouped: Lines = {}
    for number, line in enumerate(lines.split(translation.data), 1):
        grouped.setdefault(translation.upstream_line(number), []).append(line)
    return grouped


def _units(before: Lines, after: Lines, now: Translation, rules: RuleSet, is_python: bool) -> list[set[int]]:
    """The changed upstream lines, in groups that must be taken whole or not at all."""
    changed = {origin for origin in before.keys() | after.keys() if before.get(origin) != after.get(origin)}
    linked: dict[object, set[int]] = {}
    for firing in now.firings:
        rule = rules.get(firing.rule)
        key = firing.rule if rule and rule.links_edits(firing, is_python) else firing
        linked.setdefault(key, set()).update(range(firing.line, firing.last_line + 1))
    explained = set().union(*linked.values())
    # A line that changed with no firing of its own lost a backslash or a comma along with its neighbour.
    neighbours = [{line - 1, line, line + 1} for line in changed - explained]
    continued = (line for line, group in before.items() if group[-1].rstrip().endswith(b"\\"))
    neighbours += ({line, line + 1} for line in continued if line + 1 not in after)
    unit_of = {line: {line} for line in changed}
    for group in [*linked.values(), *neighbours]:
        joined: set[int] = set().union(*(unit_of[line] for line in group & changed))
        unit_of |= dict.fromkeys(joined, joined)
    return list({id(unit): unit for unit in unit_of.values()}.values())


def find_run(kept: Mapping[int, int], indexes: range) -> range | None:
    """Where some consecutive lines went, if they all stayed and are still side by side."""
    if indexes.start not in kept:
        return None
    run = range(kept[indexes.start], kept[indexes.start] + len(indexes))
    return run if [kept.get(index) for index in indexes] == list(run) else None


def _positions(before: Lines, ours: list[bytes]) -> Iterator[tuple[int, range]]:
    """Where the fork still has the earlier translation of an upstream line."""
    kept = lines.matches([line for group in before.values() for line in group], ours)
    index = 0
    for origin, group in before.items():
        if run := find_run(kept, range(index, index + len(group))):
            yield origin, run
        index += len(group)


def _is_intact(unit: set[int], places: dict[int, range]) -> bool:
    """Whether the fork has all of these lines, with none of its own between two that were neighbours."""
    return unit <= places.keys() and all(
        places[line].stop == places[line + 1].start for line in unit if line + 1 in unit
    )


def _identifiers(groups: Iterable[list[bytes]]) -> set[bytes]:
    return {name for group in groups for name in _IDENTIFIER.findall(b"".join(group))}


def _without_half_renames(units: list[set[int]], before: Lines, after: Lines, ours: bytes) -> list[set[int]]:
    """Leave a name alone that the fork would go on using on a line that is not brought up to date."""
    renamed = _identifiers(before.values()) - _identifiers(after.values())
    while renamed:
        texts = [b"".join(line for origin in unit for line in before.get(origin, ())) for unit in units]
        staying = {name for name in renamed if ours.count(name) > sum(text.count(name) for text in texts)}
        if not staying:
            break
        units = [unit for unit, text in zip(units, texts, strict=True) if staying.isdisjoint(_IDENTIFIER.findall(text))]
        renamed -= staying
    return units


def _withdrawn(before: Lines, now: Translation, rules: RuleSet) -> Iterator[Firing]:
    """Where the earlier rules wrote something and today's know no translation, each with the line that was written.

    A `protect` or `name` rule is different: it keeps upstream's text because that is the right one.
    """
    for firing in now.firings:
        if firing.action == "held" and not isinstance(rules.get(firing.rule), ProtectRule | NameRule):
            written = decode(b"".join(before.get(firing.line, ()))).strip()
            if written and firing.before.partition("\n")[0].strip() not in written:
                detail = "the rule no longer translates this, so the line stays as the fork has it"
                yield replace(firing, after=written.partition("\n")[0].strip(), detail=detail)


def catch_up(
    path: str,
    ours: bytes,
    was: Translation,
    now: Translation,
    rules: RuleSet,
    adopted: bool,
    *,
    hand_ported: bool = False,
) -> CaughtUp:
    """`adopted` says that `was` is only assumed, and `hand_ported` that the fork is older than its rules."""
    before, after = lines_by_origin(was), lines_by_origin(now)
    fork_lines = lines.split(ours)
    outdated = (line for origin, group in before.items() if group != after.get(origin) for line in group)
    if adopted and set(fork_lines).isdisjoint(outdated):  # the common case, and it needs no diff
        return CaughtUp(ours, now.data, [])
    places = dict(_positions(before, fork_lines))
    language = language_of_bytes(path, ours)
    # Putting upstream's name back where no rule knows a translation would mend nothing, and could break the fork.
    doubtful = {firing.line for firing in now.firings if firing.action == "held"} | kept_texts(now, rules).keys()
    is_edited = not adopted and ours != was.data
    own = own_uses(path, ours, before, after, now, rules) if is_edited else OwnUses({}, set(), [])

    units = _units(before, after, now, rules, language == "python")
    withdrawn = list(_withdrawn(before, now, rules)) if hand_ported and not adopted else []
    staying = doubtful if adopted else own.refused | {firing.line for firing in withdrawn}
    refused = {line for unit in units if unit & staying for line in unit}
    units = [unit for unit in units if not unit & refused and (ours == was.data or _is_intact(unit, places))]
    if adopted and language in ("python", "shell"):
        units = _without_half_renames(units, before, after, ours)
    taken = {line for unit in units for line in unit}
    if ours == was.data:
        updated = _mixed(before, after, taken)
    else:
        fork_lines = [own.renamed.get(index, line) for index, line in enumerate(fork_lines)]
        for origin in sorted(taken, reverse=True):
            fork_lines[places[origin].start : places[origin].stop] = after.get(origin, [])
        updated = b"".join(fork_lines)
    if taken and not is_well_formed(language, decode(updated)) and is_well_formed(language, decode(ours)):
        updated, taken = ours, set()
    base = now.data if adopted else _mixed(before, after, taken | refused)
    applied = (firing for firing in now.firings if firing.line in taken)
    return CaughtUp(updated, base, [*applied, *own.firings, *(each for each in withdrawn if each.line in refused)])


def _mixed(before: Lines, after: Lines, taken: set[int]) -> bytes:
    origins = sorted(before.keys() | after.keys())
    return b"".join(line for origin in origins for line in (after if origin in taken else before).get(origin, ()))
