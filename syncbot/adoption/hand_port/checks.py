"""Audits the fork as it would be on the runtime, before anything is written to it."""

import copy
import dataclasses
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from syncbot.audit import runner
from syncbot.audit.context import Context
from syncbot.audit.loading import load_context
from syncbot.audit.merge_checks import FAST_CHECKS
from syncbot.engine.library import FORK_SURFACES
from syncbot.fork.config import Config
from syncbot.fork.repository import Fork
from syncbot.formats import editing
from syncbot.formats.finding import Finding
from syncbot.ledgers.history import History
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror


@contextmanager
def context_on_the_runtime(
    fork: Fork, config: Config, ledgers: Mapping[str, bytes], mirror: Mirror, before: SourceTree, after: SourceTree
) -> Iterator[Context]:
    """The audit reads ledgers and snapshots from disk, so they are put into a folder that stands in for the fork."""
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        changed = copy.copy(fork)
        changed.root, changed.config, changed.rules = Path(folder), config, mirror.translator.rules
        for name, data in {History.FILE: (fork.root / History.FILE).read_bytes(), **ledgers}.items():
            editing.write_atomically(changed.root / name, data)
        if (fork.root / FORK_SURFACES).is_dir():
            shutil.copytree(fork.root / FORK_SURFACES, changed.root / FORK_SURFACES)
        yield dataclasses.replace(load_context(changed, after, mirror), earlier=before)


def new_findings(before: Context, after: Context) -> list[Finding]:
    """Each side is judged by its own config, so that a flag which only the old release had is found too."""
    known = Counter((each.identity, each.severity) for each in runner.run(before, FAST_CHECKS))
    new = []
    for finding in runner.run(after, FAST_CHECKS):
        identity = finding.identity, finding.severity
        known[identity] -= 1
        is_upstreams = finding.inherited or (
            finding.path in after.fork and after.mirror.holds(after.fork[finding.path])
        )
        if known[identity] < 0 and (
            finding.severity == "error" or (finding.severity == "warning" and not is_upstreams)
        ):
            new.append(finding)
    return new
