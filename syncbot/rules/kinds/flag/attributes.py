"""Flags as attributes and variables. In one file, all the uses of a name change or none does."""

import re
from collections.abc import Collection

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.identifiers import follows_a_name, onto_taken_names
from syncbot.rules.kinds.flag import snake
from syncbot.rules.kinds.flag.index import FlagIndex, Known
from syncbot.text.language import FREE_TEXT
from syncbot.text.patterns import matches_whole
from syncbot.text.spans import Span

_QUOTED_WORD = re.compile(r"""["']([\w.-]+)(?=["'])""")
_WORD = re.compile(r"[\w.-]+")
_COMPARED_AFTER = re.compile(r"""(?:["'](?:, *[^(),]+)?[)\]])? *(?:[=!]=|(?:not )?in\b|\.\w|\]|= *["'])""")
_COMPARED_BEFORE = re.compile(r"(?:[=!]=|\bin|\bmatch) +[\w.]*\Z")


class Attributes:
    """The attributes of one file, given the options that it defines."""

    def __init__(self, draft: Draft, index: FlagIndex, options: Collection[str]) -> None:
        self._draft = draft
        self._index = index
        self._defined = set(map(snake, options))
        text = draft.text
        spans = [match.span(1) for match in index.whole_attribute.finditer(text)]
        for pattern in (index.prefix, index.upper_prefix):
            spans += (match.span() for match in pattern.finditer(text) if not follows_a_name(text, match.start()))
        self._uses: dict[str, list[Span]] = {name: [] for name in sorted(self._defined)}
        for start, end in dict.fromkeys(spans):
            if draft.is_free(start, end):
                self._uses.setdefault(text[start:end], []).append((start, end))
        self._renamed = {name: new for name in self._uses if (new := self._new_name(name))}
        self.obstacles = {} if draft.language in FREE_TEXT else self._obstacles()
        """Why a name that has a rule must stay."""

    def _new_name(self, name: str) -> str | None:
        known = self._index.attributes.get(name.lower())
        if known is None or known.rule.alias:
            return None
        stand_in = known.rule.attributes.get(known.name)
        if (stand_in and name.isupper()) or not (stand_in or known.has_an_attribute):
            return None
        new = snake(self._index.spell(stand_in or known.target, "prefixed"))
        return new.upper() if name.isupper() else new

    def _obstacles(self) -> dict[str, str]:
        family, found = self._index.family, {}
        swapped = {name: name for name in self._uses}
        if family:
            old, new = snake(family.source), snake(family.to)
            swapped = {name: name.replace(old, new, 1).replace(old.upper(), new.upper(), 1) for name in self._uses}
        taken = onto_taken_names(swapped | self._renamed, self._draft.text)
        for name, new in self._renamed.items():
            known = self._index.attributes[name.lower()]
            is_whole = known.name.startswith("--")  # its attribute is an ordinary word, which anything may be called
            is_taken = (
                new in self._defined or re.search(rf"args\.{new}\b", self._draft.text) if is_whole else name in taken
            )
            if is_taken and new != swapped[name]:
                found[name] = f"`{new}` would stand for two things in this file"
            elif not name.isupper() and self._depends_on_values(name, known):
                found[name] = "this file depends on upstream's values for it"
            elif is_whole and new != name and self._has_other_uses(name):
                found[name] = f"this file has uses of `{name}` that may or may not be this option"
        return found

    def _depends_on_values(self, name: str, known: Known) -> bool:
        rule, text = known.rule, self._draft.text
        mapped = {old for old, new in rule.values.items() if old != new}
        patterns = {case.when[known.name] for case in rule.cases if known.name in case.when}
        word = _QUOTED_WORD if self._draft.language == "python" else _WORD
        words = set(word.findall(text)) if mapped or patterns else set()
        if mapped & words or any(matches_whole(pattern, word) for pattern in patterns for word in words):
            return True
        return (rule.is_strict or known.name in rule.attributes) and any(
            _COMPARED_AFTER.match(text, end) or _COMPARED_BEFORE.search(text, max(0, start - 80), start)
            for start, end in self._uses[name]
        )

    def _has_other_uses(self, name: str) -> bool:
        """An option without a prefix is recognised only on `args`."""
        uses = re.finditer(rf"""(?<=[."']){name}\b|\b{name}(?==[^=])""", self._draft.text)
        return self._draft.language == "python" and any(use.span() not in self._uses[name] for use in uses)

    def translate(self, changes: Changes) -> None:
        for name, spans in self._uses.items():
            known = self._index.attributes.get(name.lower())
            for span in spans:
                if known is None:
                    if name in self._defined and self._index.family:
                        changes.hold(span, self._index.family.id, detail="no rule covers its option")
                elif name in self.obstacles:
                    changes.hold(span, known.rule.id, detail=self.obstacles[name])
                elif name in self._renamed:
                    is_code = not name.isupper() and self._draft.language not in FREE_TEXT
                    is_unsure = is_code and (
                        known.rule.reads_values or known.rule.converts or known.name in known.rule.attributes
                    )
                    detail = "it has other values now" if is_unsure else ""
                    changes.replace(span, self._renamed[name], known.rule.id, is_unsure, detail)
                elif not (known.rule.alias or name.isupper()):  # a script's own variable is just a name
                    changes.hold(span, known.rule.id, detail="the fork's arguments have no such attribute")
