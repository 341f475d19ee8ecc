"""What new rules change in the mirror, and by which rule."""

from collections.abc import Collection, Iterator

from syncbot.adoption.update.report import MirrorChange, MirrorHunk
from syncbot.rewrite.record import Firing, Translation
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.translate.mirror import Mirror, MirrorFile


def mirror_changes(old: Mirror, rules: RuleSet, updated: Collection[str]) -> Iterator[MirrorChange]:
    """`updated` is the ids of the rules that differ."""
    new = Mirror(old.upstream, old.commit, rules, old.tree)
    old_files = {file.upstream_path: file for file in old.files.values()}
    before, after = old.translations(), new.translations()
    for path, file in sorted(new.files.items()):
        earlier = old_files[file.upstream_path]
        hunks = (
            list(_hunks(before[earlier.path], after[path], updated)) if path in after and earlier.path in before else []
        )
        causes = [rule for hunk in hunks for rule in hunk.rules]
        placement = None
        if (earlier.is_in_fork or file.is_in_fork) and (earlier.path, earlier.treatment) != (path, file.treatment):
            placement = f"{_place(earlier)} -> {_place(file)}"
            causes += _placing(old, earlier, updated) + _placing(new, file, updated)
        if hunks or placement:
            yield MirrorChange(path, file.upstream_path, list(dict.fromkeys(causes)), placement, hunks)


def _place(file: MirrorFile) -> str:
    return file.path if file.treatment == "carried" else file.treatment


def _placing(mirror: Mirror, file: MirrorFile, updated: Collection[str]) -> list[str]:
    rules = (rule for rule in mirror.translator.rules.rules if rule.id in updated)
    return [rule.id for rule in rules if rule.id == file.rule or rule.acts_on_path(file.upstream_path, file.path)]


def _hunks(old: Translation, new: Translation, updated: Collection[str]) -> Iterator[MirrorHunk]:
    if old.data == new.data:
        return
    before, after = (lines.split(decode(each.data)) for each in (old, new))
    differing = sorted(set(old.firings) ^ set(new.firings), key=lambda it: (it.line, it.rule))
    for start, end, new_start, new_end in lines.hunks(before, after):
        upstream = [old.upstream_line(each + 1) for each in range(start, end)]
        upstream += [new.upstream_line(each + 1) for each in range(new_start, new_end)]
        # An import that a rule adds is far from the call that made the rule fire.
        near = [it for it in differing if it.line <= max(upstream) and it.last_line >= min(upstream)] or differing
        texts = ([line.rstrip("\r\n") for line in each] for each in (before[start:end], after[new_start:new_end]))
        yield MirrorHunk(new_start + 1, next(texts), next(texts), _causes(near, updated))


def _causes(firings: Collection[Firing], updated: Collection[str]) -> list[str]:
    """A rule that is as it was may act differently because another now leaves it other text."""
    ids = list(dict.fromkeys(each.rule for each in firings))
    return [each for each in ids if each in updated] or ids
