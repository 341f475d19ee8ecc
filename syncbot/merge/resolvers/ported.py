"""The fork has taken upstream's change by hand already."""

from collections.abc import Iterable, Iterator, Sequence

from syncbot import lines
from syncbot.git import decode
from syncbot.merge.resolvers.containment import holds_by_words
from syncbot.merge.resolvers.site import Site
from syncbot.mirror import Mirror
from syncbot.upstream import Commit

_CONTEXT = 2


class Steps:
    """The states that upstream's files passed through inside the range."""

    def __init__(self, new: Mirror, commits: Sequence[Commit]) -> None:
        self._new = new
        self._commits = commits
        self._states: dict[str, list[bytes]] = {}

    def prepare(self, paths: Iterable[str]) -> None:
        names: dict[str, list[str]] = {}
        for file in (self._new.files[path] for path in paths if path in self._new.files):
            touching = [commit for commit in self._commits if file.upstream_path in commit.paths]
            if "\n" not in file.upstream_path:
                names[file.path] = [f"{commit.id}:{file.upstream_path}" for commit in touching[:-1]]
        found = self._new.upstream.blobs(name for group in names.values() for name in group)
        self._states = {path: [found[name] for name in group if name in found] for path, group in names.items()}

    def translated(self, path: str, wanted: Sequence[str]) -> Iterator[str]:
        """The states that could translate to these lines. Translating is slow, so most of their words must be there."""
        words = {word for line in wanted for word in line.split()}
        for state in self._states.get(path, ()):
            if 3 * len(words.intersection(decode(state).split())) >= 2 * len(words):
                yield decode(self._new.translator.translate(self._new.files[path].upstream_path, state).data)


def resolve(site: Site) -> Sequence[str] | None:
    ours, base, theirs = site.block
    if holds_by_words(base, ours, theirs):
        return ours
    # The fork's side is what upstream had after an earlier PR of the range, so all that is left is upstream's own.
    written = [line for line in ours if line not in base]
    stretch = "".join([*lines.split(site.before)[-_CONTEXT:], *ours, *lines.split(site.after)[:_CONTEXT]])
    for state in site.steps.translated(site.path, written) if written else ():
        is_whole = (site.above or state.startswith(stretch)) and (site.below or state.endswith(stretch))
        if is_whole and f"\n{stretch}" in f"\n{state}":
            return theirs
    return None
