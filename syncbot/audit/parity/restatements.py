"""Lines of the mirror that the fork lacks word for word, although nothing of what they say is lost."""

import re

from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.pairs import CodeHunk
from syncbot.text.markdown import fences
from syncbot.text.source import words

_HAVE_HASH_COMMENTS = ("bash", "sh", "shell", "zsh", "python", "py", "yaml", "yml", "toml")
_LINK_FRAGMENT = re.compile(r"(?<=[\w/])#[^\s)>]*(?=[)>])")
_ADDRESS = re.compile(r"https?://[^\s)>]+")
_CODE_OR_ADDRESS = re.compile(r"`[^`]*`(?!_)|\]\([^)]*\)|\w+://\S+")
_FILLER = frozenset({"a", "an", "the", "that", "now", "currently", "also", "just", "simply", "please", "very", "then"})
_NEWER_TYPING = {"Union": "|", "Optional": "| None"} | {
    name: name.lower() for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")
}


def is_restated(files: FileComparison, hunk: CodeHunk, number: int, lost: set[str]) -> bool:
    """`lost` has the words of the mirror's line that the fork's side of the hunk lacks."""
    line, ours = files.mirror.code[number], files.fork.text(hunk.fork)
    if files.mirror.file.language == "python":
        return _only_imports(files, number) or all(_is_respelled(files, word, line, ours) for word in lost)
    if not files.is_prose and not (files.pair.path.endswith(".ipynb") and "](" in line):
        return False
    if block := next((each for each in fences(files.mirror.file.text) if number in each.lines), None):
        return line.startswith("# ") and block.language in _HAVE_HASH_COMMENTS  # Nor are a script's comments compared.
    links_as_much = len(_ADDRESS.findall(ours)) >= len(_ADDRESS.findall(files.mirror.text(hunk.mirror)))
    text = _ADDRESS.sub("", line) if links_as_much else line  # A fork has sites of its own.
    told = lost.intersection(words(_LINK_FRAGMENT.sub("", text)))
    return bool(ours) and told <= _FILLER.difference(words(" ".join(_CODE_OR_ADDRESS.findall(line))))


def is_wrapped_anew(files: FileComparison, hunk: CodeHunk) -> bool:
    """Brackets and commas come and go with the wrapping."""
    theirs, ours = files.mirror.text(hunk.mirror), files.fork.text(hunk.fork)
    layout = re.compile(r"[\s(),\\]")
    return len(hunk.mirror) != len(hunk.fork) and layout.sub("", theirs) == layout.sub("", ours)


def _only_imports(files: FileComparison, number: int) -> bool:
    """An import goes with its uses, which are judged by themselves. Those of a package are its interface."""
    imports = files.summary(files.mirror).imports
    return not files.pair.path.endswith("__init__.py") and any(each.line == number for each in imports)


def _is_respelled(files: FileComparison, word: str, line: str, ours: str) -> bool:
    """A type in today's spelling, or a module before a name that the fork imports from it."""
    if word in _NEWER_TYPING:
        return f"{word}[" in line and _NEWER_TYPING[word] in ours
    imports = files.summary(files.fork).imports
    imported = {(each.module.split(".")[-1], each.name) for each in imports if each.name and each.name in ours}
    after = re.findall(rf"\b{re.escape(word)}\b(?:\.(\w+))?", line)
    return bool(after) and all((word, name) in imported for name in after)
