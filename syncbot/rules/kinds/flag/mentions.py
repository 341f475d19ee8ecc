"""Flags by name alone: in any text, and as argparse definitions."""

import re

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.identifiers import follows_a_name
from syncbot.rules.kinds.flag import snake
from syncbot.rules.kinds.flag.attributes import Attributes
from syncbot.rules.kinds.flag.definitions import DEFINITION, with_a_destination
from syncbot.rules.kinds.flag.index import FlagIndex, Known
from syncbot.rules.kinds.flag.prefixes import doubtful_prefixes
from syncbot.text.language import FREE_TEXT
from syncbot.text.python.tokens import CodeMap

_OUTSIDE_A_COMMAND = "it is named outside a command, where the rule cannot act on it"
_NEAR = 500
_NEXT_WORD = re.compile(r"""(?:[\s"',=\\]|- )+([\w.-]+)""")


def translate_mentions(draft: Draft, index: FlagIndex) -> None:
    text, changes = draft.text, Changes()
    found = (match for pattern in index.mentions for match in pattern.finditer(text))
    matches = [match for match in found if draft.is_free(*match.span()) and not follows_a_name(text, match.start())]
    definitions = {match.start("flag"): match for match in DEFINITION.finditer(text)} if matches else {}
    options = {definition["flag"] for definition in definitions.values()}
    # An option without a rule stays, since the files that pass it cannot know that it is upstream's own. The files
    # that read it get the prefix swapped as any name does, so its attribute must follow them.
    for definition in (definitions[match.start()] for match in matches if match.start() in definitions):
        is_wanted = snake(definition["flag"]) not in index.attributes and draft.language == "python"
        if (
            is_wanted
            and CodeMap(text).is_code(definition.start())
            and (splices := with_a_destination(text, definition)) is not None
        ):
            changes.splices += splices
            options.discard(definition["flag"])
    attributes = Attributes(draft, index, options)
    for match in matches:
        known = index.flags.get(match[0])
        if known is None:
            if index.family:
                changes.hold(match.span(), index.family.id, detail="no rule covers it")
        elif match[0] in options and (obstacle := attributes.obstacles.get(snake(match[0]))):
            changes.hold(match.span(), known.rule.id, detail=obstacle)
        elif match.start() in definitions and known.renames_a_definition:
            _definition(index, match, known, changes)
        else:
            _known_flag(draft, index, match, known, changes)
    attributes.translate(changes)
    for match in index.computed.finditer(text) if draft.language in ("python", "shell") else ():
        if index.family and draft.is_free(*match.span()) and not follows_a_name(text, match.start()):
            changes.ask(match.span(), index.family.id, "the name is put together at run time, where no rule follows")
    if index.family:
        for span, detail in dict(doubtful_prefixes(draft, index.family)).items():
            changes.ask(span, index.family.id, detail)
    draft.apply(changes)


def _definition(index: FlagIndex, match: re.Match[str], known: Known, changes: Changes) -> None:
    name = known.name if known.rule.alias else known.target
    detail = "" if name == known.name else "check that no other parser defines the option's new name"
    changes.replace(
        match.span(), index.spell(name, "prefixed"), known.rule.id, known.rule.review or bool(detail), detail
    )


def _known_flag(draft: Draft, index: FlagIndex, match: re.Match[str], known: Known, changes: Changes) -> None:
    rule = known.rule
    target, new = known.target, index.new_name(known)
    if rule.cases:
        target = next((case.emit[0].partition(" ")[0] for case in rule.cases if case.emit), "")
        new = index.spell(target, "prefixed")
    if rule.only_asks:
        changes.hold(match.span(), rule.id, detail=rule.remark_on(known.name))
    elif rule.drop or not target or ((rule.restructures or rule.is_strict) and draft.language not in FREE_TEXT):
        changes.hold(match.span(), rule.id, detail=_OUTSIDE_A_COMMAND)
    elif (value := _NEXT_WORD.match(draft.text, match.end())) and rule.refuses(value[1]):
        changes.hold(match.span(), rule.id, detail=f"the value {value[1]} has no known counterpart")
    elif rule.to and rule.takes != "none" and is_in_code(draft, new, match[0]):
        changes.hold(match.span(), rule.id, detail=f"this file has `{new}` already")
    elif twin_flag := _twin_in_data(draft, index, match, known):
        changes.hold(match.span(), rule.id, detail=f"`{twin_flag}` would become the same flag")
    else:
        unsure = rule.restructures or (rule.doubts_unseen_values and draft.language not in FREE_TEXT)
        detail = "only its name was translated" if unsure else ""
        changes.replace(match.span(), new, rule.id, rule.review or unsure, detail)
        if not known.name.startswith("--") and not target.startswith("--") and target != known.name:
            # A sentence that names both spellings explains the prefix, so the bare one is the engine's flag too.
            bare = re.compile(rf"(?<=`)--{re.escape(known.name)}(?![\w-])")
            for twin in bare.finditer(draft.text, *draft.line_span(match.start())):
                changes.replace(
                    twin.span(),
                    index.new_name(known._replace(place="server")) if rule.negate else f"--{target}",
                    rule.id,
                )


def _twin_in_data(draft: Draft, index: FlagIndex, match: re.Match[str], known: Known) -> str | None:
    """Another flag with the same new name, near this one in a file whose lists are not read as commands."""
    if draft.language not in ("yaml", "toml", "docker"):
        return None
    near = re.findall(r"--[\w-]+", draft.text[max(0, match.start() - _NEAR) : match.end() + _NEAR])
    others = (flag for flag in near if flag != match[0] and flag in index.flags)
    return next((flag for flag in others if index.flags[flag].target == known.target), None)


def is_in_code(draft: Draft, new: str, old: str) -> bool:
    """Whether a flag's new name is in use beside the old one. A page may well name both."""
    if draft.language in FREE_TEXT or new == old or new not in draft.text:
        return False
    return re.search(rf"(?<![\w-]){re.escape(new)}(?![\w-])", draft.text) is not None
