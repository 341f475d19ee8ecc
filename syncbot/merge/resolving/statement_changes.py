"""What one side did to the statements of some Python: which it replaced, in which suite, and by what."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncbot.text import lines
from syncbot.text.python.syntax import FunctionNode

_SUITES = ("body", "handlers", "cases", "orelse", "finalbody")


class StatementChange(NamedTuple):
    owners: tuple[ast.AST, ...]
    """The base's nodes around it, from the module inwards."""
    suite: list[ast.stmt]
    """The base's own list."""
    start: int
    end: int
    new: list[ast.stmt]

    @property
    def old(self) -> list[ast.stmt]:
        return self.suite[self.start : self.end]

    @property
    def functions(self) -> list[FunctionNode]:
        return [owner for owner in self.owners if isinstance(owner, FunctionNode)]

    @property
    def is_in_place(self) -> bool:
        """Whether it only gave other values to the same targets, in the same order."""
        old, new = ([_targets(each) for each in side] for side in (self.old, self.new))
        return old == new and all(old)

    @property
    def position(self) -> float:
        """Sorts changes as the file has them."""
        if self.start < self.end:
            return getattr(self.suite[self.start], "lineno", 0)
        if self.suite and not self.start:
            return getattr(self.suite[0], "lineno", 0) - 0.1
        # Below one line, the innermost suite ends first, and a new clause follows the suite above it.
        above, depth = (
            (self.suite[self.start - 1], len(self.owners)) if self.suite else (self.owners[-1], len(self.owners) - 0.1)
        )
        return (getattr(above, "end_lineno", 0) or 0) + 0.5 / depth

    def overlaps(self, other: "StatementChange") -> bool:
        if self.suite is other.suite:
            return self.start < other.end and other.start < self.end
        return any(node in two.owners for one, two in ((self, other), (other, self)) for node in one.old)


def _targets(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Assign):
        return [ast.dump(target) for target in statement.targets]
    return [ast.dump(statement.target)] if isinstance(statement, ast.AnnAssign) else []


def _head(node: ast.AST) -> str:
    """A statement without the statements in it."""
    values = (value for name, value in ast.iter_fields(node) if name not in _SUITES)
    parts = ([*map(_dumped, value)] if isinstance(value, list) else _dumped(value) for value in values)
    return f"{type(node).__name__}{[*parts]}"


def _dumped(value: object) -> str:
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def statement_changes(base: ast.AST, side: ast.AST, owners: tuple[ast.AST, ...] = ()) -> Iterator[StatementChange]:
    """A statement whose head changed counts as replaced whole."""
    owners += (base,)
    for name in (name for name in _SUITES if hasattr(base, name)):
        old, new = getattr(base, name), getattr(side, name)
        heads = [_head(each) for each in old], [_head(each) for each in new]
        for start, end, new_start, new_end in lines.hunks(*heads):
            yield StatementChange(owners, old, start, end, new[new_start:new_end])
        for index, new_index in lines.matches(*heads).items():
            yield from statement_changes(old[index], new[new_index], owners)


def moves_a_statement(changes: Sequence[StatementChange]) -> bool:
    """Whether one of a side's changes writes a statement that another removes."""
    removed = {ast.dump(node): index for index, change in enumerate(changes) for node in change.old}
    return bool(removed) and any(
        removed.get(ast.dump(node), index) != index
        for index, change in enumerate(changes)
        for new in change.new
        for node in ast.walk(new)
        if isinstance(node, ast.stmt)
    )


def shape_with(base: ast.Module, changes: Sequence[StatementChange]) -> str:
    """The dump of the base with changes that do not overlap. Insertions at one place keep their order."""
    saved = [(change.suite, list(change.suite)) for change in changes]
    for change in sorted(changes, key=lambda each: (each.start, each.end))[::-1]:
        change.suite[change.start : change.end] = change.new
    shape = ast.dump(base)
    for suite, statements in saved:
        suite[:] = statements
    return shape
