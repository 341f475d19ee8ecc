"""Tries many upstream changes at once, each by itself on the fork's HEAD, to see which of them git could merge.

It is quick, since it runs no resolver and no check, and looks for a file only at its own path.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import FileDiff, tree_diffs
from syncbot.git.ort import merge_trees
from syncbot.git.runner import SUBMODULE, Git, TreeEntry
from syncbot.git.upstream import Range
from syncbot.merge.own_text import OwnText, own_text_rules
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode, encode
from syncbot.translate.mirror import MirrorFile, translate_versions
from syncbot.translate.translator import Translator

_Outcome = Literal["applies", "present", "kept-out", "conflict"]


class Trial(NamedTuple):
    conflicts: dict[str, str]
    """The fork's paths, each with upstream's."""
    is_present: bool
    """The fork has all of it."""
    is_kept_out: bool
    """The rules let none of it in."""


class _FileTrial(NamedTuple):
    old: MirrorFile | None
    new: MirrorFile | None
    ours: TreeEntry | None


def try_alone(fork: Fork, upstream: Git, change: Range) -> Trial:
    return try_diffs(fork, upstream, [tree_diffs(upstream, *change, "similar")])[0]


def try_diffs(fork: Fork, upstream: Git, changes: Sequence[Sequence[FileDiff]]) -> list[Trial]:
    """Each change is the files of one commit, with whole ids that `upstream` has."""
    translator, head = Translator(fork.rules), fork.git.tree("HEAD") if fork.git.resolve("HEAD") else {}
    translator.paths.place_all({path for diffs in changes for diff in diffs for path in (diff.old_path, diff.path)})
    files = [[_file_trial(translator, head, diff) for diff in diffs] for diffs in changes]
    keys = {each: digest(fork.rules.digest, ascii(each)) for group in files for each in group}
    cache = Cache("trials")
    known = cache.get(keys.values())
    if unknown := [each for each, key in keys.items() if key not in known]:
        fresh = {keys[each]: outcome.encode() for each, outcome in _outcomes(fork, upstream, translator, unknown)}
        cache.put(fresh)
        known |= fresh
    trials = []
    for group in files:
        outcomes = [(each.new or each.old, known[keys[each]]) for each in group]
        conflicts = {file.path: file.upstream_path for file, outcome in outcomes if file and outcome == b"conflict"}
        kinds = {outcome for _, outcome in outcomes}
        trials.append(Trial(conflicts, kinds == {b"present"}, kinds == {b"kept-out"}))
    return trials


def _file_trial(translator: Translator, head: dict[str, TreeEntry], diff: FileDiff) -> _FileTrial:
    def placed(upstream_path: str, entry: TreeEntry | None) -> MirrorFile | None:
        path, treatment, rule = translator.place(upstream_path)
        return MirrorFile(path, upstream_path, entry, treatment, rule) if entry else None

    old, new = placed(diff.old_path, diff.old), placed(diff.path, diff.new)
    ours = next((head[file.path] for file in (old, new) if file and file.path in head), None)
    if old and new and old.path != new.path and old.path not in head and new.path in head:
        old = old._replace(path=new.path)  # the fork has moved it too
    return _FileTrial(old, new, ours)


def _outcomes(
    fork: Fork, upstream: Git, translator: Translator, trials: list[_FileTrial]
) -> Iterator[tuple[_FileTrial, _Outcome]]:
    """All files go through one merge, each under a number for its path."""
    merged = [each for each in trials if (file := each.new or each.old) and file.treatment in ("carried", "theirs")]
    yield from ((each, "kept-out") for each in set(trials) - set(merged))
    files = {file for each in merged for file in (each.old, each.new) if file and file.source.mode != SUBMODULE}
    texts = translate_versions(upstream, translator, files, "Translating what waits", [fork.upstream.tip()])
    with fork.git.scratch() as git:
        store = BlobStore(git)
        store.load(each.ours for each in merged)

        def entry(file: MirrorFile | None) -> TreeEntry | None:
            return store.add(file.source.mode, texts[file].data) if file and file in texts else file and file.source

        trees: tuple[dict[str, TreeEntry], ...] = ({}, {}, {})
        for number, each in enumerate(merged):
            base, ours, theirs = entry(each.old), each.ours, entry(each.new)
            if each.new and base and ours and theirs and _are_at_hand(store, base, ours, theirs):
                base, theirs = _with_own_text(store, translator, each.new, base, ours, theirs)
            if base == theirs and not _is_moved(each):
                yield each, "kept-out"
            elif ours in (base, theirs):
                yield each, "present" if ours == theirs and not _is_moved(each) else "applies"
            elif not (base and ours and theirs) or not _are_at_hand(store, base, ours, theirs):
                yield each, "conflict"
            else:
                for tree, side in zip(trees, (base, ours, theirs), strict=True):
                    tree[str(number)] = side
        if not trees[0]:
            return
        result = merge_trees(store, store.write_trees(*trees))
    for name, ours in trees[1].items():
        is_same = result.tree.get(name) == ours and not _is_moved(merged[int(name)])
        yield merged[int(name)], "conflict" if name in result.unmerged else "present" if is_same else "applies"


def _are_at_hand(store: BlobStore, *entries: TreeEntry) -> bool:
    return all(entry.is_file and store.has(entry) for entry in entries)


def _with_own_text(
    store: BlobStore, translator: Translator, file: MirrorFile, base: TreeEntry, ours: TreeEntry, theirs: TreeEntry
) -> tuple[TreeEntry, TreeEntry]:
    rules = own_text_rules(translator.rules, file.upstream_path, file.path)
    if not rules:
        return base, theirs
    own, old, new = (decode(store.read(entry)) for entry in (ours, base, theirs))
    text = OwnText(file.path, own, old, new)
    for rule in rules:
        text.keep(rule)
    return store.add(base.mode, encode(text.old)), store.add(theirs.mode, encode(text.new))


def _is_moved(trial: _FileTrial) -> bool:
    return bool(trial.old and trial.new and trial.old.path != trial.new.path)
