"""Which files a change can have broken."""

import posixpath
import re
import sys
from collections.abc import Iterator

import msgspec

from syncbot.audit.context import Context
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import Binding, Class, Function, ModuleSummary, Reference
from syncbot.text.source import SourceTree


def touched(before: SourceTree, after: SourceTree) -> frozenset[str]:
    return frozenset(path for path in {*before, *after} if path not in after or not before.holds(after[path]))


def dependents(context: Context, paths: frozenset[str]) -> frozenset[str]:
    """The files that mention a path or a definition which these paths had in `context.earlier`, and no longer have."""
    names = {name for path in paths & context.earlier.keys() for name in _withdrawn(context, path)}
    files = context.fork.written_in() if names else ()
    return frozenset(file.path for file in files if any(name in file.text for name in names))


def users_of_lines(context: Context, paths: frozenset[str], lines: str) -> frozenset[str]:
    """Those dependents that a change of some lines can have broken: by a name in them, or by a new signature."""
    names: set[str] = set()
    for path in paths & context.earlier.keys():
        old, new = _summaries(context, path)
        left = {name for name, _ in _interface(new)}
        own = (name for name in _withdrawn(context, path) if not _is_from_the_standard_library(old.bindings.get(name)))
        names.update(name for name in own if name in left or name in lines)
    pattern = re.compile("|".join(rf"{name}(?<!\w{name})\b" for name in map(re.escape, sorted(names))))
    files = (file for file in context.fork.written_in() if any(name in file.text for name in names))
    return frozenset(file.path for file in files if pattern.search(file.text))


def _is_from_the_standard_library(value: Binding) -> bool:
    return isinstance(value, Reference) and value.dotted.partition(".")[0] in sys.stdlib_module_names


def _summaries(context: Context, path: str) -> tuple[ModuleSummary, ModuleSummary]:
    """Of the file before and now. They are empty if it was no Python."""
    before, after = context.earlier[path], context.fork.get(path)
    if before.language != "python":
        return ModuleSummary(), ModuleSummary()
    old = context.cached(before, summarize_module, ModuleSummary)
    return old, context.cached(after, summarize_module, ModuleSummary) if after else ModuleSummary()


def _withdrawn(context: Context, path: str) -> Iterator[str]:
    if path not in context.fork:
        folder, name = posixpath.split(path)
        yield posixpath.basename(folder) if name == "__init__.py" else posixpath.splitext(name)[0]
        if folder not in context.fork.folders:
            yield posixpath.basename(folder)
    old, new = _summaries(context, path)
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
