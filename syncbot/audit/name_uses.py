"""Reads which names each line of a file uses. An option is one name in all its spellings: `--a-b`, `a-b` and `a_b`."""

import re
from collections.abc import Collection, Iterable

from syncbot.rules.kinds.name.collisions import lines_using
from syncbot.text.code_lines import code_lines
from syncbot.text.language import COMMENT_LINE, is_prose
from syncbot.text.markdown import fences
from syncbot.text.source import SourceFile

NAME = re.compile(r"(?P<dashes>(?<![\w-])--(?:no-)?)?(?P<name>\w++(?:-\w++)*+(?:-(?=[\"'{$%]))?)", re.ASCII)
_INDENTS = ("    ", "\t")


def names_in(text: str) -> set[str]:
    """Each with `_` for `-`. Outside a flag a dash may be a minus, so the parts count too."""
    found: set[str] = set()
    for match in NAME.finditer(text):
        found.add(match["name"].replace("-", "_"))
        if not match["dashes"]:
            found.update(filter(None, match["name"].split("-")))
    return found


def overlapping(names: Iterable[str], others: Collection[str]) -> set[str]:
    """The names that are among the others. One that ends in `_` is completed at run time, so it may be any of them."""
    starts = tuple(filter(_is_start, others))
    return {
        name
        for name in names
        if name in others
        or name.startswith(starts)
        or (_is_start(name) and any(other.startswith(name) for other in others))
    }


def _is_start(name: str) -> bool:
    return name.endswith("_") and name.strip("_") != "" and not name.startswith("__")


def is_word(name: str) -> bool:
    """Whether it could stand in a sentence."""
    return name.isalpha() and not re.search("[a-z]{2}[A-Z]|[A-Z]{2}[a-z]", name)


def used_names(file: SourceFile, wanted: Collection[str]) -> dict[int, set[str]]:
    """By line, counted from 0, the names that overlap the wanted ones. Comments and words of sentences use none."""
    heads = {name.strip("_").partition("_")[0] for name in wanted}
    if not any(head in file.text for head in heads):
        return {}
    found: dict[int, set[str]] = {}
    is_page = is_prose(file.path, file.language)
    examples = _example_lines(file) if is_page else set()
    for index, line in enumerate(code_lines(file)):
        if not any(head in line for head in heads) or (COMMENT_LINE.match(line) and (index in examples or not is_page)):
            continue
        if is_page and index not in examples:
            line = " ".join(each[0] for each in NAME.finditer(line) if each["dashes"] or _is_identifier(each["name"]))
        flags = {each["name"] for each in NAME.finditer(line) if each["dashes"]}
        found[index] = {name for name in names_in(line) if name in flags or not is_word(name)}
    related = overlapping(set().union(*found.values()), wanted)
    found = {index: names & related for index, names in found.items() if names & related}
    for use, indexes in lines_using(file.text, file.language, list(filter(is_word, wanted))).items():
        for index in indexes & examples if is_page else indexes:
            found.setdefault(index, set()).add(use.name)
    return found


def quoted_names(file: SourceFile, index: int) -> set[str]:
    """The names that a line of a page or a comment shows as code."""
    line = file.lines[index]
    if index in _example_lines(file):
        return names_in(line)
    return names_in(" ".join(re.split("`+", line)[1::2])) | {name for name in names_in(line) if not is_word(name)}


def _is_identifier(name: str) -> bool:
    return not all(map(is_word, name.split("-")))


def _example_lines(page: SourceFile) -> set[int]:
    """Those of a page that a reader would copy and run."""
    if page.language == "markdown":
        return {number - 1 for fence in fences(page.text) for number in fence.lines}
    return {index for index, line in enumerate(page.lines) if page.language == "rst" and line.startswith(_INDENTS)}
