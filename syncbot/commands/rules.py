"""`syncbot rules`: tests the fork's rules."""

from collections.abc import Iterator

import msgspec
import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, count, show
from syncbot.fork import Fork
from syncbot.rules.examples import Problem, check_examples
from syncbot.rules.usage import unused_rules

app = typer.Typer(help="Test rules, learn them from the fork, and score them on a past sync.", no_args_is_help=True)


class Checked(msgspec.Struct):
    rules: int
    examples: int
    problems: list[Problem]
    unused: list[str]
    """The rules that act on nothing in upstream at the cutoff."""


@app.command()
def check(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """Run every rule's examples, and list the rules that act on nothing upstream."""
    fork = Fork(repo)
    rules = fork.rules.rules
    problems = check_examples(fork.rules)
    result = Checked(len(rules), sum(len(rule.examples) for rule in rules), problems, unused_rules(fork.mirror()))
    show(result, output, _describe, needs_a_person=bool(problems))


def _describe(result: Checked) -> Iterator[str]:
    for problem in result.problems:
        yield f"{problem.file}:{problem.line}: {problem.rule}: {problem.message}"
    if result.unused:
        yield f"These act on nothing in upstream at the cutoff: {', '.join(result.unused)}"
    yield f"{count(result.rules, 'rule')}, {count(result.examples, 'example')}, {count(len(result.problems), 'problem')}"
