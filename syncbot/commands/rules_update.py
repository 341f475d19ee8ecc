"""`syncbot rules update`: brings the shipped packs' corrections into the fork."""

import difflib
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Annotated

import typer

from syncbot.adoption.update.report import MirrorChange, RulesUpdate, UpdateConflict
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.options import DryRunOption
from syncbot.fork.repository import HOME, Fork
from syncbot.text.wording import count, first_few

_NAMED = 6
_KEYS_NAMED = 3
_RULES_SHOWN = 10
_CONFLICTS_SHOWN = 5
_PLACES_NAMED = 2


def update(
    dry_run: DryRunOption = False,
    take: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ID=]SIDE",
            help="Answer a conflict with ours, theirs or both; without an id, all the others. You can repeat it.",
        ),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every rule, and every line that changes in the mirror.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Merge the packs that this syncbot ships into the fork's copies, and stage that. The fork's edits are kept."""
    from syncbot.adoption.update.staging import update_rules

    report = update_rules(Fork(repo), take or (), dry_run=dry_run)
    describe = partial(_describe, verbose=verbose, takes=take or ())
    show(report, output, describe, needs_a_person=bool(report.open_conflicts or report.problems))


def _describe(report: RulesUpdate, verbose: bool, takes: Sequence[str]) -> Iterator[str]:
    if report.profile is None:
        yield "The fork uses none of the shipped packs, so there is nothing to update."
        return
    if report.state == "up-to-date":
        yield f"The fork is up to date with the profile {report.profile}."
        return
    if report.base == "uncertain":
        yield "The fork has no record of the packs that it took, and its files fit no single release."
        yield "Where that matters, a difference is a conflict.\n"
    mirror = _every_line(report.mirror) if verbose else _by_rule(report.mirror)
    sections = {
        "Rules:": _rules(report, verbose),
        "Kept as the fork has it:": _kept(report, verbose),
        "Config and ledgers:": _settings(report, verbose),
        "In the mirror of the cutoff:": mirror,
        "Examples that fail only with the update:": (
            f"{it.file}:{it.line}: {it.rule}: {it.message}" for it in report.problems
        ),
        "Answered:": (f"{it.id}: {it.answer} {it.choices[it.answer]}" for it in report.conflicts if it.answer),
    }
    for heading, section in sections.items():
        if lines := [f"  {line}" for line in section]:
            yield from (heading, *lines, "")
    for number, conflict in enumerate(report.open_conflicts):
        is_whole = verbose or number < _CONFLICTS_SHOWN
        yield from _conflict(conflict) if is_whole else [f"Conflict {conflict.id}: {conflict.message}"]
    yield from _ending(report, "".join(f" --take {shlex.quote(each)}" for each in takes), verbose)


def _rules(report: RulesUpdate, verbose: bool) -> Iterator[str]:
    for change, group in groupby(sorted(report.rules, key=lambda it: it.change), key=lambda it: it.change):
        if verbose:
            yield from (f"{change} {it.id} in {it.file}{f' ({it.detail})' if it.detail else ''}" for it in group)
        else:
            yield f"{change}: {first_few((each.id for each in group), _NAMED)}"


def _kept(report: RulesUpdate, verbose: bool) -> Iterator[str]:
    hiding = [each for each in report.kept if each.hides_a_change]
    shown = report.kept if verbose else hiding[:_RULES_SHOWN]
    for each in shown:
        yield f"{each.id}: {each.reason}{' It does not get the shipped change.' if each.hides_a_change else ''}"
    if others := [each.id for each in report.kept if each not in shown]:
        yield first_few(others, _NAMED)


def _settings(report: RulesUpdate, verbose: bool) -> Iterator[str]:
    ordered = sorted(report.settings, key=lambda it: (it.file, it.change))
    for (file, change), group in groupby(ordered, key=lambda it: (it.file, it.change)):
        keys = [each.key for each in group]
        yield f"{file.removeprefix(f'{HOME}/')}, {change}: {first_few(keys, len(keys) if verbose else _KEYS_NAMED)}"


def _by_rule(changes: Sequence[MirrorChange]) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for change in changes:
        for rule in change.rules or ["(several rules together)"]:
            lines = [f"{change.path}:{it.line}" for it in change.hunks if rule in it.rules]
            places.setdefault(rule, []).extend(lines or [change.placement or change.path])
    ranked = sorted(places, key=lambda rule: (-len(places[rule]), rule))
    yield from (f"{rule}: {first_few(places[rule], _PLACES_NAMED)}" for rule in ranked[:_RULES_SHOWN])
    if ranked[_RULES_SHOWN:]:
        yield f"and {first_few(ranked[_RULES_SHOWN:], _NAMED)}"


def _every_line(changes: Sequence[MirrorChange]) -> Iterator[str]:
    for change in changes:
        if change.placement:
            yield f"{change.upstream_path}: {change.placement} ({', '.join(change.rules)})"
        for hunk in change.hunks:
            yield f"{change.path}:{hunk.line} ({', '.join(hunk.rules)})"
            yield from (*(f"  - {line}" for line in hunk.before), *(f"  + {line}" for line in hunk.after))


def _conflict(conflict: UpdateConflict) -> Iterator[str]:
    yield f"Conflict {conflict.id}, in {conflict.file}"
    yield f"  {conflict.message}"
    is_a_diff = conflict.base and conflict.kind != "uncertain"
    for side, text in (("ours", conflict.ours), ("theirs", conflict.theirs)):
        lines = (text or "").splitlines()
        if lines and is_a_diff:
            diff = difflib.unified_diff((conflict.base or "").splitlines(), lines, n=1, lineterm="")
            lines = [line for line in list(diff)[2:] if not line.startswith("@@")]
        if lines:
            yield from (f"  {side}:", *(f"    {line}" for line in lines))
    yield from (
        f"  --take {shlex.quote(f'{conflict.id}={side}')} {effect}" for side, effect in conflict.choices.items()
    )
    yield ""


def _ending(report: RulesUpdate, takes: str, verbose: bool) -> Iterator[str]:
    places = sum(len(each.hunks) + bool(each.placement) for each in report.mirror)
    rules = count(len({each.id for each in report.rules}), "rule")
    files = count(len(report.mirror), "file")
    yield f"The update changes {rules}, and {count(places, 'place')} in {files} of the mirror."
    if not verbose and (report.rules or report.settings):
        yield "--verbose lists them all." if report.state != "staged" else "`git diff --cached` shows what is staged."
    if report.state == "conflicts":
        yield f"Nothing was changed: {count(len(report.open_conflicts), 'conflict')} to answer."
        yield f"\nNext:\n  syncbot rules update{takes} --take ID=SIDE    # or --take SIDE for all"
    elif report.state == "dry-run":
        yield f"This was a dry run, and nothing was changed.\n\nNext:\n  syncbot rules update{takes}"
    else:
        yield "\nNext:"
        if report.problems:
            yield "  syncbot rules check    # mend the examples, or their rules"
        yield "  git commit -m 'Update the rules'"
        if report.rules or report.needs_the_runtime:
            with_runtime = ", and brings the runtime that they need" if report.needs_the_runtime else ""
            yield f"  syncbot merge    # applies the rules to the fork's files{with_runtime}"
