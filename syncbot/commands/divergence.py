"""`syncbot divergence`: the fork's own edits, and how to have fewer."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, print_json, show
from syncbot.commands.paths import from_the_top
from syncbot.divergence.edit import Consent, ForkEdit
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.git.locks import exclusive
from syncbot.system.encoding import encode
from syncbot.system.progress import step
from syncbot.text.wording import count, excerpt, printable

if TYPE_CHECKING:
    from syncbot.divergence.repeats import RepeatRules
    from syncbot.divergence.restoring import Restoration
    from syncbot.divergence.survey import Ranking

app = typer.Typer(
    help="List the fork's own edits, take needless ones back, or offer one to upstream.", no_args_is_help=True
)

_LISTED = 20
_REPEATS = 3
_TARGET = "ID|PATH[:LINE]"


class Also(StrEnum):
    OWN_COMMENT = "own-comment"
    UNPROVED = "unproved"
    STALE = "stale"
    RULE = "rule"


_CONSENTS: dict[Also, tuple[Consent, str]] = {
    Also.OWN_COMMENT: ("own-comment", "comments that the fork wrote or dropped; what they say would be lost"),
    Also.UNPROVED: ("unproved", "layout, comments or order without a proof; behaviour may change"),
    Also.STALE: ("stale", "earlier text of upstream's; behaviour may change"),
    Also.RULE: ("rule", "what today's rules write otherwise; behaviour may change"),
}
UntilOption = Annotated[
    str | None,
    typer.Option(
        metavar="REV", help="Count the conflicts of a merge up to this commit. The default is upstream's tip."
    ),
]


def _targets(fork: Fork, repo: Path, given: Sequence[str] | None) -> list[str]:
    """An id must not be read as a path below the current folder."""
    from syncbot.divergence.survey import is_id

    return [each if is_id(each) else from_the_top(fork, repo, each) for each in given or ()]


@app.command("list")
def list_edits(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar=_TARGET, help="List only these edits, files or folders.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help=f"List all edits, and not the first {_LISTED}.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show each edit's lines, and why it is of its kind.")
    ] = False,
    until: UntilOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """List the fork's edits by what they cost.

    They are ranked by their share of past and waiting conflicts, and then by how often upstream changes that place.
    """
    from syncbot.divergence.survey import Survey

    fork = Fork(repo)
    with step("Comparing"):
        ranking = Survey(fork, until).ranking(_targets(fork, repo, targets))
    show(ranking, output, lambda _: _ranking_lines(ranking, everything, verbose or len(ranking.edits) == 1))


def _ranking_lines(ranking: "Ranking", everything: bool, verbose: bool) -> Iterator[str]:
    edits = ranking.edits
    files = count(len({edit.path for edit in edits}), "file")
    kinds = ", ".join(f"{number} {kind}" for kind, number in Counter(edit.kind for edit in edits).most_common())
    yield f"The fork has {count(len(edits), 'edit')} in {files}: {kinds}." if edits else "The fork has no edits there."
    if ranking.waiting_conflicts is not None:
        yield f"A merge up to {ranking.until[:9]} would have {count(ranking.waiting_conflicts, 'conflict')}."
    if edits:
        yield from ("", "id        past  waiting  touches  kind         place")
    for edit in edits if everything else edits[:_LISTED]:
        marks = [f"in {edit.place}"] * bool(edit.place) + [f"{edit.repeats} alike"] * (edit.repeats > 1)
        marks += ["protected"] * bool(edit.protected)
        numbers = f"{edit.past_conflicts:4}  {edit.waiting_conflicts:7}  {edit.touches:7}"
        yield printable(f"{edit.id}  {numbers}  {edit.kind:<11}  {edit.where}  {', '.join(marks)}".rstrip())
        yield from _details(edit) if verbose else ()
    if len(edits) > _LISTED and not everything:
        yield f"... and {len(edits) - _LISTED} more, which --all lists."
    advice = list(ranking.notes)
    if proved := sum(edit.needs == [] for edit in edits):
        advice.append(f"Needless, and proved to behave the same: {proved}. See `syncbot divergence restore --dry-run`.")
    advice += _on_request(edits)
    if repeated := sum(edit.kind == "own" and edit.repeats >= _REPEATS for edit in edits):
        advice.append(f"Edits that repeat: {repeated}. `syncbot divergence rules` proposes rules for them.")
    yield from ("", *advice) if advice else ()


def _details(edit: ForkEdit) -> Iterator[str]:
    yield from (f"    {text}" for text in (edit.proof, edit.remark, edit.protected) if text)
    for sign, text in (("-", edit.mirror), ("+", edit.fork)):
        yield from (f"    {sign} {line}".rstrip() for line in text.split("\n")[:-1])


def _on_request(edits: Sequence[ForkEdit]) -> list[str]:
    asked = Counter(consent for edit in edits for consent in edit.needs or ())
    rows = [f"  --also {name}: {asked[name]} ({text})" for name, text in _CONSENTS.values() if asked[name]]
    return ["`restore` takes these back only when asked:", *rows] if rows else []


@app.command()
def restore(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar=_TARGET, help="Restore only these files or folders. An id or a line is taken even without a proof."
        ),
    ] = None,
    also: Annotated[
        list[Also] | None, typer.Option(help="Take back these edits too, which may lose something. You can repeat it.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff and write nothing.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List each edit that stays, with the reason.")] = False,
    until: UntilOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Take needless edits back, and stage the result.

    By default it takes only layout, order and comments that are proved to behave the same.
    """
    from syncbot.divergence import restoring

    fork = Fork(repo)
    with step("Comparing"):
        consents = [_CONSENTS[each][0] for each in also or ()]
        result = restoring.restore(fork, _targets(fork, repo, targets), consents, until, dry_run)
    has_errors = any(finding.severity == "error" for finding in result.findings)
    show(result, output, lambda _: _restoration_lines(result, dry_run, verbose), has_errors)


