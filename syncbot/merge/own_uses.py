"""Takes the fork's own lines along when a new rule renames something that they use."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Firing, Translation
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.kinds.name.collisions import UsedName, lines_using, spellings_of
from syncbot.rules.kinds.protect import ProtectRule, protect
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode, encode
from syncbot.text import lines
from syncbot.text.language import is_prose, language_of_bytes
from syncbot.text.source import words

Lines = dict[int, list[bytes]]
"""The lines of a translation, by the upstream line that they came from."""


class OwnUses(NamedTuple):
    renamed: dict[int, bytes]
    """The fork's own lines with the new names, by their index."""
    refused: set[int]
    """The upstream lines that keep the old names, since the fork's lines cannot follow."""
    firings: list[Firing]
    """What to tell a reviewer."""


class _Rename(NamedTuple):
    new: str | None
    """None where a rule of another kind took the name away."""
    origins: set[int]
    cause: Firing

    def question(self, old: str, detail: str) -> Firing:
        return Firing(self.cause.rule, "review", self.cause.line, self.cause.line, old, "", detail)


def own_uses(path: str, ours: bytes, before: Lines, after: Lines, now: Translation, rules: RuleSet) -> OwnUses:
    """A name rule renames the fork's uses too, unless a new name is taken. For other kinds the uses are only listed."""
    result, language, text = OwnUses({}, set(), []), language_of_bytes(path, ours), decode(ours)
    names = Names(rules.of(NameRule))
    renames = _renames(_names_in(text), before, after, now, rules, names)
    if not renames or is_prose(path, language):
        return result
    upstreams = lines_using(decode(b"".join(line for group in before.values() for line in group)), language, renames)
    wanted = {*renames, *(rename.new for rename in renames.values() if rename.new)}
    added = _added_lines(ours, before, after)
    uses = {use: sorted(places & added) for use, places in lines_using(text, language, wanted).items()}
    moving = {use: renames[use.name] for use in upstreams}
    for use, rename in moving.items():
        if rename.new and uses.get(UsedName(rename.new, use.is_quoted)):
            detail = f"the fork already has `{rename.new}` in this file, so the file keeps its names"
            refused = {origin for each in renames.values() if each.new for origin in each.origins}
            return OwnUses({}, refused, [rename.question(use.name, detail)])
    draft = Draft(path, text, language)
    protect(draft, [rule for rule in rules.of(ProtectRule) if rule.covers(path)])
    names.apply(draft, clashes={})
    fork_lines, swapped = lines.split(text), lines.split(draft.text)
    for use, rename in moving.items():
        places, old = uses.get(use, []), use.name
        following = [index for index in places if rename.new and old not in _names_in(swapped[index])]
        for index in following:
            fork_lines[index] = _respelt(fork_lines[index], old, rename.new or old)
            result.renamed[index] = encode(fork_lines[index])
        if staying := [index for index in places if index not in following]:
            result.firings.append(rename.question(old, f"the fork's own line {staying[0] + 1} still uses `{old}`"))
        elif following:
            detail = f"`{old}` also became `{rename.new}` in the fork's own lines, first at line {following[0] + 1}"
            result.firings.append(rename.question(old, detail))
    return result


def _respelt(line: str, old: str, new: str) -> str:
    def new_for(match: re.Match[str]) -> str:
        is_flag = line.endswith("--", 0, match.start()) and "_" not in match[0]
        return new.replace("_", "-") if is_flag else new

    return re.sub(rf"\b(?:{spellings_of(old)})\b", new_for, line, flags=re.ASCII)


def _names_in(text: str) -> set[str]:
    """`--a-b` counts as `a_b`."""
    return {word[2:].replace("-", "_") if word.startswith("--") else word for word in words(text)}


def _words(group: Iterable[bytes]) -> set[str]:
    return _names_in(decode(b"".join(group)))


def _renames(
    used: Collection[str], before: Lines, after: Lines, now: Translation, rules: RuleSet, names: Names
) -> dict[str, _Rename]:
    """The words of the fork's file that today's rules no longer write."""
    gone: dict[str, set[int]] = {}
    for origin, group in before.items():
        if group != after.get(origin):
            for word in (_words(group) - _words(after.get(origin, ()))).intersection(used):
                gone.setdefault(word, set()).add(origin)
    found, left = {}, _words([now.data] if gone else [])
    for word, origins in sorted(gone.items()):
        firings = [firing for firing in now.firings if firing.line in origins and firing.action != "kept"]
        cause = min(firings, key=lambda firing: firing.before not in word and word not in firing.before, default=None)
        new = names.in_identifier(word)
        if cause and new != word and new in left and isinstance(rules.get(cause.rule), NameRule):
            found[word] = _Rename(new, origins, cause)
        elif cause and word not in left and "_" in word:
            found[word] = _Rename(None, origins, cause)
    return found


def _added_lines(ours: bytes, before: Lines, after: Lines) -> set[int]:
    """The fork's own lines, but for those in place of one that the rules change, which conflict anyway."""
    old = [(line, group != after.get(origin)) for origin, group in before.items() for line in group]
    return {
        index
        for hunk in lines.hunks([line for line, _ in old], lines.split(ours))
        if not any(is_outdated for _, is_outdated in old[hunk.start : hunk.end])
        for index in range(hunk.new_start, hunk.new_end)
    }
