"""Finds the file in which some lines turn up: where code moved to, or which file another one became."""

from collections import Counter
from collections.abc import Iterable


def distinct_lines(text: str) -> set[str]:
    """The lines that are not blank, without their indentation."""
    return {line.strip() for line in text.split("\n")} - {""}


class LineIndex:
    """Which files have each line. Of two files that share as many lines, the one that is met first comes first."""

    def __init__(self, files: Iterable[tuple[str, set[str]]]) -> None:
        self._sizes: dict[str, int] = {}
        self._holders: dict[str, list[str]] = {}
        for path, lines in files:
            self._sizes[path] = len(lines)
            for line in lines:
                self._holders.setdefault(line, []).append(path)

    def sharing(self, lines: set[str], most_holders: int | None = None) -> Counter[str]:
        """How many of the lines each file has. A line that more than `most_holders` files have does not count."""
        groups = (self._holders.get(line, ()) for line in sorted(lines))
        return Counter(path for group in groups if most_holders is None or len(group) <= most_holders for path in group)

    def moved_to(self, lines: set[str], *, fewest: int, besides: str | None = None) -> str | None:
        """The file that has the most of the lines, if it has at least `fewest`."""
        ranked = self.sharing(lines).most_common()
        return next((path for path, count in ranked if count >= fewest and path != besides), None)

    def most_alike(self, lines: set[str], *, least_share: float) -> str | None:
        """The file that is most like the lines as a whole: by the share of the lines in either that are in both."""
        counts = self.sharing(lines)
        in_either = {path: len(lines) + size - counts[path] for path, size in self._sizes.items() if path in counts}
        shares = {path: counts[path] / total for path, total in in_either.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best is not None and shares[best] >= least_share else None
