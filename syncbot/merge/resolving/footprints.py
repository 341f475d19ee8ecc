"""What some Python statements read, write and do when they run. Whatever is not known to be harmless acts."""

import ast
import builtins
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from syncbot.text.python import syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.outline import statements
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, ImportNode

Definitions = Mapping[str, set[str]]
"""For each function and class of a file, the names that it uses from outside."""

BUILTINS = frozenset(vars(builtins))
_SEE_EVERY_NAME = frozenset({"globals", "locals", "vars", "dir", "eval", "exec", "__dict__"})
_ONLY_READ = frozenset(
    {
        *("bool", "float", "int", "str", "len", "isinstance", "field", "dataclasses.field", "TypeVar"),
        *("re.compile", "logging.getLogger", "os.getenv", "os.environ.get", "os.path.join"),
    }
)
_MAKE_AN_EMPTY_ONE = frozenset({"dict", "list", "set", "tuple", "object"})
_PLAIN_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "property", "cached_property", "abstractmethod", "override", "dataclass"}
    | {"cache", "lru_cache", "contextmanager", "asynccontextmanager", "no_grad", "inference_mode"}
)
_PLAIN_BASES = BUILTINS | {"ABC", "Enum", "NamedTuple", "Protocol", "TestCase", "TypedDict"}
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Assert, ast.Yield, ast.YieldFrom, ast.While)
_BRANCHES = (ast.ExceptHandler, ast.match_case)
_ACTS = (ast.Await, ast.AugAssign, ast.Delete, ast.For, ast.AsyncFor, ast.With, ast.AsyncWith)
_ITERATES = (ast.comprehension, ast.Starred)


