"""Small readers of syntax nodes."""

import ast
from collections.abc import Iterator
from typing import Literal

from syncbot.text.python.summary import CALL, CallArguments, Function, ParserOption

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = FunctionNode | ast.ClassDef
ImportNode = ast.Import | ast.ImportFrom

_KEEP_THE_SIGNATURE = frozenset(
    {
        *("staticmethod", "classmethod", "abstractmethod", "override", "final", "dataclass", "total_ordering"),
        *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "no_grad", "inference_mode", "remote"),
    }
)
_MAKE_A_VALUE = frozenset({"property", "cached_property", "setter", "getter", "deleter", "fixture", "overload"})
_LINKS = (ast.Attribute, ast.Call)
_SUFFIXES = (ast.Call, ast.Subscript)
_LEAF_FIELDS = frozenset({"ctx", "op", "ops", "id", "attr", "arg", "kind", "type_comment"})
_BRANCH_FIELDS = {
    kind: tuple(name for name in kind._fields if name not in _LEAF_FIELDS)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


def children(node: ast.AST) -> list[ast.AST]:
    """`ast.iter_child_nodes` without operators and contexts, which are many and hold nothing."""
    found: list[ast.AST] = []
    for name in _BRANCH_FIELDS[node.__class__]:
        value = getattr(node, name)
        if value.__class__ is list:
            found += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


def chain(node: ast.expr) -> tuple[ast.expr, tuple[str, ...]]:
    """Splits `a.b().c` into its root `a` and the steps after it."""
    steps: list[str] = []
    while isinstance(node, _LINKS):
        steps.append(node.attr if isinstance(node, ast.Attribute) else CALL)
        node = node.value if isinstance(node, ast.Attribute) else node.func
    return node, tuple(reversed(steps))


def last_name(node: ast.expr) -> str:
    """The name that an expression ends in, past calls and subscripts."""
    while isinstance(node, _SUFFIXES):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def string(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def decorators(node: DefinitionNode) -> set[str]:
    return {last_name(decorator) for decorator in node.decorator_list}


def is_wrapped(node: DefinitionNode) -> bool:
    return not decorators(node) <= _KEEP_THE_SIGNATURE


def parameters(arguments: ast.arguments) -> Iterator[ast.arg]:
    yield from (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    yield from filter(None, (arguments.vararg, arguments.kwarg))


def signature(node: FunctionNode) -> Function | None:
    """None for a definition that is not called as written, such as a property."""
    names = decorators(node)
    if names & _MAKE_A_VALUE:
        return None
    given = node.args
    positional = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
    required = positional[: len(positional) - len(given.defaults)]
    required += [name.arg for name, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not default]
    kind: Literal["plain", "static", "class"] = (
        "static" if "staticmethod" in names else "class" if "classmethod" in names else "plain"
    )
    return Function(
        name=node.name,
        line=node.lineno,
        positional=tuple(positional),
        keywords=tuple(parameter.arg for parameter in (*given.args, *given.kwonlyargs)),
        required=tuple(required),
        takes_args=given.vararg is not None,
        takes_kwargs=given.kwarg is not None,
        forwards_kwargs=given.kwarg is not None and _only_forwards(node, given.kwarg.arg),
        kind=kind,
        wrapped=is_wrapped(node),
    )


def _only_forwards(node: FunctionNode, kwargs: str) -> bool:
    inner = list(ast.walk(node))
    reads = sum(isinstance(each, ast.Name) and each.id == kwargs for each in inner)
    return reads == 1 and any(
        isinstance(each, ast.Call)
        and isinstance(each.func, ast.Attribute)
        and (last_name(each.func.value), each.func.attr) == ("super", node.name)
        and any(keyword.arg is None and last_name(keyword.value) == kwargs for keyword in each.keywords)
        for each in inner
    )


def arguments(call: ast.Call) -> CallArguments:
    plain = [argument for argument in call.args if not isinstance(argument, ast.Starred)]
    keywords = {keyword.arg: keyword.lineno for keyword in call.keywords if keyword.arg}
    return CallArguments(len(plain), keywords, unpacks=len(plain) + len(keywords) < len(call.args) + len(call.keywords))


def option(call: ast.Call) -> ParserOption | None:
    """The option that a call such as `parser.add_argument("--x")` or a helper `add_arg(parser, "--x")` defines."""
    callee = last_name(call.func)
    if "arg" not in callee and "option" not in callee:
        return None
    names = tuple(filter(None, map(string, call.args)))
    if callee != "add_argument":
        names = tuple(name for name in names if name.startswith("--") and " " not in name)
    if not names:
        return None
    longest = next((name for name in names if name.startswith("--")), names[0])
    dest = next((string(keyword.value) for keyword in call.keywords if keyword.arg == "dest"), None)
    flags = tuple(name for name in names if name.startswith("-"))
    return ParserOption(flags, dest or longest.lstrip("-").replace("-", "_"), call.lineno)


def contributed_options(node: FunctionNode) -> Iterator[ParserOption]:
    given = {parameter.arg for parameter in parameters(node.args)}
    for statement in node.body:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=parser), attr="add_argument")) as call):
                if parser in given and (defined := option(call)):
                    yield defined


def annotated_class(annotation: ast.expr | None) -> ast.expr | None:
    """The one class that an annotation names, as in `Job` and `Job | None`."""
    match annotation:
        case ast.BinOp(left=left, op=ast.BitOr(), right=ast.Constant(value=None)):
            return annotated_class(left)
        case ast.Name() | ast.Attribute():
            return annotation
    return None
