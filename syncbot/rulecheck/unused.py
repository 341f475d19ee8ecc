"""Finds the rules that do nothing."""

from syncbot.translate.mirror import Mirror


def unused_rules(mirror: Mirror) -> list[str]:
    """The ids of the rules that act on no path and no text of a mirror."""
    used = {firing.rule for translation in mirror.translations().values() for firing in translation.firings}
    files = mirror.files.values()
    return [
        rule.id
        for rule in mirror.translator.rules.rules
        if rule.id not in used and not any(rule.acts_on_path(file.upstream_path, file.path) for file in files)
    ]
