"""Finds the rules that rename one of upstream's own options into one that the engine puts on the command line."""

from collections.abc import Iterator

from syncbot.audit.engine.context import EngineContext
from syncbot.audit.engine.own_flags import defined_flags, embedded_definitions, embedded_flags
from syncbot.audit.python.project import is_test
from syncbot.rulecheck.targets import WrongTarget
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import Mirror


def option_clashes(engine: EngineContext, mirror: Mirror) -> Iterator[tuple[WrongTarget, bool]]:
    """Each clash, and whether it is certain: upstream or the fork hands that file's parser to the engine."""
    tables = {name: embedded_flags(engine, name) for name, _, _ in engine.programs()}
    families = FlagFamilyRule.among(mirror.translator.rules.rules)
    for path, translation in mirror.translations().items():
        renames = [
            (firing, program)
            for firing in translation.firings
            for program, table in tables.items()
            if firing.after in table.settings and firing.after != firing.before
        ]
        file = SourceFile(path, translation.data)
        if not renames or file.language != "python" or is_test(path):
            continue
        defined, ours = defined_flags(file), engine.context.fork.get(path)
        for firing, program in renames:
            config = engine.config.programs[program]
            shared = {flag for option in embedded_definitions(file, *config.commands) for flag in option.flags}
            # Under the engine's own prefix, upstream may define one of its flags to read it early, on a spare parser.
            is_moved = all(firing.after != firing.before.replace(each.source, each.to, 1) for each in families)
            if firing.after in shared or (is_moved and firing.after in defined):
                message = (
                    f"renames `{firing.before}`, which upstream defines in {mirror.files[path].upstream_path}, to "
                    f"`{firing.after}`, which {engine.title(program)} defines too; give it another name"
                )
                is_certain = firing.after in shared or (
                    ours is not None and any(embedded_definitions(ours, *config.commands))
                )
                yield WrongTarget(firing.rule, message), is_certain
