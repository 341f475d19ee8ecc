"""Merges the shipped packs into the fork's folder of rules, from text to text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.clashes import RuleClashes
from syncbot.adoption.update.filing import Filing
from syncbot.adoption.update.renames import new_names, renamed_files, renamed_folders, renamed_rules
from syncbot.adoption.update.report import KeptRule, UpdatedRule
from syncbot.adoption.update.rule_folder import RuleFolder
from syncbot.adoption.update.rule_merge import MergedRules
from syncbot.errors import SyncbotError
from syncbot.fork.repository import RULES
from syncbot.formats import documents, editing
from syncbot.formats.entries import EntryFile
from syncbot.formats.three_way import assign
from syncbot.formats.yaml_writing import inline

FileContents = Mapping[str, bytes]
"""By their paths from the fork's top folder."""


class MergedRuleFiles(NamedTuple):
    files: dict[str, bytes]
    changes: list[UpdatedRule]
    kept: list[KeptRule]
    ids: dict[str, str]
    """The new id of each of the fork's rules that gets one."""


def merge_rule_files(
    bases: Sequence[FileContents], ours: FileContents, theirs: FileContents, sides: TakenSides
) -> MergedRuleFiles:
    before, shipped, earlier = RuleFolder.read(ours), RuleFolder.read(theirs), list(map(RuleFolder.read, bases))
    ids = renamed_rules(earlier, before, shipped)
    earlier, mine = [base.with_ids(ids) for base in earlier], before.with_ids(ids)
    origins = {name: name for name in mine.files}
    # A folder or file that either side renamed gets that name on all sides. If both did, the fork's counts.
    for find in (renamed_folders, renamed_files):
        moves = find(earlier[-1], shipped)
        origins = {new_names(mine, moves).get(name, name): origin for name, origin in origins.items()}
        *earlier, mine = (each.with_files_named(new_names(each, moves)) for each in (*earlier, mine))
        moves = find(earlier[-1], mine)
        *earlier, shipped = (each.with_files_named(new_names(each, moves)) for each in (*earlier, shipped))
    merged = MergedRules(earlier, mine, shipped, sides)
    filing = Filing(merged)
    RuleClashes(merged, filing.order, sides).settle()
    after, ids = filing.folder(), ids | merged.own_ids
    files = {}
    for name, file in after.files.items():
        original = ours.get(f"{RULES}/{origins.get(name)}", b"")
        is_untouched = name in origins and _same_text(file, before.files[origins[name]])
        files[f"{RULES}/{name}"] = original if is_untouched else editing.saved_like(_written(name, file), original)
    return MergedRuleFiles(files, list(_changes(before, after, ids)), merged.kept, ids)


def _same_text(file: EntryFile, other: EntryFile) -> bool:
    return file.settings == other.settings and file.text() == other.text()


def _written(name: str, file: EntryFile) -> str:
    """It is read again, since anchors could make text that was moved mean something else."""
    path = f"{RULES}/{name}"
    written, key = documents.parse(file.text().encode(), path).data, file.head.rfind("\nrules:") + 1
    added = "".join(f"{each}: {inline(value)}\n" for each, value in file.settings.items() if each not in written)
    text = file._replace(head=file.head[:key] + added * bool(key) + file.head[key:]).text().encode()
    rules = [entry.data for entry in file.entries]
    found = documents.parse(text, path).data
    if found.get("rules", []) != rules:
        raise SyncbotError("the updated rules would not read as they should", "Write its anchors out.", file=path)
    wanted = file.settings | ({"rules": rules} if rules else {})
    if found != wanted:
        text = editing.edited(text, path, editing.AnyFile, lambda content: assign(content, wanted))
    return text.decode()


def _changes(before: RuleFolder, after: RuleFolder, ids: Mapping[str, str]) -> Iterator[UpdatedRule]:
    old_ids = {ids.get(rule_id, rule_id): rule_id for rule_id in before.rules}
    for rule_id, rule in after.rules.items():
        file, is_off = f"{RULES}/{rule.file}", rule_id in after.disabled
        old_id = old_ids.get(rule_id)
        if old_id is None:
            yield UpdatedRule(rule_id, "added", file, "switched off" if is_off else "")
            continue
        old, new = before.rules[old_id].meaning, rule.meaning
        if old_id != rule_id:
            yield UpdatedRule(rule_id, "renamed", file, f"was {old_id}")
        if keys := [key for key in old | new if key != "id" and old.get(key) != new.get(key)]:
            yield UpdatedRule(rule_id, "changed", file, ", ".join(keys))
        if before.rules[old_id].file != rule.file:
            yield UpdatedRule(rule_id, "moved", file, f"from {before.rules[old_id].file}")
        if (old_id in before.disabled) != is_off:
            yield UpdatedRule(rule_id, "switched-off" if is_off else "switched-on", file)
    for rule_id in (old_id for new_id, old_id in old_ids.items() if new_id not in after.rules):
        yield UpdatedRule(rule_id, "removed", f"{RULES}/{before.rules[rule_id].file}")
