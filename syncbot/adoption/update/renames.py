"""Gives the sides of an update the same names for the same rules and files, before they are merged."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from syncbot.adoption.update.rule_folder import FiledRule, RuleFolder
from syncbot.adoption.update.subjects import RuleSubjects
from syncbot.fork.pack_record import pack_name


def renamed_rules(bases: Sequence[RuleFolder], ours: RuleFolder, theirs: RuleFolder) -> dict[str, str]:
    """A shipped rule that is gone has become the new one of its kind and subjects, if nothing else fits either."""
    earlier = {rule_id: rule for base in bases for rule_id, rule in base.rules.items()}
    subjects = RuleSubjects(theirs.rules.values())
    gone = {rule_id: rule for rule_id, rule in earlier.items() if rule_id not in theirs.rules}
    new = {rule_id: rule for rule_id, rule in theirs.rules.items() if rule_id not in earlier}

    def sign(rule: FiledRule) -> Hashable:
        return rule.entry.data["kind"], frozenset(subjects.of(rule))

    old_ids, new_ids = _unique(gone, lambda it: sign(gone[it])), _unique(new, lambda it: sign(new[it]))
    return {old: new_ids[each] for each, old in old_ids.items() if each in new_ids and new_ids[each] not in ours.rules}


def _unique(names: Iterable[str], sign: Callable[[str], Hashable]) -> dict[Hashable, str]:
    groups: dict[Hashable, list[str]] = {}
    for name in names:
        groups.setdefault(sign(name), []).append(name)
    return {each: group[0] for each, group in groups.items() if len(group) == 1}


def renamed_files(old: RuleFolder, new: RuleFolder) -> dict[str, str]:
    """A file that is gone has become the one new file that has all that is left of its rules."""
    targets = {}
    for name in (name for name in old.files if name not in new.files):
        ids = (entry.data["id"] for entry in old.files[name].entries)
        homes = {new.rules[rule_id].file for rule_id in ids if rule_id in new.rules}
        if len(homes) == 1 and homes.isdisjoint(old.files):
            (targets[name],) = homes
    return {name: targets[name] for name in _unique(targets, targets.__getitem__).values()}


def renamed_folders(old: RuleFolder, new: RuleFolder) -> dict[str, str]:
    """The folders of packs that have another number, or whose renamed files all went to one new folder."""
    before, after = _folders(old), _folders(new)
    by_pack = _unique(after - before, pack_name)
    moves = {(folder_of(name), folder_of(to)) for name, to in renamed_files(old, new).items()}
    result = {}
    for folder in before - after:
        targets = [to for source, to in moves if source == folder and to in after - before]
        if pack_name(folder) and pack_name(folder) in by_pack:
            result[folder] = by_pack[pack_name(folder)]
        elif len(targets) == 1:
            result[folder] = targets[0]
    return result


def folder_of(name: str) -> str:
    """The top one; empty for a file beside the packs."""
    return name.partition("/")[0] if "/" in name else ""


def _folders(rules: RuleFolder) -> set[str]:
    return set(map(folder_of, rules.files)) - {""}


def new_names(rules: RuleFolder, moves: dict[str, str]) -> dict[str, str]:
    """For the files that these moves of files or folders concern. None takes the name of another."""
    names = {name: moves[name] for name in rules.files if name in moves}
    inside = (name for name in rules.files if folder_of(name) in moves)
    names |= {name: moves[folder_of(name)] + name.removeprefix(folder_of(name)) for name in inside}
    return {old: new for old, new in names.items() if new not in rules.files}
