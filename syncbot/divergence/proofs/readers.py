"""Finds code that may read a file's text or one of its docstrings. To that code, layout and comments are behaviour."""

import ast
import posixpath
import re
from functools import cached_property

from syncbot.divergence.proofs.meaning import Docstring
from syncbot.text.code_lines import code_lines
from syncbot.text.python.syntax import decorators, last_name
from syncbot.text.source import SourceFile, SourceTree, words

_DATA_FOLDER = re.compile(
    r"(?i)(?:^|/)_*(?:fixtures?|test_?-?data|goldens?|snapshots?|expected|cases|templates?|prompts?|skills)_*/"
    r"|(?:^|/)tests?/(?:.*/)?(?:data|resources|inputs?|samples)/"
)
_SOURCE_READER = re.compile(r".*\b(?:getsource|getsourcelines|findsource|getcomments|linecache)\b.*")
_FILE_READER = re.compile(r"\b(?:read_text|read_bytes|open)\(")
_HASHES = re.compile(r"\b(?:hashlib|sha\d*sum|md5sum)\b")
_TEXT_TOOL = r"\b(?:cat|sed|grep|head|tail|awk|cut|diff|cmp|patch|sha\d*sum|md5sum)\b[^|;&\n]*"
_READS_ITSELF = re.compile(
    rf"open\(\s*__file__|\(__file__\)(?:\.resolve\(\))?\.(?:read_|open)|\bLINENO\b|{_TEXT_TOOL}\$\{{?(?:0|BASH_SOURCE)\b"
)
_DOCSTRING_READER = re.compile(r"__doc__|\b(?:getdoc|pydoc|doctest)\b|(?<![\w.])help\(")
_DOCSTRING_LIBRARY = re.compile(r"(?m)^(?:import|from) (fire|argh|docopt|defopt|plac|ply|cmd2?|invoke|jsonargparse)\b")
_IGNORE_DOCSTRINGS = {
    *("staticmethod", "classmethod", "property", "cached_property", "setter", "abstractmethod", "override", "final"),
    *("dataclass", "cache", "lru_cache", "contextmanager", "asynccontextmanager", "overload", "parametrize", "skipif"),
}
_PLAIN_BASES = {"object", "ABC", "Exception", "Protocol", "Generic"}


class TextReaders:
    """It goes by names, and errs towards finding a reader."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree

    def of_file(self, file: SourceFile) -> str | None:
        if _DATA_FOLDER.search(file.path):
            return "It lies in a folder of samples or templates, whose exact text may be read."
        if _READS_ITSELF.search(file.text):
            return "It reads its own text or line numbers."
        reader = next((each for each in self._programs if self._reads(each, file)), None)
        return f"{reader.path} may read its text." if reader else None

    def _reads(self, reader: SourceFile, file: SourceFile) -> bool:
        name = posixpath.basename(file.path)
        if file.language == "python" and (asked := self._sources_asked.get(reader.path)):
            defined = re.findall(r"\b(?:def|class) (\w+)", file.text)
            module = file.path.removesuffix("/__init__.py").removesuffix(".py").split("/")[-2:]
            is_near = reader.path.startswith(posixpath.dirname(file.path))
            is_imported = reader.words.issuperset(module[-1:] if is_near else module)
            if reader is file or is_imported or not asked.isdisjoint(defined):
                return True
        if name not in reader.text:
            return False
        if reader.language == "shell":
            return re.search(_TEXT_TOOL + re.escape(name), reader.text) is not None
        use = _HASHES if file.language in ("yaml", "toml", "json") else _FILE_READER
        return bool(re.search(rf"""["'/]{re.escape(name)}["']""", reader.text) and use.search(reader.text))

    def of_docstring(self, file: SourceFile, docstring: Docstring) -> str | None:
        if ">>>" in docstring.text:
            return "The docstring has a doctest."
        if library := _DOCSTRING_LIBRARY.search(file.text):
            return f"The file uses {library[1]}, which reads docstrings."
        for owner in docstring.owners:
            if unknown := sorted(decorators(owner) - _IGNORE_DOCSTRINGS):
                return f"The decorator `{unknown[0]}` may read the docstring."
            bases = (*owner.bases, *(each.value for each in owner.keywords)) if isinstance(owner, ast.ClassDef) else ()
            if unknown := sorted(set(map(last_name, bases)) - _PLAIN_BASES):
                return f"The base class `{unknown[0]}` may read the docstring."
        names = [owner.name for owner in docstring.owners]
        for reader in self._docstring_readers:
            if reader is file or not reader.words.isdisjoint([*names, _module_name(file.path)]):
                return f"{reader.path} may read the docstring."
        handed_on = next((name for name in names if name in self._values), None)
        return f"`{handed_on}` is handed to other code, which may read the docstring." if handed_on else None

    @cached_property
    def _programs(self) -> list[SourceFile]:
        return list(self.tree.written_in("python", "shell"))

    @cached_property
    def _sources_asked(self) -> dict[str, set[str]]:
        """For each file that asks Python for source text, the names on those lines."""
        files = (each for each in self._programs if re.search("source|getcomments|linecache", each.text))
        return {file.path: set(words(" ".join(_SOURCE_READER.findall(file.text)))) for file in files}

    @cached_property
    def _docstring_readers(self) -> list[SourceFile]:
        files = self.tree.written_in("python")
        return [file for file in files if _DOCSTRING_READER.search(file.text) or _DOCSTRING_LIBRARY.search(file.text)]

    @cached_property
    def _values(self) -> set[str]:
        """The names that are passed, stored or returned without being called, also as a dotted path in a string."""
        dotted = re.compile(r"""\w[.:](\w+)["']""")
        value = re.compile(r"(?:[(\[{,=:]|\breturn\b|\bin\b)\s*(?:\w+\.)*(\w+)\b(?![ \t]*[(.=])")
        imports = re.compile(r"(?m)^(?:from \S+ )?import (?:\([^)]*\)|.*)")
        texts = ("\n".join(code_lines(file)) for file in self.tree.written_in("python"))
        return {name for text in texts for name in (*value.findall(imports.sub("", text)), *dotted.findall(text))}


def _module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix("/__init__.py")).partition(".")[0]
