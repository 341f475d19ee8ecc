"""The names that a file takes from a module which stays upstream's. That module still defines them so."""

import ast
import re
from collections.abc import Iterator

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.python_outline import defined_in
from syncbot.rules.kinds.module import ModuleRule, Modules
from syncbot.rules.kinds.name import Names
from syncbot.text.markdown import fences
from syncbot.text.python.bindings import absolute, imports_of, shorthands
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import ImportNode, chain, last_name, string

_FROM_IMPORT = re.compile(r"from [\w.]+ import (?:\([^()]*\)|[\w, ]+)")


def keep_names(draft: Draft, modules: Modules, names: Names) -> None:
    kept = {name: rule for tree in _trees(draft) for name, rule in _kept_names(tree, draft.path, modules)}
    changes = Changes()
    for name, rule in kept.items():
        if names.in_identifier(name) != name:
            for use in re.finditer(rf"\b{re.escape(name)}\b", draft.text):
                if draft.is_free(*use.span()):  # the import is what asks for review
                    changes.hold(use.span(), rule.id, review=False)
    draft.apply(changes)


def _trees(draft: Draft) -> Iterator[ast.Module]:
    """The file or a page's code blocks. Of text that does not parse, such as a script, the imports alone."""
    if draft.language == "python" and (tree := parse_python(draft.text)):
        yield tree
        return
    blocks = [fence.code for fence in fences(draft.text)] if draft.language == "markdown" else []
    yield from filter(None, map(parse_python, [*blocks, *_FROM_IMPORT.findall(draft.text)]))


def _kept_names(tree: ast.Module, path: str, modules: Modules) -> Iterator[tuple[str, ModuleRule]]:
    bound = {local: absolute(dotted, path) for local, (dotted, _) in shorthands(tree).items()}
    nodes = [node for node in ast.walk(tree) if isinstance(node, ImportNode | ast.Assign | ast.Attribute | ast.Call)]
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=local)], value=ast.Call(func=callee, args=[module, *_])):
                if last_name(callee) in ("import_module", "importorskip"):
                    bound[local] = string(module) or local

    def keeper(dotted: str) -> ModuleRule | None:
        rule = modules.match(dotted)
        return rule if rule and rule.to is None else None

    def keeper_of(node: ast.expr) -> ModuleRule | None:
        root, steps = chain(node)
        return keeper(".".join([bound.get(root.id, root.id), *steps])) if isinstance(root, ast.Name) else None

    for node in nodes:
        if isinstance(node, ImportNode):
            for each in imports_of(node):
                if isinstance(node, ast.ImportFrom) and (rule := keeper(absolute(each.dotted, path))):
                    yield from ((name, rule) for name in ([each.name] if each.name else _unbound(tree)))
        elif isinstance(node, ast.Attribute) and (rule := keeper_of(node.value)):
            yield node.attr, rule
        elif isinstance(node, ast.Call):
            if rule := keeper_of(node.func):
                yield from ((keyword.arg, rule) for keyword in node.keywords if keyword.arg)
            # As in `getattr(module, "name")` and `patch.object(module, "name")`.
            name = string(node.args[1]) if len(node.args) > 1 else None
            if name and name.isidentifier() and (rule := keeper_of(node.args[0])):
                yield name, rule


def _unbound(tree: ast.Module) -> list[str]:
    """The names that may come from an import of `*`."""
    imports = (each for node in ast.walk(tree) if isinstance(node, ImportNode) for each in imports_of(node))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return sorted(used - defined_in(tree) - {each.local_name for each in imports})
