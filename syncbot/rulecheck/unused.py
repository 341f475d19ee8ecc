"""Finds the rules that do nothing."""

from syncbot.rules.model import SCOPE_ONLY_KINDS, NameRule, PathRule, Rule
from syncbot.translate.mirror import Mirror
from syncbot.translate.names import Names
from syncbot.translate.paths import covers


def unused_rules(mirror: Mirror) -> list[str]:
    """The ids of the rules that act on no path and no text of a mirror."""
    used = {firing.rule for translation in mirror.translations().values() for firing in translation.firings}
    rules = mirror.translator.rules.rules
    return [rule.id for rule in rules if rule.id not in used and not _acts_on_a_path(rule, mirror)]


def _acts_on_a_path(rule: Rule, mirror: Mirror) -> bool:
    files = mirror.files.values()
    if isinstance(rule, PathRule):
        return any(f"{file.upstream_path}/".startswith(f"{rule.source.rstrip('/')}/") for file in files)
    if isinstance(rule, NameRule):
        pattern = Names([rule]).pattern
        return any(pattern.search(file.upstream_path) for file in files)
    return isinstance(rule, SCOPE_ONLY_KINDS) and any(covers(rule, file.upstream_path, file.path) for file in files)
