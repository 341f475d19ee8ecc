"""One side changed only the layout. The other side's change stands."""

import re
from collections.abc import Collection, Sequence

from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.text.conflict_blocks import taking
from syncbot.text.python.parsing import is_same_code

_WHY = "It changed only the layout, on lines that the other side changed too."
_FREE_ENDS = ("markdown", "json")
"""Elsewhere a space at the end of a line may be data, as in a prompt, a here-document or a patch."""


def skeleton(text_lines: Sequence[str]) -> str:
    """The text without anything that a Python formatter adds or removes."""
    return re.sub(r"""[\s,()\\"']""", "", "".join(text_lines))


def _same_blocks(file: ConflictedFile, one: str, other: str) -> set[int]:
    """The blocks in which two sides differ only in layout."""
    pairs = {index: (getattr(block, one), getattr(block, other)) for index, block in file.blocks.items()}
    if file.language != "python":
        return {index for index, pair in pairs.items() if file.language in _FREE_ENDS and _is_same_text(*pair)}

    def with_side(indexes: Collection[int], side: str) -> str:
        return "".join(taking([each], side if index in indexes else "ours") for index, each in enumerate(file.segments))

    def same(indexes: list[int]) -> set[int]:
        """All at once, and by halves only if that fails, since each try parses the whole file."""
        if not indexes or is_same_code(with_side(set(indexes), one), with_side(set(indexes), other)):
            return set(indexes)
        half = len(indexes) // 2
        return same(indexes[:half]) | same(indexes[half:]) if half else set()

    return same([index for index, (first, second) in pairs.items() if skeleton(first) == skeleton(second)])


def _is_same_text(one: Sequence[str], other: Sequence[str]) -> bool:
    """Blank lines and indentation can mean something. So do a space after a backslash, and two that break a line."""
    return not any(re.search(r"(?:\\\s*|\S  +\r?)$", line) for line in (*one, *other)) and _trimmed(one) == _trimmed(
        other
    )


def _only_laid_out(file: ConflictedFile) -> dict[int, Answer]:
    by_upstream = _same_blocks(file, "theirs", "base") | _same_blocks(file, "theirs", "ours")
    answers = {index: Answer(file.blocks[index].theirs, "fork", _WHY) for index in _same_blocks(file, "ours", "base")}
    return answers | {index: Answer(file.blocks[index].ours, "upstream", _WHY) for index in by_upstream}


def _trimmed(text_lines: Sequence[str]) -> list[str]:
    return [re.sub(r"[ \t]+(?=\r?$)", "", line) for line in text_lines]


def resolve(site: Site) -> Answer | None:
    return site.file.shared(_only_laid_out).get(site.index)


RESOLVER = Resolver(
    name="formatting",
    settles="One side changed only the layout: the same syntax tree for Python, a trailing space in Markdown or JSON.",
    resolve=resolve,
    rank=20,
)
