"""What has happened since a gap was last reviewed: in the engine's releases, and upstream."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from syncbot.engine.library import neighbours, plain_release, recorded_releases, surface_folders
from syncbot.engine.surface import read_surface
from syncbot.fork.state import ForkState
from syncbot.git.history import Commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.gaps import Gap
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.text.wording import listing

_NAMES_SHOWN = 6


class GapChanges:
    def __init__(self, state: ForkState) -> None:
        self._state = state
        self._engine = state.fork.config.engine
        self._names: dict[str, set[str]] = {}
        self._changed_lines: dict[Range, dict[str, str]] = {}
        """For each range, the added and removed lines of each commit."""

    @cached_property
    def _releases(self) -> dict[str, Path]:
        return recorded_releases(self._engine.name, surface_folders(self._state.fork.root)) if self._engine else {}

    @property
    def newest_release(self) -> str | None:
        return next(reversed(self._releases), None)

    def about(self, gap: Gap) -> Iterator[str]:
        yield from self._from_the_engine(gap)
        if commits := self._touching(gap):
            since = "its last review" if gap.reviewed else "it was recorded"
            yield f"upstream has touched it since {since}, in {', '.join(commit.label for commit in commits)}"

    def _from_the_engine(self, gap: Gap) -> Iterator[str]:
        pin = self._state.pin
        known = (gap.reviewed and gap.reviewed.engine) or (pin and pin.release)
        patterns = [*(pattern.lower() for pattern in gap.look_for), *self._bare_flags(gap)]
        if not (self._engine and known and patterns and self._releases):
            return
        releases = list(self._releases)
        start = plain_release(known) if plain_release(known) in releases else neighbours(known, releases)[0]
        seen = self._matching(start, patterns)
        still_there = self._matching(releases[-1], patterns)
        for release in releases[releases.index(start) + 1 :]:
            if new := (self._matching(release, patterns) & still_there) - seen:
                yield f"{self._engine.name} {release} may close it, with {listing(sorted(new), _NAMES_SHOWN)}"
                seen |= new

    def _bare_flags(self, gap: Gap) -> set[str]:
        """The flags that it blocks, as the engine itself would spell them."""
        families = self._state.fork.rules.of(FlagFamilyRule)
        prefixes = [prefix for family in families for prefix in (family.source, family.to)]
        prefixes += (
            [each.flag_prefix for each in self._engine.programs.values() if each.flag_prefix] if self._engine else []
        )
        bare = {
            f"--{flag.removeprefix(prefix)}" for flag in gap.flags for prefix in prefixes if flag.startswith(prefix)
        }
        return bare | set(gap.flags)

    def _matching(self, release: str, patterns: list[str]) -> set[str]:
        if release not in self._names:
            self._names[release] = read_surface(self._releases[release]).names()
        return {name for name in self._names[release] if any(fnmatchcase(name.lower(), each) for each in patterns)}

    def _touching(self, gap: Gap) -> list[Commit]:
        state = self._state
        reviewed = state.fork.upstream.git.resolve(gap.reviewed.upstream) if gap.reviewed else None
        start = reviewed or state.adopted_at
        commits = state.commits(start, state.tip)
        if gap.as_of and not reviewed:
            commits = [commit for commit in commits if commit.date[: len(gap.as_of)] > gap.as_of]
        with_flags = self.changing_lines_with(gap.flags, Range(start, state.tip)) if commits else set()
        translate = state.mirror.translator.paths.place
        return [
            commit
            for commit in commits
            if commit.id in with_flags or any(gap.concerns(path, translate(path).path) for path in commit.paths)
        ]

    def changing_lines_with(self, flags: list[str], span: Range) -> set[str]:
        """The commits that add or remove a line with one of the flags, in the fork's spelling or upstream's."""
        if not flags:
            return set()
        families = self._state.fork.rules.of(FlagFamilyRule)
        spellings = {*flags, *(flag.replace(each.to, each.source, 1) for flag in flags for each in families)}
        pattern = re.compile("|".join(re.sub(r"[^\w-]", ".", flag) for flag in sorted(spellings)))
        if span not in self._changed_lines:
            commits = read_commits(self._state.fork.upstream.git, "..".join(span), detail="lines")
            self._changed_lines[span] = {
                commit.id: "\n".join(line for diff in commit.files for line in diff.added + diff.removed)
                for commit in commits
            }
        return {commit for commit, text in self._changed_lines[span].items() if pattern.search(text)}
