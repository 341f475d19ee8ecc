"""Exchanges the rule packs of a hand port for the runtime's, and keeps what the fork decided for itself."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Notice
from syncbot.fork.repository import RULES
from syncbot.formats import documents, editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.rules.fields import listed
from syncbot.rules.kinds.call import CallRule
from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.precedence import PrecedenceRule
from syncbot.rules.kinds.route import RouteRule
from syncbot.rules.packs import pack_files
from syncbot.rules.rule import Example, Rule
from syncbot.rules.rule_file import RuleFile
from syncbot.rules.ruleset import RuleSet, rule_files
from syncbot.system.encoding import encode
from syncbot.system.shipped import shipped
from syncbot.translate.mirror import Mirror, MirrorFile
from syncbot.translate.translator import Translator

# Rules apply in the order of their files' names: the first of these comes before local.yaml, and the second after it.
_KEPT = "hand-port.yaml"
_OVERRIDES = "with-runtime.yaml"
_HEADINGS = {
    _KEPT: b"# What the fork had decided in the rule packs of its hand port.\n",
    _OVERRIDES: b"# Where the fork's rules and the runtime's give way to each other.\n",
}


def pack_of(name: str) -> str | None:
    """For a file among a fork's rules, the shipped pack that it was copied from."""
    match = re.match(r"\d+-([\w-]+)/", name)
    return match[1] if match and shipped("rules", match[1]).is_dir() else None


def _place_in_pack(name: str) -> str:
    return name.partition("-")[2]


def _shipped_contents(names: Iterable[str]) -> Iterator[RuleFile]:
    """The shipped files of each pack that one of these files was copied from."""
    for pack in dict.fromkeys(filter(None, map(pack_of, names))):
        for name, data in rule_files(shipped("rules", pack)).items():
            yield documents.parse(data, name).convert(RuleFile)


