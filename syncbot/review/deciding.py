"""Records one decision about one entry."""

import os
import shlex

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.ledgers.fields import REASON_PLACEHOLDER
from syncbot.review.gap_ties import Freed
from syncbot.review.kind import Ruling, Topic
from syncbot.review.kinds import TOPICS
from syncbot.review.references import require_gap
from syncbot.text.wording import suggestion


class RecordedRuling(msgspec.Struct):
    ledger: str
    entry: str
    choice: str
    back: Freed
    """For a gap, what its new status brings back."""


def decide(state: ForkState, ruling: Ruling, topic_name: str | None = None) -> RecordedRuling:
    """Without a topic, the name must fit one entry, or be written `TOPIC:NAME`."""
    given = ruling.name
    if topic_name is None:
        topic_name, name = _identify(state, ruling.name)
        ruling = ruling._replace(name=name)
    kind, topic = TOPICS[topic_name]
    if ruling.choice not in topic.choices:
        cause = f"`{ruling.choice}` is no decision about the {topic.name} {ruling.name}"
        raise SyncbotError(cause, f"Use one of: {', '.join(state.fork.config.offered(topic.choices))}.")
    if ruling.gap and not topic.takes_gap:
        raise SyncbotError(
            f"--gap is for a pull request or for findings, and {ruling.name} is neither", "Leave it out."
        )
    require_gap(state, ruling.gap)
    back = topic.frees(state, ruling)
    state.ledgers.edit(kind.shape, lambda content: topic.write(state, ruling, content))
    return RecordedRuling(kind.shape.FILE, given, ruling.choice, back)


def unambiguous_name(state: ForkState, topic: Topic, entry_id: str) -> str:
    """How a command line names an entry. A pull request goes without its `#`."""
    name = entry_id.removeprefix("#") if topic.name == "pr" else entry_id
    others = (other for _, other in TOPICS.values() if other is not topic)
    is_unclear = name.startswith("-") or name.partition(":")[0] in TOPICS or any(_has(state, it, name) for it in others)
    return f"{topic.name}:{name}" if is_unclear else name


def decide_command(name: str, choice: str) -> str:
    """For bash, on one line whatever the name holds."""
    word = shlex.quote(name)
    if not name.isprintable():
        word = "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(name)) + "'"
    gap = " --gap ID" if choice == "waiting-on-gap" else ""
    return f"syncbot ledger decide {word} {choice}{gap} --reason {REASON_PLACEHOLDER}"


def _has(state: ForkState, topic: Topic, name: str) -> bool:
    return name in topic.ids(state) or topic.has_id(state, name)


def _identify(state: ForkState, given: str) -> tuple[str, str]:
    prefix, _, rest = given.partition(":")
    wanted, name = (prefix, rest) if prefix in TOPICS else (None, given)
    fitting = [topic.name for _, topic in TOPICS.values() if wanted in (None, topic.name) and _has(state, topic, name)]
    if len(fitting) > 1:
        raise SyncbotError(f"`{name}` names two entries", f"Write {' or '.join(f'{each}:{name}' for each in fitting)}.")
    if not fitting:
        close = suggestion(name, (each for _, topic in TOPICS.values() for each in topic.ids(state)))
        raise SyncbotError(f"no entry is called `{given}`{close}", "Give an id as `syncbot ledger review` shows it.")
    return fitting[0], name
