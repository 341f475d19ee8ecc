"""Names upstream's changes that a rule kept out at earlier syncs, once that rule is removed or narrowed.

They lie before the cutoff, so no merge brings them. The fork may have ported them by hand in words of its own, which
is why they are listed and not merged a second time.
"""

from collections.abc import Iterator
from typing import NamedTuple

from syncbot.fork.merge_report import FileResult, MergeReport, Notice
from syncbot.fork.repository import RULES, Fork
from syncbot.git.diffs import FileDiff
from syncbot.git.history import Commit
from syncbot.git.runner import TreeEntry
from syncbot.ledgers.history import History
from syncbot.merge.sides import TreeEntries
from syncbot.rules.kinds.own import OwnRule, Section, find_section
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.translate.mirror import Mirror
from syncbot.translate.translator import Translator

_NO_RULE_HOLDS = ("carried", "theirs", "unsafe")
_MERGED_AGAIN = "A rule kept it out until now. It is merged and audited from here on, and differs from upstream's."
_UNREADABLE = "Upstream no longer has this earlier range, so what a lifted rule kept out of it cannot be listed."


class KeptOut(NamedTuple):
    rule: str
    section: Section | None
    """None for the whole file."""


def _kept_out(translator: Translator, upstream_path: str) -> list[KeptOut]:
    path, treatment, rule_id = translator.place(upstream_path)
    if rule_id and treatment not in _NO_RULE_HOLDS:
        return [KeptOut(rule_id, None)]
    rules = [rule for rule in translator.rules.of(OwnRule) if rule.sections and rule.covers(upstream_path, path)]
    return [KeptOut(rule.id, section) for rule in rules for section in rule.sections if treatment == "carried"]


class LiftedRules:
    """`earlier` is the rules of the last sync, and `new` the mirror that is being merged."""

    def __init__(self, fork: Fork, earlier: RuleSet, new: Mirror) -> None:
        self._fork = fork
        self._new = new
        self._last = Translator(earlier)
        self._translators = {fork.ledgers.read(History).syncs[-1].rules: self._last}

    def add_to(self, report: MergeReport, after: TreeEntries) -> None:
        """Each file also goes into `files`, so that a merge with nothing else to do does not count as up to date."""
        missed: dict[str, list[tuple[str, Commit]]] = {}
        for sync in self._fork.ledgers.read(History).syncs:
            if sync.previous is None or sync.picked or sync.previous == sync.cutoff:
                continue
            if not all(map(self._new.upstream.resolve, (sync.previous, sync.cutoff))):
                if any(self._is_lifted(file.upstream_path) for file in self._new.files.values()):
                    detail = f"{sync.previous[:9]}..{sync.cutoff[:9]}"
                    report.notices.append(Notice(action="review", path=RULES, reason=_UNREADABLE, detail=detail))
                continue
            for commit in self._fork.upstream.commits(sync.previous, sync.cutoff):
                for diff in commit.files:
                    for rule in self._holders(diff, sync.rules):
                        missed.setdefault(diff.path, []).append((rule, commit))
        for upstream_path, changes in sorted(missed.items()):
            path = self._new.translator.place(upstream_path).path
            if not self._equals_upstream(path, after.get(path)):
                _list(report, path, upstream_path, changes)
        for path, file in sorted(self._new.files.items()):
            is_lifted = file.upstream_path not in missed and self._is_lifted(file.upstream_path)
            if is_lifted and not self._equals_upstream(path, after.get(path)):
                rules = list(dict.fromkeys(each.rule for each in _kept_out(self._last, file.upstream_path)))
                report.notices.append(Notice(action="note", path=path, reason=_MERGED_AGAIN, detail=", ".join(rules)))
                _add_file(report, FileResult(path=path, status="unchanged", causes=["rules"], rules=rules))

    def _is_lifted(self, upstream_path: str) -> bool:
        was = _kept_out(self._last, upstream_path)
        if not was or self._new.translator.place(upstream_path).treatment != "carried":
            return False
        return any(each.section not in self._owned_today(upstream_path) for each in was)

    def _owned_today(self, upstream_path: str) -> list[Section | None]:
        return [each.section for each in _kept_out(self._new.translator, upstream_path)]

    def _holders(self, diff: FileDiff, rules_tree: str | None) -> Iterator[str]:
        """The rules that kept this change out of a sync, and no longer would."""
        if not self._is_lifted(diff.path):
            return
        translator = self._translator(rules_tree)
        for rule, section in _kept_out(translator, diff.path):
            if section is None or (
                section not in self._owned_today(diff.path) and self._changes(translator, diff, section)
            ):
                yield rule

    def _translator(self, tree: str | None) -> Translator:
        """Rules that this clone lacks are taken to be those of the last sync."""
        if tree and tree not in self._translators and self._fork.git.resolve(tree, "tree"):
            self._translators[tree] = Translator(RuleSet.from_tree(self._fork.git, tree, f"{RULES} at a past sync"))
        return self._translators.get(tree, self._last)

    def _changes(self, translator: Translator, diff: FileDiff, section: Section) -> bool:
        oids = [entry.oid for entry in (diff.old, diff.new) if entry]
        blobs = self._new.upstream.blobs(oids)
        texts = [decode(translator.translate(diff.path, blobs[oid]).data) for oid in oids if oid in blobs]
        parts = {text[slice(*span)] if (span := find_section(text, section)) else None for text in texts}
        return len(parts) > 1 or len(texts) < len(oids)

    def _equals_upstream(self, path: str, entry: TreeEntry | None) -> bool:
        file = self._new.files.get(path)
        if file is None or entry is None:
            return file is None and entry is None
        data = self._new.read([path]).get(path)
        return entry == (file.source if data is None else (file.source.mode, self._fork.git.blob_id(data)))


def _list(report: MergeReport, path: str, upstream_path: str, changes: list[tuple[str, Commit]]) -> None:
    rules = list(dict.fromkeys(rule for rule, _ in changes))
    labels = list(dict.fromkeys(commit.label for _, commit in changes))
    reason = (
        f"Port by hand {', '.join(labels)}: the lifted rule {', '.join(rules)} kept that out, and no merge brings it."
    )
    report.notices.append(Notice(action="review", path=path, reason=reason))
    held = "a rule that is now lifted kept earlier changes out"
    file = FileResult(path=path, status="held", causes=["rules"], rules=rules, held=held)
    file.upstream_path, file.upstream_commits = upstream_path, labels
    _add_file(report, file)


def _add_file(report: MergeReport, file: FileResult) -> None:
    if all(each.path != file.path for each in report.files):
        report.files = sorted([*report.files, file], key=lambda each: each.path)
