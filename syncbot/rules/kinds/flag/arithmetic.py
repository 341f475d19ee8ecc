"""The formulas by which a rule converts a flag's number, such as `value // ranks`."""

import ast
import operator
from collections.abc import Callable, Mapping

from syncbot.errors import InvalidValueError

_OPERATIONS: Mapping[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_MAX_LENGTH = 200


def names_in(formula: str) -> list[str]:
    """The names that a formula uses. It is refused if `calculate` could not work it out."""
    try:
        return _names(ast.parse(formula.strip() if len(formula) <= _MAX_LENGTH else "", mode="eval").body)
    except (SyntaxError, ValueError):
        raise InvalidValueError(
            f"`{formula[:_MAX_LENGTH]}` is not a formula",
            f"Use names, whole numbers, brackets, +, -, * and //, in at most {_MAX_LENGTH} characters.",
        ) from None


def _names(node: ast.expr) -> list[str]:
    match node:
        case ast.Name(name):
            return [name]
        case ast.Constant(number) if type(number) is int:
            return []
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
            return _names(left) + _names(right)
    raise ValueError


def calculate(formula: str, texts: Mapping[str, str]) -> int | None:
    """None unless every name that it uses, and the result, is a whole number above zero."""
    numbers = {name: int(text) for name, text in texts.items() if text.isdecimal() and len(text) <= _MAX_LENGTH}
    if not all(numbers.get(name) for name in names_in(formula)):
        return None
    try:
        result = _value(ast.parse(formula.strip(), mode="eval").body, numbers)
    except ZeroDivisionError:
        return None
    return result if result > 0 else None


def _value(node: ast.expr, numbers: Mapping[str, int]) -> int:
    if isinstance(node, ast.BinOp):
        return _OPERATIONS[type(node.op)](_value(node.left, numbers), _value(node.right, numbers))
    return numbers[node.id] if isinstance(node, ast.Name) else int(ast.literal_eval(node))
