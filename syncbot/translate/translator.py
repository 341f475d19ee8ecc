"""Runs the rules over one file, in a fixed order."""

import codecs
from collections.abc import Sequence
from typing import TypeVar

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Translation
from syncbot.rules import model
from syncbot.rules.ruleset import RuleSet, in_scope
from syncbot.system.encoding import decode, encode, split_byte_order_mark
from syncbot.text.language import MAX_FILE_BYTES, is_binary, language_of
from syncbot.text.syntax_faults import is_well_formed
from syncbot.translate import patterns
from syncbot.translate.flags.index import FlagIndex
from syncbot.translate.flags.mentions import translate_mentions
from syncbot.translate.flags.uses import translate_uses
from syncbot.translate.modules import Modules
from syncbot.translate.names import Names
from syncbot.translate.paths import Paths
from syncbot.translate.routes import rewrite_routes
from syncbot.translate.shell_commands import rewrite_commands

R = TypeVar("R", bound=model.Rule)


class _Plan:
    """The rules whose scope holds a file, prepared once for all files with the same ones."""

    def __init__(self, rules: Sequence[model.Rule]) -> None:
        self._rules = rules
        self._protections = self._of(model.ProtectRule)
        self._calls = self._of(model.CallRule)
        self._routes = self._of(model.RouteRule)
        self._commands = self._of(model.ShellRule)
        self._variables = self._of(model.EnvRule)
        self._texts = self._of(model.TextRule)
        self._moves = self._of(model.PathRule)
        self._flags = FlagIndex(next(iter(self._of(model.FlagFamilyRule)), None), self._of(model.FlagRule))
        self._modules = Modules(self._of(model.ModuleRule))
        self._names = Names(self._of(model.NameRule))

    def _of(self, kind: type[R]) -> list[R]:
        return [rule for rule in self._rules if isinstance(rule, kind)]

    def rewrite(self, draft: Draft) -> None:
        """Everything but names. Each pass sees upstream's own names, so rules are written in upstream's words."""
        patterns.protect(draft, self._protections)
        calls = [rule for rule in self._calls if rule.trigger in draft.text] if draft.language == "python" else []
        if calls:
            from syncbot.translate.python.calls import rewrite_calls

            rewrite_calls(draft, calls)
        rewrite_routes(draft, self._routes)
        rewrite_commands(draft, self._commands)
        patterns.rename_variables(draft, self._variables)
        before = draft.text
        translate_uses(draft, self._flags)
        if draft.text != before:  # a fold carries values to a new place
            patterns.protect(draft, self._protections)
        translate_mentions(draft, self._flags)
        self._modules.apply(draft, self._names)
        patterns.replace_text(draft, self._texts)
        patterns.rewrite_path_mentions(draft, self._moves)

    def rename(self, draft: Draft) -> None:
        self._names.apply(draft)

    def protect(self, draft: Draft) -> None:
        patterns.protect(draft, self._protections)


class Translator:
    """Translates files and paths under one set of rules."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.paths = Paths(rules)
        self._content_rules = [rule for rule in rules.rules if not isinstance(rule, model.SCOPE_ONLY_KINDS)]
        self._scopes = list(dict.fromkeys(tuple(model.listed(rule.scope)) for rule in self._content_rules))
        self._plans: dict[frozenset[tuple[str, ...]], _Plan] = {}

    def _plan(self, path: str) -> _Plan:
        paths = {path, self.paths.place(path).path}
        scopes = frozenset(scope for scope in self._scopes if in_scope(scope, *paths))
        if scopes not in self._plans:
            rules = [rule for rule in self._content_rules if tuple(model.listed(rule.scope)) in scopes]
            self._plans[scopes] = _Plan(rules)
        return self._plans[scopes]

    def translate(self, path: str, data: bytes) -> Translation:
        """Translate the file that upstream has at `path`. Bytes that no rule touches stay as they are."""
        if is_binary(data):
            is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            return Translation(data, notes=("It is UTF-16, so it was not translated.",) if is_utf16 else ())
        if len(data) > MAX_FILE_BYTES:
            return Translation(data, notes=(f"It is over {MAX_FILE_BYTES // 2**20} MiB, so it was not translated.",))
        mark, text = split_byte_order_mark(decode(data))
        language, plan = language_of(path, text), self._plan(path)
        draft = Draft(path, text, language)
        plan.rewrite(draft)
        if draft.text != text and not is_well_formed(language, draft.text) and is_well_formed(language, text):
            culprits = ", ".join(dict.fromkeys(firing.rule for firing in draft.firings if firing.action != "kept"))
            draft = Draft(path, text, language)
            draft.note(f"The rules ({culprits}) would break its syntax, so only names were translated.")
            plan.protect(draft)
        plan.rename(draft)
        firings = tuple(sorted(draft.firings, key=lambda firing: firing.line))
        return Translation(encode(mark + draft.text), firings, tuple(draft.origins or ()) or None, tuple(draft.notes))

    def translate_link(self, path: str, target: bytes) -> Translation:
        return Translation(encode(self.paths.link_target(path, decode(target))))
