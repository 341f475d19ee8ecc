"""Lets git's ort strategy merge three trees, away from the work tree and the index."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from syncbot.errors import SyncbotError
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import TreeEntry
from syncbot.system.encoding import decode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Block, Labels, Segment

_OPTIONS = (
    *("-c", "merge.conflictStyle=diff3", "-c", "merge.renames=true", "-c", "merge.renameLimit=0"),
    # A user's settings could otherwise move a new file without a word, or run the checkout's filters on the sides.
    *("-c", "merge.directoryRenames=conflict", "-c", "merge.renormalize=false"),
)
BASE, OURS, THEIRS = 1, 2, 3
_PLAIN_LABELS = Labels("ours", "base", "theirs")


@dataclass
class Unmerged:
    """A path that git could not merge."""

    stages: dict[int, TreeEntry] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    """What git says about each conflict that has no markers, by its kind."""
    segments: list[Segment] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [segment for segment in self.segments if isinstance(segment, Block)]


@dataclass
class Merged:
    tree: dict[str, TreeEntry]
    unmerged: dict[str, Unmerged]


def merge_trees(store: BlobStore, trees: Iterable[str], labels: Labels = _PLAIN_LABELS) -> Merged:
    """`trees` names the base, our tree and theirs.

    Git 2.39 cannot be told the merge base, so the trees become commits that have it as their parent.
    """
    git = store.git
    base_tree, *side_trees = trees
    base = git.synthetic_commit(base_tree)
    ours, theirs = (git.synthetic_commit(tree, [base]) for tree in side_trees)
    result = git.attempt(*_OPTIONS, "merge-tree", "--write-tree", "-z", ours, theirs)
    if result.status not in (0, 1) or not result.output:
        raise SyncbotError(f"git merge-tree failed: {result.errors}", result.fix("Check that git is 2.39 or later."))

    def readable(text: str) -> str:
        return text.replace(f"~{ours}", "~fork").replace(f"~{theirs}", "~upstream")

    tree_id, *records = decode(result.output).split("\0")
    merged = Merged({readable(path): entry for path, entry in git.tree(tree_id).items()}, {})
    while records and (record := records.pop(0)):
        details, path = record.split("\t", 1)
        mode, oid, stage = details.split()
        merged.unmerged.setdefault(readable(path), Unmerged()).stages[int(stage)] = TreeEntry(mode, oid)
    _read_blocks(store, merged, Labels(ours, base[:4], theirs))
    while len(records) > 1:
        count = int(records.pop(0))
        (*paths, kind, message), records = map(readable, records[: count + 2]), records[count + 2 :]
        message = message.replace(ours, labels.ours).replace(theirs, labels.theirs)
        _add_message(merged, paths, kind, message)
    for conflict in merged.unmerged.values():
        if not conflict.blocks and not conflict.messages:
            conflict.messages["content"] = "Both sides changed it in ways that cannot be merged as text."
    return merged


def _read_blocks(store: BlobStore, merged: Merged, git_labels: Labels) -> None:
    files = {path: entry for path, entry in merged.tree.items() if path in merged.unmerged and entry.is_file}
    stages = [entry for path in files for entry in merged.unmerged[path].stages.values()]
    store.load([*files.values(), *stages])
    for path, entry in files.items():
        conflict = merged.unmerged[path]
        base, theirs = (conflict.stages.get(stage) for stage in (BASE, THEIRS))
        texts = (decode(store.read(side)) if side and side.is_file else "" for side in (base, theirs))
        conflict.segments = conflict_blocks.parse(decode(store.read(entry)), git_labels, *texts)


def _add_message(merged: Merged, paths: list[str], kind: str, message: str) -> None:
    named = re.fullmatch(r"CONFLICT ?\((.*)\)", kind)
    if not named or named[1] == "contents":
        return
    text = re.sub(r"^(CONFLICT ?\(.*?\)|warning): ", "", message.strip().partition("  Version ")[0])
    concerned = [path for path in paths if path in merged.unmerged]
    # Git leaves no stage for some conflicts, such as a folder that was split in two. They still need a person.
    for path in concerned or paths[:1]:
        merged.unmerged.setdefault(path, Unmerged()).messages[named[1]] = text
