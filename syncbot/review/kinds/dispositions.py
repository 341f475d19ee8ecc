"""Decisions about upstream's pull requests."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from syncbot.audit.prs.report import DISPOSITIONS, LACKING, FileEvidence, PrReport
from syncbot.audit.prs.todo import Todo, open_todos
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.dispositions import PR_OR_COMMIT, Decision, Disposition, Dispositions, is_named
from syncbot.ledgers.gaps import Gaps
from syncbot.review.claims import Claim, EntryKey, EntryReference
from syncbot.review.entries import put
from syncbot.review.gap_ties import is_spent
from syncbot.review.kind import LedgerKind, Question, Ruling, Topic
from syncbot.review.sign_off import signed
from syncbot.text.wording import first_few, listing

_FILES_NAMED = 3
_LINES_SHOWN = 3


def _claims(ledger: Dispositions, top: LedgerSpot) -> Iterator[Claim]:
    for decision, spot in top.each("decisions", ledger.decisions):
        yield EntryKey("pull request", decision.pr.removeprefix("#"), spot)
        yield EntryReference("pull request", decision.pr, spot)
        yield EntryReference("gap", decision.gap, spot.at("gap"))


def _check(state: ForkState, ledger: Dispositions, top: LedgerSpot) -> Iterator[Finding]:
    closed = state.ledgers.read(Gaps).closed_ids()
    for decision, spot in top.each("decisions", ledger.decisions):
        if decision.gap in closed and decision.disposition == "waiting-on-gap" and not is_spent(state, decision):
            message = f"{decision.gap} is closed, so `{decision.pr}` can be ported and decided again"
            yield spot.finding("closed-gap-in-use", severity="warning", message=message, subject=decision.pr)


def _is_upstreams(state: ForkState, name: str) -> bool:
    return bool(PR_OR_COMMIT.fullmatch(name) and state.find_commit(name))


def _questions(state: ForkState, report: PrReport | None) -> Iterator[Question]:
    """One for each pull request, however many reasons it has."""
    questions: dict[str, Question] = {}

    def ask(commit: str, new: Question) -> None:
        old = questions.get(commit, Question(new.id, new.title, [], usual=new.usual))
        files = list(dict.fromkeys([*old.files, *new.files]))
        questions[commit] = old._replace(why=old.why + new.why, facts=[*old.facts, *new.facts], files=files)

    for pr in report.prs if report else ():
        if pr.decision is None and pr.computed in LACKING:
            why, files = f"{pr.computed.replace('-', ' ')}: {pr.summary}", _lacking(pr.files)
            ask(pr.commit, Question(pr.label, pr.title, [why], files=files, usual=pr.computed))
    for decision in state.ledgers.read(Dispositions).decisions:
        gap = state.ledgers.read(Gaps).get(decision.gap or "")
        is_free = decision.disposition == "waiting-on-gap" and gap and not gap.is_blocking
        if gap and is_free and (commit := state.find_commit(decision.pr)) and not is_spent(state, decision):
            why = f"it waits on {gap.id}, which is now {gap.status}"
            facts = [signed("decided", decision.decided_by, decision.date, decision.reason)]
            ask(commit.id, Question(commit.label, commit.title, [why], facts=facts, usual="excluded"))
    for todo in open_todos(state):
        ask(todo.commit, Question(todo.label, todo.title, list(_held_back(todo)), files=todo.paths, usual="held"))
    unsettled = {pr.commit for pr in report.prs if pr.is_unsettled} if report else set()
    yield from (question for commit, question in questions.items() if commit not in unsettled)


def _lacking(files: Iterable[FileEvidence]) -> list[str]:
    return [file.path for file in files if file.disposition in LACKING]


def _held_back(todo: Todo) -> Iterator[str]:
    for rule in todo.rules:
        files = [file for file in todo.files if file.rule == rule]
        lines = listing((line for file in files for line in file.missing if line[1] == " "), _LINES_SHOWN)
        paths = first_few((file.path for file in files), _FILES_NAMED)
        yield f"to port: the rule {rule} kept out {paths}{f': {lines}' if lines else ''}"
    yield f"for upstream's diff, run `syncbot ledger diff {todo.label.removeprefix('#')} --todo`"


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    commit = state.find_commit(ruling.name)
    assert commit is not None
    disposition, pr = cast(Disposition, ruling.choice), commit.label if commit.pr else commit.id
    decision = Decision(pr=pr, disposition=disposition, gap=ruling.gap, **ruling.sign_off.fields("decided_by"))
    decisions = state.ledgers.read(Dispositions).decisions
    entry = put(content, "decisions", decisions, lambda each: is_named(commit, each.pr), decision)
    if not ruling.gap:
        entry.pop("gap", None)


KIND = LedgerKind(
    Dispositions,
    claims=_claims,
    check=_check,
    topics=[Topic("pr", DISPOSITIONS, _questions, _write, has_id=_is_upstreams, takes_gap=True, order=30)],
)
