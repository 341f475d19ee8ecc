"""What needs a person's decision, and why."""

import msgspec

from syncbot.audit.prs.report import PrReport
from syncbot.fork.state import ForkState
from syncbot.review.kinds import TOPICS


class Item(msgspec.Struct):
    kind: str
    """The name of its topic."""
    id: str
    """What `ledger decide` takes."""
    title: str
    why: list[str]
    choices: tuple[str, ...]


def review_items(state: ForkState, prs: PrReport | None) -> list[Item]:
    """The most pressing come first."""
    return [
        Item(topic.name, *question, topic.choices)
        for _, topic in TOPICS.values()
        for question in topic.questions(state, prs)
    ]
