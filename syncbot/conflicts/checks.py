"""Runs the fast checks on the merge as it stands in the checkout, or as it would with other files."""

from collections.abc import Mapping
from functools import cached_property

from syncbot.audit.merge_checks import merge_findings
from syncbot.fork.pending_merge import PENDING, PendingMerge
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import FILE, TreeEntry
from syncbot.merge import checkout
from syncbot.system.encoding import encode
from syncbot.translate.mirror import Mirror

Replacement = str | TreeEntry | None
"""A file's text, an entry of git's, or nothing at that path."""


class MergeChecks:
    def __init__(self, fork: Fork, pending: PendingMerge) -> None:
        self._fork = fork
        self._pending = pending

    @cached_property
    def _mirror(self) -> Mirror:
        return self._fork.mirror(self._pending.report.new)

    def errors(self, replaced: Mapping[str, Replacement] | None = None, commit: str | None = None) -> list[Finding]:
        """Those that the fork did not have before the merge. A `commit` stands in for the checkout."""
        with self._fork.git.scratch() as git:
            store = BlobStore(git)
            tree = git.tree(commit or checkout.snapshot_of_merge(git, self._pending))
            tree.pop(PENDING, None)  # each answer changes it, and the findings are cached by the tree
            for path, new in (replaced or {}).items():
                old = tree.pop(path, None)
                if isinstance(new, str):
                    tree[path] = store.add(old.mode if old and old.is_file else FILE, encode(new))
                elif new:
                    tree[path] = new
            findings = merge_findings(self._fork, self._mirror, self._pending.start, store.write_tree(tree), git)
        return [each for each in findings if each.severity == "error"]
