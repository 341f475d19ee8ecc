"""`syncbot rules`: tests the fork's rules, and gathers the other commands about them."""

from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.learn import learn
from syncbot.commands.replay import replay
from syncbot.commands.rules_update import update
from syncbot.engine.library import surface_folders
from syncbot.engine.setup import EngineSetup
from syncbot.fork.repository import RULES, Fork
from syncbot.git.trees import work_tree
from syncbot.rulecheck.examples import Problem, check_examples
from syncbot.rulecheck.pinned_targets import TargetReport, check_targets
from syncbot.rulecheck.unused import unused_rules
from syncbot.text.wording import count, first_few
from syncbot.translate.mirror import Mirror

_UNUSED_NAMED = 12

app = typer.Typer(
    help="Test the rules, update them, learn them from the fork, or score them on a past sync.", no_args_is_help=True
)


class Checked(msgspec.Struct):
    rules: int
    examples: int
    problems: list[Problem]
    unused: list[str]
    """The rules that act on nothing in upstream at the cutoff."""
    engine: str | None
    """The release that the rules' targets were checked against."""
    warnings: list[str]


@app.command()
def check(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """Run every rule's examples, check what it writes, and list the rules that act on nothing."""
    fork = Fork(repo)
    rules = fork.rules.rules
    mirror = fork.mirror()
    origins, targets = fork.rules.origins, _targets(fork, mirror)
    problems = check_examples(fork.rules)
    problems += [Problem(each.rule, *origins[each.rule], each.message) for each in targets.errors]
    warnings = [targets.mismatch] if targets.mismatch else []
    warnings += [f"{origins[each.rule]}: {each.rule}: {each.message}" for each in targets.warnings]
    examples = sum(len(rule.examples) for rule in rules)
    result = Checked(len(rules), examples, problems, unused_rules(mirror), targets.engine, warnings)
    describe = partial(_describe, is_in_a_pack=lambda rule: "/" in origins[rule].file.removeprefix(f"{RULES}/"))
    show(result, output, describe, needs_a_person=bool(problems))


def _targets(fork: Fork, mirror: Mirror) -> TargetReport:
    if fork.config.engine is None:
        return TargetReport()
    setup = EngineSetup(fork.config.engine, surface_folders(fork.root))
    return check_targets(fork.rules, setup, work_tree(fork.git), mirror)


app.command()(update)
app.command()(learn)
app.command()(replay)


def _describe(result: Checked, is_in_a_pack: Callable[[str], bool]) -> Iterator[str]:
    for problem in result.problems:
        yield f"{problem.file}:{problem.line}: {problem.rule}: {problem.message}"
    yield from (f"warning: {warning}" for warning in result.warnings)
    if result.engine:
        yield f"Targets were checked against {result.engine}."
    if result.unused:
        named = first_few(sorted(result.unused, key=is_in_a_pack), _UNUSED_NAMED)
        yield f"These act on nothing in upstream at the cutoff: {named}"
    totals = count(result.rules, "rule"), count(result.examples, "example"), count(len(result.problems), "problem")
    yield ", ".join(totals)
