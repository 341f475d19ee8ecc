"""`kind: module`: dotted paths in any text, and in Python the imports that spell them another way."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.record import Firing
from syncbot.rules.advice import Advice, Hints
from syncbot.rules.fields import NonEmptyText, listed
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import Written, WrittenText

_ENTRY_POINT = re.compile(r":[A-Za-z_]\w*")


class ModuleRule(Rule, tag="module", kw_only=True):
    """Moves a Python module or a name in it: in imports, in code, and as a dotted path in any text.

    The longest match counts. Without `to`, the path stays as upstream wrote it and asks for review.
    """

    source: NonEmptyText = field(name="from")
    """Upstream's dotted path."""
    to: str | None = None
    """The fork's dotted path."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    stage = Stage.IMPORTS

    def __post_init__(self) -> None:
        if not all(part.isidentifier() for part in f"{self.source}.{self.to or 'none'}".split(".")):
            raise InvalidValueError(
                "`from` or `to` is not a dotted Python path", "Write it like `package.module.Name`."
            )

    def writes(self) -> Iterable[Written]:
        return map(WrittenText, listed(self.to))

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return partial(Modules(cls.among(rules)).apply, names=Names(NameRule.among(rules)))

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        return is_python

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        hints.modules[renamed(self.source)] = Advice.of_renaming(self.to, self.reason, self.review)


class Modules:
    """The module rules that apply to one file."""

    def __init__(self, rules: Sequence[ModuleRule]) -> None:
        self.rules = {rule.source: rule for rule in rules}
        heads = {source.partition(".")[0] for source in self.rules}
        self._paths = [re.compile(rf"{head}\b(?:\.[A-Za-z_]\w*)*") for head in sorted(heads)]
        leaves = "|".join(sorted({source.rpartition(".")[2] for source in self.rules})) or "(?!)"
        self._leaves = re.compile(rf"(?:{leaves})\b")

    def match(self, path: str) -> ModuleRule | None:
        """The rule for the longest start of a dotted path, unless the path has been moved already."""
        prefix = path
        while prefix and prefix not in self.rules:
            prefix = prefix.rpartition(".")[0]
        rule = self.rules.get(prefix)
        is_moved = rule and rule.to and rule.to.startswith(f"{rule.source}.") and f"{path}.".startswith(f"{rule.to}.")
        return None if is_moved else rule

    def moved(self, path: str) -> str:
        rule = self.match(path)
        return rule.to + path.removeprefix(rule.source) if rule and rule.to else path

    def _may_import(self, draft: Draft) -> bool:
        """A quick test for an import that the dotted path alone does not show."""
        if draft.language != "python" or not self.rules:
            return False
        heads = {source.partition(".")[0] for source in self.rules}
        if draft.path.partition("/")[0] in heads and re.search(r"from\s+\.", draft.text):
            return bool(self._leaves.search(draft.text) or self._leaves.search(draft.path))
        imports = re.search(rf"(?:from|import)\s+(?:{'|'.join(heads)})\b", draft.text)
        return imports is not None and self._leaves.search(draft.text) is not None

    def apply(self, draft: Draft, names: Names) -> None:
        earlier = len(draft.firings)
        if self._may_import(draft):
            from syncbot.rules.kinds.module.imports import rewrite_imports

            rewrite_imports(draft, self, names)
        changes, text = Changes(), draft.text
        for pattern in self._paths:
            for found in pattern.finditer(text):
                start, rule = found.start(), self.match(found[0])
                if rule is None or re.match(r"[A-Za-z0-9_./-]", text[start - 1 : start]):
                    continue
                span = (start, start + len(rule.source))
                if not draft.is_free(*span):
                    continue
                if rule.to:
                    changes.replace(span, rule.to, rule.id, rule.review)
                else:
                    entry_point = _ENTRY_POINT.match(text, found.end())
                    changes.hold((start, entry_point.end() if entry_point else found.end()), rule.id)
        draft.apply(changes)
        if any(firing.action == "held" for firing in draft.firings[earlier:]):
            from syncbot.rules.kinds.module.kept_names import keep_names

            keep_names(draft, self, names)


KIND = ModuleRule
