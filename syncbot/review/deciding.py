"""Records one decision about one entry."""

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.review.kind import Ruling
from syncbot.review.kinds import TOPICS
from syncbot.review.references import require_gap
from syncbot.text.wording import suggestion


def decide(state: ForkState, ruling: Ruling, topic_name: str | None = None) -> str:
    """Returns the ledger that changed. Without a topic, the name must fit one entry, or be written `TOPIC:NAME`."""
    if topic_name is None:
        topic_name, name = _identify(state, ruling.name)
        ruling = ruling._replace(name=name)
    kind, topic = TOPICS[topic_name]
    if ruling.choice not in topic.choices:
        cause = f"`{ruling.choice}` is no decision about the {topic.name} {ruling.name}"
        raise SyncbotError(cause, f"Use one of: {', '.join(state.fork.config.offered(topic.choices))}.")
    if ruling.gap and not topic.takes_gap:
        raise SyncbotError(f"--gap is for a pull request, and {ruling.name} is none", "Leave it out.")
    require_gap(state, ruling.gap)
    state.ledgers.edit(kind.shape, lambda content: topic.write(state, ruling, content))
    return str(kind.shape.FILE)


def _identify(state: ForkState, given: str) -> tuple[str, str]:
    prefix, _, rest = given.partition(":")
    wanted, name = (prefix, rest) if prefix in TOPICS else (None, given)
    ids = {topic.name: list(topic.ids(state)) for _, topic in TOPICS.values()}
    fitting = [
        topic.name
        for _, topic in TOPICS.values()
        if wanted in (None, topic.name) and (name in ids[topic.name] or topic.has_id(state, name))
    ]
    if len(fitting) > 1:
        raise SyncbotError(f"`{name}` names two entries", f"Write {' or '.join(f'{each}:{name}' for each in fitting)}.")
    if not fitting:
        close = suggestion(name, (each for known in ids.values() for each in known))
        raise SyncbotError(f"no entry is called `{given}`{close}", "Give an id as `syncbot ledger review` shows it.")
    return fitting[0], name
