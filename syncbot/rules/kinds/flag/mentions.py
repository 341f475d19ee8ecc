"""Flags by name alone: in any text, as argparse definitions, as attributes and as variables."""

import re

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rules.kinds.flag import snake
from syncbot.rules.kinds.flag.index import FlagIndex, Known
from syncbot.text.language import FREE_TEXT

_DEFINITION = re.compile(r"""add_argument\(\s*(?:["']-[\w-]+["'],\s*)*?["'](--[\w-]+)["']""")
_OUTSIDE_A_COMMAND = "it is named outside a command, where the rule cannot act on it"


def translate_mentions(draft: Draft, index: FlagIndex) -> None:
    changes = Changes()
    _flags(draft, index, changes)
    _attributes(draft, index, changes)
    draft.apply(changes)


def _follows_a_name(text: str, position: int) -> bool:
    previous = text[position - 1 : position]
    return previous.isascii() and (previous.isalnum() or previous == "_") and text[position - 2 : position - 1] != "\\"


def _flags(draft: Draft, index: FlagIndex, changes: Changes) -> None:
    text = draft.text
    matches = [match for pattern in index.mentions for match in pattern.finditer(text)]
    definitions = {match.start(1): match[1] for match in _DEFINITION.finditer(text)} if matches else {}
    for match in matches:
        if not draft.is_free(*match.span()) or _follows_a_name(text, match.start()):
            continue
        known = index.flags.get(match[0])
        if known is None:
            # A file that defines an option makes it exist; anywhere else a swapped prefix could invent one.
            if index.family and match[0] in definitions.values():
                changes.replace(
                    match.span(), index.family.to + match[0].removeprefix(index.family.source), index.family.id
                )
            elif index.family:
                changes.hold(match.span(), index.family.id, detail="no rule covers it")
        elif known.rule.alias and match.start() in definitions:
            changes.replace(match.span(), index.spell(known.name, "prefixed"), known.rule.id)
        else:
            _known_flag(draft, index, match, known, changes)


def _known_flag(draft: Draft, index: FlagIndex, match: re.Match[str], known: Known, changes: Changes) -> None:
    rule = known.rule
    target = known.target
    if rule.cases:
        target = next((case.emit[0].partition(" ")[0] for case in rule.cases if case.emit), "")
    if rule.only_asks:
        changes.hold(match.span(), rule.id)
    elif rule.drop or not target or (rule.restructures and draft.language not in FREE_TEXT):
        changes.hold(match.span(), rule.id, detail=_OUTSIDE_A_COMMAND)
    else:
        unsure = rule.restructures or (rule.is_strict and draft.language not in FREE_TEXT)
        detail = "only its name was translated" if unsure else ""
        changes.replace(match.span(), index.spell(target, "prefixed"), rule.id, rule.review or unsure, detail)
        if not known.name.startswith("--") and not target.startswith("--") and target != known.name:
            # A sentence that names both spellings explains the prefix, so the bare one is the engine's flag too.
            bare = re.compile(rf"(?<=`)--{re.escape(known.name)}(?![\w-])")
            for twin in bare.finditer(draft.text, *draft.line_span(match.start())):
                changes.replace(twin.span(), f"--{target}", rule.id)


def _attributes(draft: Draft, index: FlagIndex, changes: Changes) -> None:
    text = draft.text
    spans = [match.span(1) for match in index.whole_attribute.finditer(text)]
    for pattern in (index.prefix, index.upper_prefix):
        spans += (match.span() for match in pattern.finditer(text) if not _follows_a_name(text, match.start()))
    for start, end in dict.fromkeys(spans):
        name = text[start:end]
        known = index.attributes.get(name.lower())
        if known is None or known.rule.alias or not draft.is_free(start, end):
            continue
        rule = known.rule
        stand_in = rule.attributes.get(known.name)
        if stand_in or not (rule.restructures or rule.only_asks):
            new = snake(index.spell(stand_in or known.target, "prefixed"))
            if not name.isupper() or not stand_in:
                changes.replace((start, end), new.upper() if name.isupper() else new, rule.id)
        elif not name.isupper():  # a script's own variable is just a name
            changes.hold((start, end), rule.id, detail="the fork's arguments have no such attribute")
