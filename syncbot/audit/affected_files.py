"""Which files a change can have broken."""

import posixpath
from collections.abc import Iterator

import msgspec

from syncbot.audit.context import Context
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import Binding, Class, Function, ModuleSummary
from syncbot.text.source import SourceTree


def touched(before: SourceTree, after: SourceTree) -> frozenset[str]:
    return frozenset(path for path in {*before, *after} if path not in after or not before.holds(after[path]))


def dependents(context: Context, paths: frozenset[str]) -> frozenset[str]:
    """The files that mention a path or a definition which these paths had in `context.earlier`, and no longer have."""
    names = {name for path in paths & context.earlier.keys() for name in _withdrawn(context, path)}
    return frozenset(file.path for file in context.fork.written_in() if any(name in file.text for name in names))


def _withdrawn(context: Context, path: str) -> Iterator[str]:
    before, after = context.earlier[path], context.fork.get(path)
    if after is None:
        folder, name = posixpath.split(path)
        yield posixpath.basename(folder) if name == "__init__.py" else posixpath.splitext(name)[0]
        if folder not in context.fork.folders:
            yield posixpath.basename(folder)
    if before.language == "python":
        old = context.cached(before, summarize_module, ModuleSummary)
        new = context.cached(after, summarize_module, ModuleSummary) if after else ModuleSummary()
        if new.readable:
            yield from (name for name, _ in set(_interface(old)) - set(_interface(new)))


def _interface(summary: ModuleSummary) -> Iterator[tuple[str, object]]:
    """Each name that other files can use, with the form in which they can."""
    yield from ((name, None) for name in summary.args_writes | summary.defined_names)
    yield from ((name, None) for option in summary.options for name in (option.dest, *option.flags))
    for name, value in summary.bindings.items():
        yield name, _form(value)
        if isinstance(value, Class):
            yield from ((member, (name, _form(each))) for member, each in value.members.items() if member != "__init__")


def _form(value: Binding) -> object:
    if isinstance(value, Class):
        return tuple(value.bases), tuple(value.fields or ()), _form(value.members.get("__init__"))
    return msgspec.structs.replace(value, line=0) if isinstance(value, Function) else None
