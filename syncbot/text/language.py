"""Tells what a file is written in, and whether it is well formed."""

import ast
import json
import re
import tomllib
import warnings
from typing import Literal

import yaml

Language = Literal["python", "shell", "yaml", "json", "toml", "prose"]

_BY_SUFFIX: dict[str, Language] = {
    "py": "python",
    "pyi": "python",
    "sh": "shell",
    "bash": "shell",
    "zsh": "shell",
    "sbatch": "shell",
    "slurm": "shell",
    "yaml": "yaml",
    "yml": "yaml",
    "json": "json",
    "ipynb": "json",
    "toml": "toml",
}
_UNPARSABLE_CHARACTERS = re.compile("[\ud800-\udfff]")


def language_of(path: str, text: str) -> Language:
    name = path.rpartition("/")[2]
    if known := _BY_SUFFIX.get(name.rpartition(".")[2].lower()):
        return known
    if re.match(r"#!.*python", text):
        return "python"
    return "shell" if re.match(r"#!.*\b(ba|z|da)?sh\b", text) else "prose"


def parsable_copy(text: str) -> str:
    """The text with a stand-in letter for each undecodable byte, so that every offset holds."""
    return _UNPARSABLE_CHARACTERS.sub("x", text)


def parse_python(text: str) -> ast.Module | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(parsable_copy(text.removeprefix("\ufeff")))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def compiles(text: str) -> bool:
    """Stricter than parsing: a repeated keyword parses, and so does a late import from `__future__`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(parsable_copy(text.removeprefix("\ufeff")), "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True


def is_well_formed(language: Language, text: str) -> bool:
    """Whether Python, YAML, JSON or TOML parses. Anything else counts as well formed."""
    text = parsable_copy(text.removeprefix("\ufeff"))
    try:
        if language == "yaml":
            for _ in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
                pass
        elif language == "json":
            json.loads(text)
        elif language == "toml":
            tomllib.loads(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return False
    return language != "python" or parse_python(text) is not None