def _restoration_lines(result: "Restoration", dry_run: bool, verbose: bool) -> Iterator[str]:
    from syncbot.audit.output.text import finding_lines

    edits = result.restored
    if dry_run and edits:
        yield from (*result.diff.replace("\r\n", "\n").split("\n")[:-1], "")
    files = count(len({edit.path for edit in edits}), "file")
    verb = "Would take" if dry_run else "Took"
    yield f"{verb} back {count(len(edits), 'edit')} in {files}." if edits else "There is nothing to take back."
    for (kind, proof), number in Counter((edit.kind, edit.proof) for edit in edits if edit.proof).most_common():
        yield f"  {number} {kind}: {proof}"
    if unproved := [edit for edit in edits if not edit.proof]:
        yield "These have no proof, and may change behaviour. Read them, and run your tests:"
        yield from (f"  {printable(edit.where)}  {edit.kind}: {edit.remark}" for edit in unproved)
    if result.conflicts_before is not None:
        yield f"Conflicts in the merge that waits: {result.conflicts_before} before, {result.conflicts_after} after."
    if result.findings:
        yield from ("", "The fast checks find what the fork did not have before:", *finding_lines(result.findings, {}))
    if staying := [each for each in result.left if verbose or not each.reason.startswith("It needs --also")]:
        yield from ("", "These stay:")
        for each in staying if verbose else staying[:_LISTED]:
            remark = f" {each.edit.remark}" if verbose and each.edit.remark else ""
            yield f"  {each.edit.id}  {printable(each.edit.where)}  {each.reason}{remark}"
        if not verbose and len(staying) > _LISTED:
            yield f"  ... and {len(staying) - _LISTED} more, which --verbose lists."
    advice = [*result.notes, *_on_request([each.edit for each in result.left if each not in staying or verbose])]
    yield from ("", *advice) if advice else ()
    if result.is_staged:
        yield from ("", "The change is staged. Next: git diff --cached, syncbot verify, git commit")


@app.command()
def export(
    targets: Annotated[list[str], typer.Argument(metavar=_TARGET, help="Export these edits, files or folders.")],
    onto: Annotated[
        str | None, typer.Option(metavar="REV", help="Write the patch for this commit. The default is upstream's tip.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the patch to this file.")] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write edits as a patch in upstream's own terms.

    It applies to upstream with `git apply`, and the rules translate it back to the fork's text.
    """
    from syncbot.divergence import exporting

    fork = Fork(repo)
    with step("Comparing"):
        result = exporting.export(fork, _targets(fork, repo, targets), onto)
    if out:
        write_atomically(out.resolve(), encode(result.patch))
    if output is Format.JSON:
        print_json(result)
        return
    if out:
        typer.echo(printable(f"Wrote {count(len(result.edits), 'edit')} to {out}, for upstream at {result.onto[:9]}."))
    else:
        # As bytes where that can be done, since a patch must not be encoded anew.
        typer.echo(encode(result.patch) if hasattr(sys.stdout, "buffer") else result.patch, nl=False, color=True)
    for note in (*(f"Left out {each.edit.where}: {each.reason}" for each in result.left), *result.notes):
        typer.echo(printable(note), err=True)


@app.command()
def rules(
    accept: Annotated[bool, typer.Option("--accept", help="Add the rules to .syncbot/rules/learned.yaml.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Keep only these proposals. You can repeat it.")
    ] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Propose rules for the edits that repeat. They are printed as a rule file."""
    from syncbot.divergence.repeats import propose_rules
    from syncbot.learn import rule_file

    fork = Fork(repo)
    with step("Learning"):
        found = propose_rules(fork, only or ())
    if accept and found.proposals:
        with exclusive(fork.git):
            found.written = rule_file.accept(fork, found.proposals, found.upstream_commit)
    show(found, output, _rule_lines)


def _rule_lines(found: "RepeatRules") -> Iterator[str]:
    from syncbot.learn import rule_file

    number = count(len(found.proposals), "rule")
    for rejection in found.rejected:
        yield from rule_file.render_rejection(rejection)
    if found.written:
        yield from (f"{each.rule.id}: {excerpt(each.summary)}" for each in found.proposals)
        yield f"Added {number} to {found.written}. Read them, then commit the file."
        return
    yield f"# {number} for edits that repeat."
    if found.proposals:
        yield "# Take them with `syncbot divergence rules --accept`; choose with --only."
    yield from rule_file.render(found.proposals)
