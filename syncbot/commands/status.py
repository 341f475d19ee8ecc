"""`syncbot status`: where the fork stands."""

from collections.abc import Iterator

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.formats.finding import commit_label
from syncbot.report.status import ForkStatus, fork_status
from syncbot.text.wording import count

app = typer.Typer()

_SHOWN = 10


@app.command()
def status(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """Show the cutoff, the upstream pull requests that wait, a merge in progress, the open gaps and the last verify."""
    result = fork_status(Fork(repo))
    show(result, output, _describe, needs_a_person=bool(result.merge and result.merge.blockers))


def _describe(status: ForkStatus) -> Iterator[str]:
    yield f"Cutoff: {status.upstream} {status.cutoff[:9]}"
    if status.waiting:
        yield f"Waiting: {count(len(status.waiting), 'upstream commit')}, up to {status.tip[:9]}"
    else:
        yield "Waiting: nothing; the fork is up to date"
    for commit in status.waiting[:_SHOWN]:
        yield f"  {commit_label(commit.commit, commit.pr)}  {commit.date}  {commit.title}"
    if len(status.waiting) > _SHOWN:
        yield f"  and {len(status.waiting) - _SHOWN} later ones"
    yield f"Open gaps: {len(status.gaps) or 'none'}"
    width = max((len(gap.id) for gap in status.gaps), default=0)
    yield from (f"  {gap.id:<{width}}  {gap.status:<7}  {' '.join(gap.capability.split())}" for gap in status.gaps)
    verified = status.verify
    ran_on = f" on {verified.run.commit[:9]}" if verified.run and not verified.why else ""
    yield f"Verify: {verified.status}{ran_on}{f', as {verified.why}' if verified.why else ''}"
    if merge := status.merge:
        yield f"Merge {'interrupted' if merge.interrupted else 'in progress'}: {merge.old[:9]}..{merge.new[:9]}"
        yield from (f"  {blocker}" for blocker in merge.blockers)
        yield "Next: syncbot merge --continue, or syncbot merge --abort"
    elif status.waiting:
        yield "Next: syncbot merge --dry-run"
    elif verified.status != "passed":
        yield "Next: syncbot verify"
