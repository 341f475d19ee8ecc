"""What `syncbot ci` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from syncbot.ci.differences import MUST_PASS, DifferingRun
from syncbot.ci.importing import Imported
from syncbot.ci.matrix import Matrix
from syncbot.ci.shortfalls import NOT_LISTED, OTHER_ARGUMENTS, DroppedTest, UncertainTests
from syncbot.ledgers.suites import Suites
from syncbot.text.wording import count, printable


def matrix_lines(built: Matrix, with_gpus: bool) -> Iterator[str]:
    yield printable(f"From upstream's {built.source}:" if built.source else "Upstream lists no tests; from the folder:")
    for suite in built.suites:
        gpus = max(job.gpus for job in suite.jobs)
        machine = f", up to {count(gpus, 'GPU')}" if gpus else ", CPU" if with_gpus else ""
        gate = ", behind a manual gate" if suite.manual else ""
        yield printable(f"  {suite.name}: {count(len(suite.jobs), 'job')}{machine}{gate}")
    if not built.suites:
        yield "  no tests"
    for test, reason in dict.fromkeys((each.test, each.reason) for each in built.left_out):
        yield printable(f"Left out {test}: {reason}")


def dropped_lines(dropped: Sequence[DroppedTest]) -> Iterator[str]:
    for each in dropped:
        yield printable(f"Drops {each.name}, which {each.pipeline}:{each.line} runs: {each.reason}")
    if any(each.reason in (NOT_LISTED, OTHER_ARGUMENTS) for each in dropped):
        yield "To keep such a test, run `syncbot ci import` or `syncbot ledger add test`."


def differing_lines(differing: Sequence[DifferingRun]) -> Iterator[str]:
    if not differing:
        return
    yield "Runs otherwise than the fork's own pipelines do:"
    yield from (printable(f"  {each.test} in {each.suite}: {', '.join(each.differences)}") for each in differing)
    if any(MUST_PASS in each.differences for each in differing):
        yield "To let such a test fail, run `syncbot ledger add override TEST --may-fail --reason TEXT`."
    if any(each.differences != (MUST_PASS,) for each in differing):
        yield f"To change such a run, override the test, or set or skip its suite, in {Suites.FILE}."


def uncertain_lines(uncertain: UncertainTests | None) -> Iterator[str]:
    if uncertain is None:
        return
    tests = count(len(uncertain.tests), "test")
    if uncertain.parts:
        yield f"May drop {tests} that no job runs, since not all could be read:"
        yield from (printable(f"  {each}") for each in uncertain.parts)
        yield printable(f"  They are {', '.join(uncertain.tests)}.")
    else:
        yield f"No job runs {tests}, and the fork's own pipelines were not seen to, either:"
        yield printable(f"  {', '.join(uncertain.tests)}")
    yield "To keep such a test, run `syncbot ledger add test`."


def import_lines(result: Imported, is_saved: bool) -> list[str]:
    lines = [f"Read {', '.join(result.sources)}." if result.sources else "No pipeline runs a test."]
    lines += (f"  {own} becomes the suite {name}" for own, name in result.suites.items() if own != name)
    lines += (f"Not taken: {each}" for each in result.unread)
    if result.is_change:
        parts = ["their settings"] if result.ledger.read_from and not result.before.read_from else []
        entries = {"addition": len(result.additions), "override": len(result.overrides)}
        parts += (count(number, noun) for noun, number in entries.items() if number)
        taken = " and ".join(parts) or "what was not taken"
        lines.append(f"{Suites.FILE} {'now has' if is_saved else 'would get'} {taken}. Check it.")
    else:
        lines.append(f"{Suites.FILE} needs no change.")
    return [printable(line) for line in lines]


def import_details(result: Imported, is_saved: bool) -> dict[str, Any]:
    status = "current" if not result.is_change else "written" if is_saved else "stale"
    details: dict[str, Any] = {"path": Suites.FILE, "status": status, "read": result.sources, "unread": result.unread}
    details |= {"suites": result.suites, "additions": result.additions, "overrides": result.overrides}
    return details | {"ledger": result.ledger}
