"""Makes a conflict of each place where the lines of a pull request that is left out could not be taken out."""

from syncbot.fork.repository import Fork
from syncbot.git.attributes import marker_sizes
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import BASE, OURS, THEIRS, Merged, Unmerged
from syncbot.git.runner import TreeEntry
from syncbot.merge.ends import Ends
from syncbot.merge.sides import Sides
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks, lines
from syncbot.text.conflict_blocks import Block, Labels, Segment
from syncbot.text.language import is_binary
from syncbot.translate.mirror import Mirror

LEFT_OUT = "left-out"


def mark_tangles(
    fork: Fork, store: BlobStore, ends: Ends, new: Mirror, sides: Sides, results: tuple[Merged, Merged], labels: Labels
) -> None:
    """`results` is the merge, which is changed, and the one that `ends.untangled` gives."""
    merged, without = results
    for upstream_path, names in ends.tangled.items():
        path, treatment, _ = new.translator.place(upstream_path)
        if treatment not in ("carried", "theirs"):
            continue
        message = f"It has lines of {', '.join(names)}, left out, on which a later pull request builds. Take those out."
        entries = (sides.base.get(path), sides.ours.get(path), sides.theirs.get(path))
        stages = {stage: entry for stage, entry in zip((BASE, OURS, THEIRS), entries, strict=True) if entry}
        is_clean = path not in merged.unmerged and path not in without.unmerged
        pair = without.tree.get(path), merged.tree.get(path)
        if is_clean and pair[0] == pair[1] and pair[0] is not None:
            continue  # the fork owns those lines
        conflict = merged.unmerged.setdefault(path, Unmerged(stages if path in merged.tree else {}))
        conflict.messages[LEFT_OUT] = message
        if is_clean and (segments := _differences(store, *pair)):
            conflict.segments = segments
            text = conflict_blocks.render(segments, labels, marker_sizes(fork.git, [path])[path])
            merged.tree[path] = store.add(merged.tree[path].mode, encode(text))


def _differences(store: BlobStore, ours: TreeEntry | None, theirs: TreeEntry | None) -> list[Segment]:
    if not (ours and theirs and ours.is_file and theirs.is_file):
        return []
    contents = store.read(ours), store.read(theirs)
    if any(map(is_binary, contents)):
        return []
    old, new = (lines.split(decode(data)) for data in contents)
    segments: list[Segment] = []
    position = 0
    for hunk in lines.hunks(old, new):
        sides: list[list[str]] = [old[hunk.start : hunk.end], [], new[hunk.new_start : hunk.new_end]]
        ended = (tuple(line if line.endswith("\n") else f"{line}\n" for line in side) for side in sides)
        segments += "".join(old[position : hunk.start]), Block(*ended)
        position = hunk.end
    return [*segments, "".join(old[position:])]
