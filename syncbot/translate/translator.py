"""Runs the rules over one file, stage by stage."""

import codecs
from functools import cached_property

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Translation
from syncbot.rules.rule import Placement, Stage
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode, encode, split_byte_order_mark
from syncbot.text.language import MAX_FILE_BYTES, is_binary, language_of
from syncbot.text.syntax_faults import is_well_formed
from syncbot.translate.passes import Passes
from syncbot.translate.paths import Paths


class Translator:
    """Translates files and paths under one set of rules."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.paths = Paths(rules)
        self._passes = Passes(rules.rules, list(Stage))

    @cached_property
    def unguarded(self) -> "Translator":
        return Translator(self.rules.unguarded())

    def place(self, path: str) -> Placement:
        return self.paths.place(path)

    def translate(self, path: str, data: bytes, foreign: frozenset[str] = frozenset()) -> Translation:
        """Translate the file that upstream has at `path`. Bytes that no rule touches stay as they are.

        `foreign` names the imported packages that are not upstream's own.
        """
        if is_binary(data):
            is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            return Translation(data, notes=("It is UTF-16, so it was not translated.",) if is_utf16 else ())
        if len(data) > MAX_FILE_BYTES:
            return Translation(data, notes=(f"It is over {MAX_FILE_BYTES // 2**20} MiB, so it was not translated.",))
        mark, text = split_byte_order_mark(decode(data))
        language, passes = language_of(path, text), self._passes.for_file(*{path, self.place(path).path})
        draft = Draft(path, text, language, foreign)
        for stage, rewrite in passes.items():
            if stage != Stage.NAMES:
                rewrite(draft)
        if draft.text != text and not is_well_formed(language, draft.text) and is_well_formed(language, text):
            culprits = ", ".join(dict.fromkeys(firing.rule for firing in draft.firings if firing.action != "kept"))
            draft = Draft(path, text, language, foreign)
            draft.note(f"The rules ({culprits}) would break its syntax, so only names were translated.")
            passes[Stage.PROTECTION](draft)
        passes[Stage.NAMES](draft)
        firings = tuple(sorted(draft.firings, key=lambda firing: firing.line))
        origins, packages = tuple(draft.origins or ()) or None, tuple(sorted(draft.packages))
        return Translation(encode(mark + draft.text), firings, origins, tuple(draft.notes), packages)

    def translate_link(self, path: str, target: bytes) -> Translation:
        return Translation(encode(self.paths.link_target(path, decode(target))))
