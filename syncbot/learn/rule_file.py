"""Writes proposals as a rule file, with the evidence in comments."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from syncbot.fork.repository import RULES, Fork
from syncbot.formats import editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.learn.comparison import LEARNED, with_rules
from syncbot.learn.proposal import Occurrence, Proposal, Rejection
from syncbot.rules.rule_file import RuleFile
from syncbot.text.wording import count
from syncbot.translate.mirror import Mirror

_WIDTH = 116


def render(proposals: Sequence[Proposal]) -> Iterator[str]:
    """The lines of a complete rule file."""
    yield f"version: {FORMAT_VERSION}"
    yield "rules:" if proposals else "rules: []"
    for proposal in proposals:
        yield ""
        yield from (f"  {comment(line)}" for line in _evidence(proposal))
        yield from editing.dump({"rules": [_fields(proposal)]}).decode().splitlines()[1:]


def render_rejection(rejection: Rejection) -> Iterator[str]:
    yield comment(f"Left out {rejection.summary}:")
    yield from (comment(f"  {line}") for line in textwrap.wrap(rejection.problem, _WIDTH - 2))
    for place in rejection.examples[:1]:
        yield from map(comment, _place("for", place) if place.line else ())


def comment(text: str) -> str:
    """Upstream's text must not be able to end the comment, or to make the file unreadable."""
    shown = "".join(character if character.isprintable() else "?" for character in text.replace("\t", " "))
    return f"# {shown if len(shown) <= _WIDTH else shown[: _WIDTH - 3] + '...'}"


def accept(fork: Fork, proposals: Sequence[Proposal], upstream_commit: str) -> str:
    """Add the rules to the fork's file of learned ones, and return its path."""
    rules = with_rules(fork.rules, [proposal.rule for proposal in proposals])
    Mirror(fork.upstream.git, upstream_commit, rules)  # refuses rules that send two paths to one
    name = f"{RULES}/{LEARNED}"

    def add(content: Any) -> None:
        content.setdefault("rules", []).extend(map(_fields, proposals))

    if (fork.root / name).exists():
        editing.edit(fork.root / name, RuleFile, add, name)
    else:
        lines = [comment("Accepted from `syncbot rules learn`. Edit them like any other rules."), *render(proposals)]
        editing.write_atomically(fork.root / name, "".join(f"{line}\n" for line in lines).encode())
    return name


def _fields(proposal: Proposal) -> dict[str, Any]:
    """A rule's fields in reading order."""
    fields = msgspec.to_builtins(proposal.rule)
    examples = fields.pop("examples")
    return {"id": fields["id"], **fields, "examples": examples}


def tally(proposal: Proposal) -> str:
    support = count(proposal.support, proposal.unit)
    if proposal.unit == "line" and proposal.files > 1:
        support += f" in {proposal.files} files"
    unclear = f"; {proposal.unclear} where the fork has something else" if proposal.unclear else ""
    return f"Support: {support}. Counter-examples: {proposal.against} against it{unclear}."


def _evidence(proposal: Proposal) -> Iterator[str]:
    yield proposal.summary
    yield tally(proposal)
    for label, places in (("for", proposal.supporting_examples[:1]), ("not", proposal.counter_examples)):
        for place in places:
            yield from _place(label, place)


def _place(label: str, place: Occurrence) -> Iterator[str]:
    where = f"{place.path}:{place.line}" if place.line else place.path
    if place.note:
        yield f"  {label}: {where}: {place.note}"
    elif place.line is None:
        yield f"  {label}: {where} is {place.fork}"
    else:
        yield f"  {label}: {where}: {place.text}"
        yield f"       fork: {'the same' if place.fork == place.text else place.fork or '(no such line)'}"
