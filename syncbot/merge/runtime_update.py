"""Brings the runtime that this syncbot ships into a merge, three-way, so that the fork's edits to it are kept."""

from collections.abc import Iterator

from syncbot.fork.merge_report import Notice
from syncbot.fork.pack_record import PACK_RECORD, parse_pack_record
from syncbot.fork.repository import RULES
from syncbot.formats.entries import split_entries
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import FILE
from syncbot.merge.runtime_bundle import BUNDLE, FOLDER, Bundle, parse_bundle, shipped_bundle
from syncbot.merge.sides import Sides
from syncbot.rules.packs import current_edition
from syncbot.rules.profiles import runtime_profile_with
from syncbot.translate.mirror import Mirror


def add_runtime_update(store: BlobStore, sides: Sides, upstream: Mirror) -> list[Notice]:
    """Changes `sides`. A fork that was not started from the runtime is left alone."""
    if BUNDLE not in sides.ours:
        return []
    old = parse_bundle(store.read(sides.ours[BUNDLE]))
    old.require_room_beside(upstream)
    profile = runtime_profile_with(old.packs)
    new = shipped_bundle(profile.packs if profile else old.packs)
    if notice := _reason_to_wait(store, sides, old, new):
        return [notice]
    new.require_room_beside(upstream)
    for path in old.files.keys() | new.files.keys():
        if old.files.get(path) == new.files.get(path):
            if path in sides.ours:
                sides.base[path] = sides.theirs[path] = sides.ours[path]
            continue
        sides.by_runtime.add(path)
        for side, bundle in ((sides.base, old), (sides.theirs, new)):
            if path in bundle.files:
                side[path] = store.add(FILE, bundle.files[path].encode())
    if sides.by_runtime:
        sides.by_runtime.add(BUNDLE)
        sides.base[BUNDLE], sides.theirs[BUNDLE] = sides.ours[BUNDLE], store.add(FILE, new.to_json())
    return list(_notices(sides.by_runtime, new))


def _reason_to_wait(store: BlobStore, sides: Sides, old: Bundle, new: Bundle) -> Notice | None:
    if old.is_newer_than(new):
        reason = f"The fork has runtime {old.release}, and this syncbot ships only {new.release}, so it stays."
        return Notice(action="note", path=FOLDER, reason=reason)
    record = sides.ours.get(PACK_RECORD)
    if record and parse_pack_record(store.read(record)).is_later_than(current_edition()):
        reason = "The fork has newer rules than this syncbot ships, so they stay, and so does the runtime."
        return Notice(action="note", path=FOLDER, reason=reason)
    # Merged line by line, a rule that the fork has deleted would come back in another file.
    changed = [path for path in old.files if path.startswith(f"{RULES}/") and old.files[path] != new.files.get(path)]
    for path in changed:
        is_edited = path not in sides.ours or store.read(sides.ours[path]) != old.files[path].encode()
        if is_edited and _loses_rules(path, old, new):
            reason = "You have edited it, and rules leave it in the new runtime. That waits for `syncbot rules update`."
            return Notice(action="review", path=path, reason=reason)
    return None


def _loses_rules(path: str, old: Bundle, new: Bundle) -> bool:
    files = (split_entries(each.files.get(path, "").encode(), path, "rules") for each in (old, new))
    before, after = ({entry.data["id"] for entry in file.entries} for file in files)
    return not before <= after


def _notices(changed: set[str], new: Bundle) -> Iterator[Notice]:
    if f"{FOLDER}/pyproject.toml" in changed:
        reason = f"The runtime is now {new.release}, and its requirements may have changed. Install it again."
        yield Notice(action="note", path=f"{FOLDER}/pyproject.toml", reason=reason)
    if any(path.startswith(f"{RULES}/") for path in changed):
        reason = "The runtime brings new rules. Once this merge is finished, run `syncbot merge` again to apply them."
        yield Notice(action="review", path=RULES, reason=reason)
