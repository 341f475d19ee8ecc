"""What a resolver sees: one block, in its file."""

from collections.abc import Iterable

from syncbot.merge.resolving.earlier_versions import EarlierVersions
from syncbot.rules.ruleset import RuleSet
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Block, Segment
from syncbot.text.language import language_of
from syncbot.text.python.tokens import CodeMap


class Site:
    def __init__(
        self, path: str, segments: list[Segment], index: int, rules: RuleSet, earlier_versions: EarlierVersions
    ) -> None:
        before, block, after = segments[index - 1 : index + 2]
        assert isinstance(before, str) and isinstance(block, Block) and isinstance(after, str)
        self.path = path
        self.block = block
        self.before = before
        """The clean text between the previous block and this one."""
        self.after = after
        self.above = conflict_blocks.taking(segments[:index], "ours")
        """The whole file up to the block, with the fork's side of other blocks."""
        self.below = conflict_blocks.taking(segments[index + 1 :], "ours")
        self.language = language_of(path, self.above)
        self.rules = rules
        self.earlier_versions = earlier_versions

    def file_with(self, lines: Iterable[str]) -> str:
        return self.above + "".join(lines) + self.below

    def is_python_code(self) -> bool:
        """Whether the block is in a Python file, and does not start inside a string."""
        return self.language == "python" and CodeMap(self.file_with(self.block.ours)).is_code(len(self.above) - 1)
