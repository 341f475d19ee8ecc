"""Finds upstream's own words for a conflict, and the rules that translated them."""

import msgspec

from syncbot.conflicts.open_merge import OpenFile, OpenMerge, Unanswered
from syncbot.git.composing import Composer
from syncbot.git.runner import FILE, TreeEntry
from syncbot.rewrite.record import Translation
from syncbot.system.encoding import decode
from syncbot.text import conflict_blocks, lines
from syncbot.text.language import is_binary
from syncbot.translate.mirror import MirrorFile, translate_versions
from syncbot.translate.translator import Translator

_SIDES = ("base", "theirs")


class UpstreamText(msgspec.Struct, kw_only=True):
    """Before translation. A side is absent if upstream has no text there."""

    path: str | None
    base: str | None = None
    theirs: str | None = None


class FiredRule(msgspec.Struct, frozen=True, kw_only=True):
    rule: str
    action: str
    before: str
    after: str
    reason: str


class UpstreamReader:
    def __init__(self, merge: OpenMerge) -> None:
        self._rules, pending = merge.fork.rules, merge.pending
        self._files = {
            (file.path, side): MirrorFile(file.path, file.result.upstream_path, TreeEntry(FILE, oid), "carried", None)
            for file in merge.files
            for side, oid in zip(_SIDES, pending.sources.get(file.path, ("", "")), strict=True)
            if oid and file.result.upstream_path
        }
        git, oids = merge.fork.upstream.git, {file.source.oid for file in self._files.values()}
        git = Composer(git).git if git.missing(oids) else git  # an end of the merge may have been composed
        self._blobs, files = git.blobs(oids), self._files.values()
        self._translations = translate_versions(
            git, Translator(self._rules), files, "Translating", [pending.report.new]
        )

    def read(self, file: OpenFile, conflict: Unanswered) -> tuple[UpstreamText, list[FiredRule]]:
        text, fired = UpstreamText(path=file.result.upstream_path), dict[FiredRule, None]()
        for side in _SIDES:
            source = self._files.get((file.path, side))
            if source is None or source not in self._translations or is_binary(self._blobs[source.source.oid]):
                continue
            translation, original = self._translations[source], lines.split(decode(self._blobs[source.source.oid]))
            place = range(1, len(original) + 1)
            if conflict.segment is not None:
                place = _upstream_lines(file, conflict.segment, side, translation, len(original))
            setattr(text, side, "".join(original[place.start - 1 : place.stop - 1]))
            for it in translation.firings:
                if place and it.line < place.stop and it.last_line >= place.start:
                    reason = rule.reason if (rule := self._rules.get(it.rule)) else ""
                    fired[
                        FiredRule(rule=it.rule, action=it.action, before=it.before, after=it.after, reason=reason)
                    ] = None
        return text, list(fired)


def _upstream_lines(file: OpenFile, segment: int, side: str, translation: Translation, length: int) -> range:
    """Those behind one side of a block, with any that a rule dropped or folded into its last line."""
    above, own, whole = (
        [line.strip() for line in lines.split(conflict_blocks.taking(part, side))]
        for part in (file.segments[:segment], file.segments[segment : segment + 1], file.segments)
    )
    translated = [line.strip() for line in lines.split(decode(translation.data))]
    matches = lines.matches(whole, translated)
    found = [matches[index] + 1 for index in range(len(above), len(above) + len(own)) if index in matches]
    if not found:
        return range(1, 1)
    after = translation.upstream_line(found[-1] + 1) if found[-1] < len(translated) else length + 1
    return range(translation.upstream_line(found[0]), max(after, translation.upstream_line(found[-1]) + 1))
