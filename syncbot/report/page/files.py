"""Every path of the fork and the mirror, with its three versions."""

from collections.abc import Collection, Iterable

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.parity.classes import PathClass
from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState
from syncbot.git.runner import without_credentials
from syncbot.ledgers.divergences import Divergences
from syncbot.report.page.texts import TextStore, is_text, lines_of
from syncbot.system.encoding import decode, encode
from syncbot.text.lines import hunks
from syncbot.text.source import SourceFile

_LARGEST_UNCHANGED = 200_000


class PageFile(msgspec.Struct, kw_only=True):
    path: str
    status: str
    """Its class in the audit, or `settings` for one of syncbot's own files."""
    reason: str | None = None
    signed_off_by: str | None = None
    upstream_path: str | None = None
    held_by: str | None = None
    """The rule that keeps it out of merges."""
    rules: list[str] = []
    """Those that changed its text."""
    shelf: int
    upstream: int | None = None
    mirror: int | None = None
    fork: int | None = None
    added: int = 0
    removed: int = 0
    remark: str | None = None
    """What the lines cannot show."""


def page_files(
    state: ForkState, context: Context, paths: Iterable[PathClass], with_findings: Collection[str], store: TextStore
) -> list[PageFile]:
    signers = {each.path: each.signed_off_by for each in state.ledgers.read(Divergences).divergences}
    files = [_compared(context, each, each.path in with_findings, store) for each in paths]
    for file in files:
        file.signed_off_by = signers.get(file.path) if file.reason and not file.held_by else None
    for path in sorted(path for path in with_findings if path.startswith(f"{HOME}/")):
        place = state.fork.root / path
        if place.is_file() and place.resolve().is_relative_to(state.fork.root.resolve()):
            shelf = store.shelf(path)
            version = shelf.add(SourceFile(path, encode(without_credentials(decode(place.read_bytes())))))
            files.append(PageFile(path=path, status="settings", shelf=shelf.number, fork=version))
    return files


def changed_lines(old: SourceFile | None, new: SourceFile | None) -> tuple[int, int]:
    """How many were added, and how many removed."""
    if old and new and old.data == new.data:
        return 0, 0
    changes = hunks(*(lines_of(file) if file and is_text(file) else [] for file in (old, new)))
    return sum(each.new_end - each.new_start for each in changes), sum(each.end - each.start for each in changes)


def unseen_difference(old: SourceFile | None, new: SourceFile | None) -> str | None:
    """What a comparison of their lines leaves out."""
    if not all(is_text(file) for file in (old, new) if file):
        verdict = "" if not (old and new) else " Its bytes are the same." if old.data == new.data else " It differs."
        return f"It is binary, too large or kept in LFS, so it has no lines to show.{verdict}"
    if old and new and old.is_link != new.is_link:
        return "It is a link on one side only."
    if old and new and old.is_executable != new.is_executable:
        return "It is executable on one side only."
    if old and new and old.data != new.data and lines_of(old) == lines_of(new):
        return "Only the line ends or the encoding differ."
    return "It is a link or a submodule. Its target is shown." if any(it and it.is_link for it in (old, new)) else None


def _compared(context: Context, entry: PathClass, has_findings: bool, store: TextStore) -> PageFile:
    path, lineage, shelf = entry.path, context.lineage, store.shelf(entry.path)
    file = PageFile(path=path, status=entry.status, reason=entry.reason, shelf=shelf.number)
    ours, theirs, original = context.fork.get(path), context.mirror.get(path), None
    if source := lineage.files.get(path):
        file.upstream_path, file.held_by = source.upstream_path, source.rule
        original = lineage.originals.get(source.upstream_path)
    if entry.status == "excluded":
        theirs = None
    file.remark = unseen_difference(theirs or (None if ours else original), ours)
    if theirs:
        file.added, file.removed = changed_lines(theirs, ours)
    translation = lineage.translations.get(path)
    file.rules = sorted({each.rule for each in translation.firings}) if translation else []
    is_large = any(each and len(each.data) > _LARGEST_UNCHANGED for each in (original, theirs, ours))
    if is_large and not has_findings and entry.status in ("identical", "fork-only", "excluded"):
        file.remark = file.remark or "It is large and there is nothing to review in it, so its text is left out."
        return file
    file.upstream, file.mirror, file.fork = shelf.add(original), shelf.add(theirs), shelf.add(ours)
    shelf.compare(file.upstream, file.mirror)
    shelf.compare(file.mirror, file.fork)
    shelf.note_rules(file.upstream, file.mirror, translation)
    return file
