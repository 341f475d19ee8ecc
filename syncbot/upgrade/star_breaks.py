"""Names that the fork has from `import *`, directly or through a module of its own, and that no longer come with it."""

import ast
from collections.abc import Iterator

from syncbot.text.python import syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.scopes import Deferred
from syncbot.upgrade.fork_code import ForkCode
from syncbot.upgrade.fork_modules import ForkModule
from syncbot.upgrade.report import EngineBreak
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.tracing import AbsentName, TracedModule, Tracer


def star_breaks(code: ForkCode, old: Tracer, new: Tracer, title: str) -> Iterator[EngineBreak]:
    if not any(module.star_imports for module in code.modules):
        return
    for module in code.modules:
        for holder, name, line, is_guarded in _uses(code, old, module):
            source = _source(code, old, holder, name)
            # If the whole module is gone, its import is reported.
            if source in old.files.paths and source in new.files.paths and not _source(code, new, holder, name):
                successor = Successors(old, new).of(f"{source}.{name}")
                yield EngineBreak(
                    kind="import",
                    severity="warning" if is_guarded else "error",
                    path=module.path,
                    line=line,
                    subject=f"{source}.{name}",
                    message=f"`from {source} import *` gives no `{name}` in {title}",
                    successor=successor.dotted if successor else None,
                    guarded=is_guarded,
                )


def _uses(code: ForkCode, tracer: Tracer, module: ForkModule) -> Iterator[tuple[ForkModule, str, int, bool]]:
    """Each name that is asked of one of the fork's modules, with that module."""
    for node, scope in module.names_after_a_star:
        if scope.owner(node.id) is None:
            yield module, node.id, node.lineno, False
    for site in module.imports:
        for each in imports_of(site.node):
            if each.name and not each.is_star and (holder := code.module(module.imported(each.module))):
                yield holder, each.name, each.line, site.is_guarded
    for use in (each for each in module.attributes if not each.is_set):
        owner = tracer.value(module.at(use.node.value, use.scope))
        if isinstance(owner, TracedModule) and (holder := code.module(owner.dotted)):
            yield holder, use.node.attr, use.node.lineno, use.is_guarded or use.node.attr in module.probed


def _source(code: ForkCode, tracer: Tracer, module: ForkModule, name: str, seen: tuple[str, ...] = ()) -> str | None:
    """The module that defines the name for this one."""
    if name in module.module.values:
        return module.name
    for source in (module.imported(each) for each in reversed(module.star_imports)):
        own = code.module(source)
        if own and source not in seen and (found := _source(code, tracer, own, name, (*seen, source))):
            return found
        if _exports(tracer, source, name):
            return source
    return None


def _exports(tracer: Tracer, source: str, name: str) -> bool:
    module = tracer.files.parsed(source)
    if module is None or isinstance(tracer.dotted(f"{source}.{name}"), AbsentName):
        return False
    match module.module.values.get("__all__"):
        case [Deferred(node=ast.List(elts=listed) | ast.Tuple(elts=listed))] if all(map(syntax.string, listed)):
            return name in map(syntax.string, listed) or "__all__." in module.text
    return not name.startswith("_")
