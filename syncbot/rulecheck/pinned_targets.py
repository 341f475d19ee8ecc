"""Checks a fork's rules against the same surface as its files, for `rules check`."""

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.engine.context import engine_of, pinned
from syncbot.audit.engine.own_flags import fork_flags
from syncbot.engine.library import read_union, recorded_releases
from syncbot.engine.setup import EngineSetup
from syncbot.rulecheck.clashes import option_clashes
from syncbot.rulecheck.targets import WrongTarget, configured_flags, wrong_targets
from syncbot.rules.ruleset import RuleSet
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror


class TargetReport(msgspec.Struct, frozen=True):
    engine: str | None = None
    """The release that the rules were checked against."""
    mismatch: str | None = None
    """Why that is not the pinned one."""
    errors: list[WrongTarget] = []
    warnings: list[WrongTarget] = []


def check_targets(rules: RuleSet, setup: EngineSetup, files: SourceTree, mirror: Mirror | None = None) -> TargetReport:
    """A rule that asks for review may name what only another release has: a person sees each use of it."""
    context = Context(files, SourceTree({}), engine=setup)
    found, engine = context.shared(pinned), context.shared(engine_of)
    mismatch = found.mismatch if found else None
    if engine is None:
        return TargetReport(mismatch=mismatch)
    flags = engine.shared(fork_flags)
    wrong = wrong_targets(rules, setup.config, engine.surface, flags)
    clashes = dict(option_clashes(engine, mirror)) if mirror else {}
    if mismatch:
        return TargetReport(engine.surface.title, mismatch, warnings=[*wrong, *clashes])
    reviewed = [each for each in wrong if getattr(rules.get(each.rule), "review", False)]
    excused = _right_in_another_release(rules, setup, reviewed) if reviewed else []
    excused += (each for each, is_certain in clashes.items() if not is_certain)
    errors = [each for each in (*wrong, *clashes) if each not in excused]
    return TargetReport(engine.surface.title, None, errors, excused)


def _right_in_another_release(rules: RuleSet, setup: EngineSetup, wrong: list[WrongTarget]) -> list[WrongTarget]:
    surface = read_union(list(recorded_releases(setup.config.name, setup.folders).values()))
    flags = configured_flags(setup.config, surface)
    wrong_everywhere = {each.rule for each in wrong_targets(rules, setup.config, surface, flags)}
    return [each for each in wrong if each.rule not in wrong_everywhere]