class RuleChange:
    """`old` is the mirror under the fork's rules. `packs` is those of the runtime."""

    def __init__(self, old: Mirror, packs: Sequence[str]) -> None:
        self._old = old
        self._rules = rules = old.translator.rules
        if taken := sorted(_HEADINGS.keys() & rules.files.keys()):
            raise SyncbotError(f"the adoption would overwrite {RULES}/{taken[0]}", "Give that file another name.")
        shipped_files = pack_files(packs)
        copies = {_place_in_pack(name): name for name in rules.files if pack_of(name)}
        self._moved = {copies[place]: name for name in shipped_files if (place := _place_in_pack(name)) in copies}
        """The fork's copies of the pack files that the runtime uses too, with their new names."""
        self._packs = shipped_files | {new: rules.files[name] for name, new in self._moved.items()}
        self._own = {name: data for name, data in rules.files.items() if not pack_of(name)}
        runtime = RuleSet(shipped_files)
        self._binding = [it for it in runtime.rules if runtime.origins[it.id].file not in self._moved.values()]
        self._notices = [
            Notice(action="note", path=f"{RULES}/{new}", reason="It stays, although it differs from the shipped one.")
            for new in self._moved.values()
            if self._packs[new] != shipped_files[new]
        ]
        self._kept = list(self._rules_to_keep(runtime))
        self._still_off = self._switched_off_by_the_fork()
        self._disabled = self._in_the_way()
        self._lifted: list[Rule] = []

    def _file_of(self, rule: Rule) -> str:
        return self._rules.origins[rule.id].file.removeprefix(f"{RULES}/")

    def _note(self, rule: Rule, reason: str) -> None:
        self._notices.append(Notice(action="dropped", path=RULES, rule=rule.id, reason=reason))

    def _rules_to_keep(self, runtime: RuleSet) -> Iterator[Rule]:
        """Of the pack files that go: the rules about whole files, and those that the fork added."""
        as_shipped = {
            rule.id: replace(rule, scope=listed(rule.scope or content.scope))
            for content in _shipped_contents(self._rules.files)
            for rule in content.rules
        }
        for rule in self._rules.rules:
            name = self._file_of(rule)
            if name in self._own or name in self._moved:
                continue
            original, namesake = as_shipped.get(rule.id), runtime.get(rule.id)
            if original and rule.stage is not None and not rule.moves():
                if rule != original:
                    self._note(rule, "It goes with the hand port's pack, although it differs from the shipped one.")
            elif namesake is None:
                yield rule
            elif namesake.kind != rule.kind or rule.stage is not None or self._covered(rule) - self._covered(namesake):
                yield replace(rule, id=f"fork-{rule.id}")

    def _switched_off_by_the_fork(self) -> list[str]:
        """In the pack files that go. A pack switches a rule off to bring its own, so that rule must now return."""
        going = {name: data for name, data in self._rules.files.items() if name not in self._own | self._moved}
        replaced = {each for content in _shipped_contents(going) for each in content.disable}
        contents = (documents.parse(data, name).convert(RuleFile) for name, data in going.items())
        return [each for content in contents for each in content.disable if each not in replaced]

    def _covered(self, rule: Rule) -> set[str]:
        return {file.path for file in self._old.files.values() if rule.covers(file.upstream_path, file.path)}

    def _in_the_way(self) -> list[str]:
        """The fork's own rules come last, so they would win over those that bind upstream to the runtime."""
        own = [*self._kept, *(rule for rule in self._rules.rules if self._file_of(rule) in self._own)]
        own = [rule for rule in own if rule.stage is not None and not rule.changes_only_wording]
        if not own:
            return []
        claimed = {subject for rule in self._binding for subject in _subjects(rule)}
        translator = Translator(self._assembled(self._kept, [], []))
        examples = (example for rule in self._binding if _subjects(rule) for example in rule.examples)
        fired = {it.rule for each in examples for it in translator.translate(each.file, encode(each.before)).firings}
        rivals = [rule for rule in own if rule.id in fired or claimed & _subjects(rule)]
        for rule in rivals:
            self._note(rule, "It is switched off, since it would undo what binds upstream to the runtime.")
        return [rule.id for rule in rivals]

    def finish(self, followed_again: Collection[MirrorFile], spent: Collection[str]) -> None:
        """Lift the rules that kept these files out. `spent` is the `watch` rules whose files have returned."""
        paths = {file.path for file in followed_again}
        for rule in list(self._kept):
            is_empty = rule.id in {file.rule for file in followed_again} and self._covered(rule) <= paths
            if is_empty or rule.id in spent:
                self._kept.remove(rule)
                self._note(rule, "Its files follow upstream again.")
        place = Translator(self.rules()).place
        if files := sorted(file for file in followed_again if place(file.upstream_path).treatment != "carried"):
            rule = PrecedenceRule(
                id="needed-on-the-runtime",
                reason="The fork follows these files again, since it is on the runtime.",
                scope=["/" + re.sub(r"[][*?\\]", r"\\\g<0>", file.upstream_path) for file in files],
                take="merge",
                examples=[Example(before=files[0].upstream_path, after=files[0].path)],
            )
            self._lifted = [rule]
        self._settle_overlaps()

    def _settle_overlaps(self) -> None:
        """Where a kept rule and one of the runtime's name the same files, `rules check` would fail on either."""
        translator = Translator(self.rules())
        for index, rule in enumerate(self._kept):
            holding = [it for it in rule.examples if rule.run_example(it, translator)[0] == (it.after or it.before)]
            self._kept[index] = replace(rule, examples=holding) if rule.stage is None and holding else rule
        deciding = {translator.place(file.upstream_path).rule for file in self._old.files.values()}
        for rule in (
            it for it in self._binding if it.treatment() and it.id not in deciding and translator.rules.get(it.id)
        ):
            if not any(rule.run_example(example, translator)[1] for example in rule.examples):
                self._disabled.append(rule.id)
                self._note(rule, "It is switched off, since a rule of the fork decides on its files.")

    def rules(self) -> RuleSet:
        return self._assembled(self._kept, self._lifted, self._disabled)

    def notices(self) -> list[Notice]:
        return self._notices

    def _assembled(self, kept: list[Rule], lifted: list[Rule], disabled: list[str]) -> RuleSet:
        files = self._packs | self._own
        contents = {name: documents.parse(data, name).convert(RuleFile) for name, data in files.items()}
        known = {rule.id for rule in kept} | {rule.id for content in contents.values() for rule in content.rules}
        for name in (name for name, content in contents.items() if not known.issuperset(content.disable)):
            files[name] = editing.edited(files[name], name, RuleFile, partial(_disable_only, known))
        new = {
            _KEPT: RuleFile(version=FORMAT_VERSION, rules=kept, disable=[it for it in self._still_off if it in known]),
            _OVERRIDES: RuleFile(version=FORMAT_VERSION, rules=lifted, disable=disabled),
        }
        files |= {name: _HEADINGS[name] + editing.dump(it) for name, it in new.items() if it.rules or it.disable}
        return RuleSet(files, RULES)

    def client_rules(self) -> RuleSet:
        """Those that only hand a request to the runtime's client, which passes on what it does not answer."""
        rules: list[Rule] = [*CallRule.among(self._binding)]
        return RuleSet({_KEPT: editing.dump(RuleFile(version=FORMAT_VERSION, rules=rules))})


def _disable_only(known: Collection[str], content: Mapping[str, Any]) -> None:
    for rule_id in [each for each in content["disable"] if each not in known]:
        content["disable"].remove(rule_id)


def _subjects(rule: Rule) -> set[tuple[str, str]]:
    """The routes, modules or callees that a rule decides on."""
    names: Iterable[str] = ()
    if isinstance(rule, RouteRule | ModuleRule):
        names = listed(rule.source)
    elif isinstance(rule, CallRule):
        names = [rule.callee]
    return {(rule.kind, name) for name in names}
