"""Decides whether a change of the fork's and one of upstream's to Python statements have no bearing on each other."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from syncbot.merge.resolving.footprints import BUILTINS, Definitions, Footprint, footprint
from syncbot.merge.resolving.ranges import bound_one_range
from syncbot.merge.resolving.statement_changes import StatementChange
from syncbot.text.python.syntax import DefinitionNode, ImportNode

_Assignment = ast.Assign | ast.AnnAssign
_CATCHES = (ast.Try, ast.TryStar, ast.With, ast.AsyncWith)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


class FileFacts(NamedTuple):
    """From the fork's and upstream's version of the whole file."""

    definitions: Definitions
    compared: list[set[str]]


def are_independent(first: StatementChange, second: StatementChange, facts: FileFacts) -> bool:
    """`first` comes first in the file."""
    one, other = (footprint([*each.old, *each.new], facts.definitions) for each in (first, second))
    if first.overlaps(second) or one.is_opaque or other.is_opaque:
        return False
    if _is_another_branch(first, second, one):
        return True
    if first.functions != second.functions:
        # They do not run one after the other, so only names can link them. A change in a function changes that.
        for change, rest, found in ((first, second, one), (second, first, other)):
            own = {each.name for each in change.functions if each not in rest.functions}
            found.writes |= own | {f".{name}" for name in own}
        return not _share_a_written_name(one, other)
    if one.jumps or other.jumps or _share_a_written_name(one, other):
        return False
    if any(names & one.writes and names & other.writes for names in facts.compared):
        return False  # such as a size and its limit
    if _sets_a_value(first) and _sets_a_value(second) and bound_one_range(one.writes, other.writes):
        return False
    if first.suite is second.suite and not _fit_in_one_suite(first, second, one, other):
        return False
    return _have_separate_effects(first, second, one, other)


def _sets_a_value(change: StatementChange) -> bool:
    return not all(isinstance(each, DefinitionNode) for each in change.new)


def _share_a_written_name(one: Footprint, other: Footprint) -> bool:
    return bool(one.writes & other.names or other.writes & one.names)


def _is_another_branch(first: StatementChange, second: StatementChange, found: Footprint) -> bool:
    """The first adds to a branch, and the second adds an `elif` after it. No run takes both."""
    owner = first.owners[-1]
    if not isinstance(owner, ast.If) or first.suite is not owner.body or second.suite is not owner.orelse:
        return False
    if first.old or found.jumps or any(isinstance(each, _LOOPS) for each in first.owners):
        return False
    match second.new:
        case [ast.If(orelse=rest)] if [*map(ast.dump, rest)] == [*map(ast.dump, owner.orelse)]:
            # What the later branches do too may be needed in every branch, and so in the new one.
            later = footprint(rest, {})
            return found.writes.isdisjoint(later.writes) and set(found.calls).isdisjoint(later.calls)
    return False


def _have_separate_effects(first: StatementChange, second: StatementChange, one: Footprint, other: Footprint) -> bool:
    if one.stores_on & other.reads or other.stores_on & one.reads:
        return False  # `str(job)` and `job.size` may depend on any attribute of `job`
    if not one.acts and not other.acts:
        return True
    if (one.reads | one.stores_on) & (other.reads | other.stores_on) - BUILTINS:
        return False
    if one.acts and other.acts:
        return _keeps_its_calls(first) and _keeps_its_calls(second)
    # Through an alias, what acts may reach any object. So the other must use none, or have its place before that.
    quiet = other if one.acts else one
    uses_an_object = bool(quiet.reads - BUILTINS or quiet.stores_on)
    return not uses_an_object or (quiet is one and first.is_in_place)


def _keeps_its_calls(change: StatementChange) -> bool:
    """Whether variables still get their values from the same calls, with other arguments."""
    old, new = footprint(change.old, {}), footprint(change.new, {})
    sets_variables = all(isinstance(each, ast.Name) for node in change.new for each in _targets(node))
    return change.is_in_place and sets_variables and old.calls == new.calls


def _targets(node: ast.stmt) -> list[ast.expr]:
    return list(node.targets) if isinstance(node, ast.Assign) else [node.target] if type(node) is ast.AnnAssign else []


def _fit_in_one_suite(first: StatementChange, second: StatementChange, one: Footprint, other: Footprint) -> bool:
    owner = first.owners[-1]
    if all(any(name.startswith("__") for name in each.writes) for each in (one, other)):
        return False  # special methods come in sets, as `__eq__` and `__hash__` do
    if isinstance(owner, ast.ClassDef) and not _keep_the_fields_sound(first, second):
        return False
    if _values(first.new) & _values(second.new) and not _values(first.old) & _values(second.old):
        return False
    if first.is_in_place or second.is_in_place or not first.new or not second.new:
        return True
    # Neither has a place in the base that says which comes first.
    new = [*first.new, *second.new]
    if any(isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant) for each in new):
        return False  # a docstring belongs to what is right above it
    if isinstance(second.new[0], ImportNode):
        return False  # the other order has the import first
    if (one.acts or other.acts) and any(isinstance(each, _CATCHES) for each in first.owners):
        return False  # after an exception, it would show which of the two had run
    if not first.functions and any(found.acts and _runs(each) for each, found in ((first, one), (second, other))):
        return False  # it may look up what the module has by then, as `unittest.main()` does
    # An object may keep its attributes in order, as a network does its layers.
    return not all(_stores_an_object(each.new) for each in (first, second))


def _keep_the_fields_sound(first: StatementChange, second: StatementChange) -> bool:
    """The order of fields is that of positional arguments and of an enum's values, and equal values are aliases."""
    changes = (first, second)
    fields = [[each for each in (*change.old, *change.new) if isinstance(each, _Assignment)] for change in changes]
    if not all(fields):
        return True
    if not first.is_in_place and not second.is_in_place:
        return False
    values = [each.value for some in fields for each in some]
    is_counted = any(isinstance(value, ast.BinOp) or (value and "auto" in ast.unparse(value)) for value in values)
    has_a_default = {value is not None for value in values}
    return len(has_a_default) == 1 and not is_counted and not _values(first.new) & _values(second.new)


def _values(nodes: Iterable[ast.stmt]) -> set[object]:
    """The numbers and words that are assigned. Two names that come to share one may be two codes that clash."""
    values = (node.value for node in nodes if isinstance(node, _Assignment))
    return {
        each.value if isinstance(each, ast.Constant) else ast.dump(each)
        for each in values
        if each and not (isinstance(each, ast.Constant) and (each.value is None or isinstance(each.value, bool)))
        if isinstance(each, ast.Constant | ast.BinOp | ast.UnaryOp | ast.Tuple)
    }


def _runs(change: StatementChange) -> bool:
    return not all(isinstance(each, DefinitionNode | ImportNode) for each in change.new)


def _stores_an_object(nodes: Iterable[ast.stmt]) -> bool:
    assignments = (each for node in nodes if not isinstance(node, DefinitionNode) for each in ast.walk(node))
    return any(
        isinstance(target, ast.Attribute) and not isinstance(each.value, ast.Constant)
        for each in assignments
        if isinstance(each, _Assignment)
        for target in _targets(each)
    )
