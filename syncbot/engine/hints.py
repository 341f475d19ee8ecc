"""Turns the rules into advice, so that the audit suggests what a merge would have written."""

from syncbot.engine.advice import Advice, Hints
from syncbot.engine.flags import field_of
from syncbot.rules.model import EnvRule, FlagRule, ModuleRule, NameRule, RouteRule, listed
from syncbot.rules.ruleset import EVERYWHERE, RuleSet
from syncbot.translate.names import Names


def hints_from(rules: RuleSet) -> Hints:
    hints = Hints(upstream_names=[rule.source for rule in rules.of(NameRule) if rule.match != "word"])
    swapped = Names(rules.of(NameRule)).in_identifier
    for flag in rules.of(FlagRule):
        _add_flag(hints, flag)
    for variable in rules.of(EnvRule):
        for name in listed(variable.source):
            hints.variables[swapped(name)] = _advice(variable)
    for module in rules.of(ModuleRule):
        hints.modules[swapped(module.source)] = _advice(module)
    for route in rules.of(RouteRule):
        for path in listed(route.source):
            _keep(hints.routes, path, _advice(route), route)
        for source, target in route.payload.items():
            key = target if isinstance(target, str) else target.to
            if "." in source:
                hints.fields.setdefault(source.rpartition(".")[2], Advice(key.rpartition(".")[2]))
            elif source != key:
                hints.request_keys[source] = Advice(key)
    return hints


def _keep(known: dict[str, Advice], name: str, advice: Advice, rule: FlagRule | RouteRule) -> None:
    """A later rule wins, unless it is an exception for some paths or places."""
    is_an_exception = tuple(listed(rule.scope)) != EVERYWHERE or (isinstance(rule, FlagRule) and rule.places)
    if name not in known or not is_an_exception:
        known[name] = advice


def _advice(rule: EnvRule | ModuleRule | RouteRule) -> Advice:
    return Advice(rule.to, _remark(rule.reason) if rule.review or not rule.to else "")


def _remark(reason: str) -> str:
    """The first sentence, as a clause. The rule itself has the rest."""
    sentence = " ".join(reason.split()).partition(". ")[0].removesuffix(".")
    return sentence[0].lower() + sentence[1:] if sentence.partition(" ")[0].istitle() else sentence


def _add_flag(hints: Hints, rule: FlagRule) -> None:
    hints.values.update({source: Advice(target) for source, target in rule.values.items()})
    for name in rule.names:
        if name.startswith("--"):
            continue
        target = _target(rule, name)
        remark = _remark(rule.reason) if rule.restructures or rule.review or rule.values else ""
        if rule.places != ["key"]:
            _keep(hints.flags, f"--{name}", Advice(target and f"--{target.removeprefix('--')}", remark), rule)
        if not rule.places or "key" in rule.places:
            target = rule.attributes.get(name, target)
            _keep(hints.fields, field_of(name), Advice(target and field_of(target), remark), rule)


def _target(rule: FlagRule, name: str) -> str | None:
    """Of the flags that several are folded into, the first is named; the rule's reason tells the rest."""
    if rule.cases:
        return next((flag.split()[0] for case in rule.cases for flag in case.emit), None)
    return None if rule.drop or rule.only_asks else rule.to or name