@dataclass
class Footprint:
    """An attribute goes by `.name` alone, so that it is the same through every alias of its object."""

    writes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    stores_on: set[str] = field(default_factory=set)
    """The objects whose attributes it sets. That alone does not count as reading them."""
    needs: set[str] = field(default_factory=set)
    """What its annotations name, and what the functions that it defines or calls use."""
    calls: list[str] = field(default_factory=list)
    acts: bool = False
    """It may change state that has no name here."""
    jumps: bool = False
    """It may decide whether the next statement runs."""
    is_opaque: bool = False
    """It may read or write any name."""

    @property
    def names(self) -> set[str]:
        return self.writes | self.reads | self.stores_on | self.needs

    def add(self, node: ast.AST) -> None:
        self.jumps |= isinstance(node, _JUMPS + _BRANCHES)
        self.acts |= isinstance(node, _ACTS + _ITERATES)
        inner: Iterable[ast.AST | None] = syntax.children(node)
        match node:
            case ast.Attribute(value=ast.Name(id=owner), attr=name, ctx=ast.Store()) if name not in _SEE_EVERY_NAME:
                self.writes.add(f".{name}")
                self.stores_on.add(owner)
                inner = ()
            case ast.Attribute(ctx=ast.Store()):
                self.acts = True
                self.writes.add(_spelt(node))
            case ast.Name(id=name, ctx=context) | ast.Attribute(attr=name, ctx=context):
                self.is_opaque |= name in _SEE_EVERY_NAME
                (self.reads if isinstance(context, ast.Load) else self.writes).add(_spelt(node))
            case ast.Subscript(ctx=ast.Store()) | ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()):
                self.acts = True
            case ast.Global() | ast.Nonlocal():
                self.is_opaque = True
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.AnnAssign():
                self.needs |= _mentioned([node.annotation])
                inner = node.target, node.value
            case ast.Call():
                self._call(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                inner = self._definition(node)
        for child in filter(None, inner):
            self.add(child)

    def _import(self, node: ImportNode) -> None:
        self.acts = True
        for each in imports_of(node):
            self.is_opaque |= each.is_star or each.dotted.startswith("__future__")
            self.writes.add(each.local_name)

    def _call(self, node: ast.Call) -> None:
        callee = ast.unparse(node.func)
        self.calls.append(callee)
        option = syntax.option(node) if callee.endswith(".add_argument") else None
        if option and option.flags:  # not a positional argument, whose place matters
            self.writes |= {*option.flags, f".{option.dest}"}
            self.writes |= {
                f"--{flag[5:]}" for flag in option.flags if flag.startswith("--no-")
            }  # argparse may make it
        elif callee not in _ONLY_READ and (callee not in _MAKE_AN_EMPTY_ONE or node.args):
            self.acts = True
            self.jumps |= syntax.last_name(node) in ("exit", "_exit", "quit", "abort", "skip", "error")

    def _definition(self, node: DefinitionNode) -> list[ast.expr | None]:
        """Returns the expressions that are worked out at once."""
        self.writes |= {node.name, f".{node.name}"}
        self.needs |= outside_names(node)
        given: list[ast.expr | None] = []
        for decorator in node.decorator_list:
            is_a_mark = ast.unparse(decorator).startswith("pytest.mark.")
            self.acts |= not is_a_mark and syntax.last_name(decorator) not in _PLAIN_DECORATORS
            given += (
                [*decorator.args, *(each.value for each in decorator.keywords)] if type(decorator) is ast.Call else []
            )
        if isinstance(node, FunctionNode):
            return [*given, *node.args.defaults, *node.args.kw_defaults]
        body = footprint(node.body, {})
        self.acts |= body.acts or bool(node.keywords) or not {*map(syntax.last_name, node.bases)} <= _PLAIN_BASES
        self.reads |= body.reads - body.writes
        self.is_opaque |= body.is_opaque
        return given


def footprint(nodes: Iterable[ast.AST], definitions: Definitions) -> Footprint:
    found = Footprint()
    for node in nodes:
        found.add(node)
    found.acts |= any(callee in definitions for callee in found.calls)  # the file's own `field` or `len`
    # A property's setter.
    found.acts |= bool(found.stores_on) and any(name[0] == "." and name[1:] in definitions for name in found.writes)
    waiting, reached = list(found.reads), set[str]()
    while waiting:
        fresh = definitions.get(waiting.pop().lstrip("."), set()) - reached
        reached |= fresh
        waiting += fresh
    found.needs |= reached
    return found


def definitions_in(trees: Iterable[ast.Module | None]) -> Definitions:
    found: dict[str, set[str]] = {}
    for node, _ in (pair for tree in trees for pair in statements(tree)):
        if isinstance(node, DefinitionNode):
            found.setdefault(node.name, set()).update(outside_names(node))
    return found


def outside_names(node: DefinitionNode) -> set[str]:
    """The names in a definition, without a function's own variables."""
    if isinstance(node, ast.ClassDef):
        parts = (outside_names(each) if isinstance(each, DefinitionNode) else _mentioned([each]) for each in node.body)
        return _mentioned([*node.bases, *node.decorator_list]).union(*parts)
    inner = list(ast.walk(node))
    own = {each.arg for each in syntax.parameters(node.args)}
    own |= {each.id for each in inner if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    own -= {name for each in inner if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}
    at_once = _mentioned([node.args, *node.decorator_list])
    return {_spelt(each) for each in inner if isinstance(each, ast.Name | ast.Attribute)} - own | at_once


def _mentioned(nodes: Iterable[ast.AST]) -> set[str]:
    return {_spelt(each) for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)}


def _spelt(node: ast.Name | ast.Attribute) -> str:
    return node.id if isinstance(node, ast.Name) else f".{node.attr}"


def compared_in(trees: Iterable[ast.Module | None]) -> list[set[str]]:
    """The names that meet in each comparison and assertion."""
    nodes = (node for tree in trees if tree for node in ast.walk(tree))
    return [_mentioned([node]) for node in nodes if isinstance(node, ast.Compare | ast.Assert)]
