"""What needs a person's decision, and why."""

import msgspec

from syncbot.audit.prs.report import PrReport
from syncbot.fork.state import ForkState
from syncbot.review.deciding import decide_command, unambiguous_name
from syncbot.review.kind import Question, Topic
from syncbot.review.kinds import TOPICS


class Item(msgspec.Struct):
    kind: str
    """The name of its topic."""
    id: str
    """What `ledger decide` takes."""
    title: str
    why: list[str]
    choices: tuple[str, ...]
    facts: list[str] = []
    """What else a person should know before deciding, such as who signed it last, and why."""
    files: list[str] = []
    """The paths that it is about, such as those that a rule holds."""
    command: str = ""
    """The usual decision, ready for bash. `TEXT` stands for the reason."""
    commands: dict[str, str] = {}
    """The same for each choice that this fork is offered. `ID` stands for a gap that is yet to be named."""


def review_items(state: ForkState, prs: PrReport | None) -> list[Item]:
    """The most pressing come first."""
    return [_item(state, topic, question) for _, topic in TOPICS.values() for question in topic.questions(state, prs)]


def _item(state: ForkState, topic: Topic, question: Question) -> Item:
    name = unambiguous_name(state, topic, question.id)
    commands = {choice: decide_command(name, choice) for choice in state.fork.config.offered(topic.choices)}
    return Item(
        topic.name,
        question.id,
        question.title,
        question.why,
        topic.choices,
        facts=list(question.facts),
        files=list(question.files),
        command=commands[question.usual or topic.choices[0]],
        commands=commands,
    )
