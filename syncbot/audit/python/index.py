"""Finds the modules that may define a name, without parsing the others when only a few files are audited."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import tee

from syncbot.audit.context import Context
from syncbot.audit.python.modules import is_program
from syncbot.text import lines
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import Class, ModuleSummary
from syncbot.text.source import SourceFile

_SHARE_WORTH_AN_INDEX = 1 / 8


def is_broad(context: Context) -> bool:
    """Whether so much is audited or merged that reading every module once beats searching them for each name."""
    modules = context.fork.written_in("python")
    merged = sum(not context.earlier.holds(file) for file in modules) if context.earlier else 0
    return is_worth_an_index(max(len(context.files("python")), merged), len(modules))


def is_worth_an_index(checked: int, modules: int) -> bool:
    return checked > _SHARE_WORTH_AN_INDEX * modules


def last_word(name: str) -> str:
    """`Engine` for both `rollout_engine` and `HTTPEngine`."""
    return str(re.findall(r"[A-Z]?[a-z\d]*$", name)[0]).capitalize()


def classes_of(summary: ModuleSummary) -> list[Class]:
    return [value for value in (*summary.bindings.values(), *summary.inner_classes) if isinstance(value, Class)]


class ModuleIndex:
    """The summaries of the fork's modules and scripts, each read when it is first needed.

    Stubs are left out: one that still declares a name must not hide that the code has lost it.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._files = {file.path: file for file in context.fork.written_in("python") if is_program(file.path)}
        self._is_broad = is_broad(context)
        self._searches: dict[str, Iterator[str]] = {}

    def __getitem__(self, path: str) -> ModuleSummary:
        """A namespace package's missing `__init__.py` is empty; a binary file or a lone stub may define anything."""
        if path in self._files:
            return self.of(self._files[path])
        return ModuleSummary(readable=path not in self._context.fork and f"{path}i" not in self._context.fork)

    def of(self, file: SourceFile) -> ModuleSummary:
        return self._context.cached(file, summarize_module, ModuleSummary)

    def all(self) -> Iterator[tuple[str, ModuleSummary]]:
        return ((path, self[path]) for path in self._files)

    def about(self, name: str) -> Iterator[tuple[str, ModuleSummary]]:
        """At least the modules that define or set the name, or have a class that ends in it or is derived from it."""
        return ((path, self[path]) for path in self.paths_about(name))

    def paths_about(self, name: str) -> Iterable[str]:
        """The paths of `about`. A search goes only as far as it is followed, and no part of it is made twice."""
        self._searches[name], search = tee(self._searches.get(name) or self._search(name))
        return search

    def may_have(self, name: str, names: Callable[[ModuleSummary], Iterable[str]]) -> bool:
        """Whether it is among these names of any module, or in the text of one that cannot be read."""
        return any(not summary.readable or name in names(summary) for _, summary in self.about(name))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, summary in self.all():
            names = _names(summary) if summary.readable else self._context.cached(self._files[path], _words, set[str])
            for name in names:
                found.setdefault(name, []).append(path)
        return found

    def _search(self, name: str) -> Iterator[str]:
        if not self._is_broad:
            return (path for path, file in self._files.items() if file.scanned(_may_define, name))
        # A file that cannot be read must excuse no more here than it does in a search, which is what a merge makes.
        paths = self._by_name.get(name, [])
        return (path for path in paths if self[path].readable or self._files[path].scanned(_may_define, name))


def _spellings(name: str) -> set[str]:
    return {name, name.replace("_", "-")}


@cache
def _definition(name: str) -> re.Pattern[str]:
    word = f"(?:{'|'.join(map(re.escape, sorted(_spellings(name))))})"
    before = r"""def |class .*|import .*|["']-*|\b(?:as|for) [\w., (]*"""
    return re.compile(rf"(?:{before}){word}\b|{word}\b(?:\s*:|[^\n(]*=)|^\s*{word},")


def _may_define(file: SourceFile, name: str) -> bool:
    if name not in file.text and ("_" not in name or name.replace("_", "-") not in file.text):
        return False
    if file.conflict_line:
        return not file.words.isdisjoint(f"{dashes}{each}" for each in _spellings(name) for dashes in ("", "--"))
    return any(_definition(name).search(line) for each in _spellings(name) for line in _lines_with(each, file))


def _lines_with(text: str, file: SourceFile) -> Iterator[str]:
    return (file.text[start:end] for start, end in lines.spans_with(text, file.text))


def _names(summary: ModuleSummary) -> set[str]:
    names = summary.defined_names | summary.set_attributes | summary.bindings.keys()
    names.update(name for option in summary.options for name in (option.dest, *option.flags))
    for each in classes_of(summary):
        names.add(last_word(each.name))
        names.update(base.steps[-1] for base in each.bases if base)
    return names


def _words(file: SourceFile) -> set[str]:
    return {spelling for word in file.words for spelling in (word, word.strip("-").replace("-", "_"))}
