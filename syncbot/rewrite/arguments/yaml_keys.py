"""Settings under a YAML key, in a YAML file or wherever YAML is embedded: documents, here-documents, strings."""

import re
from collections.abc import Iterator, Sequence

from syncbot.rewrite.arguments.items import FlowArguments, yaml_pair
from syncbot.rewrite.arguments.model import Arguments, Option, UnwritableError, Word
from syncbot.rewrite.draft import Splice
from syncbot.text.python.tokens import CodeMap

_LINE = re.compile(r"( *)([^\r\n]*)(?:\r?\n|\Z)")
_BLOCK_PAIR = re.compile(r"([\w-]+):[ \t]+([^\s#|>&*][^\r\n]*?)[ \t]*(?:(?<=[ \t])#.*)?")
_FLOW_PAIR = re.compile(r"[{,]\s*([\w-]+):\s+([^\s,{}\[\]]+)(?=\s*[,}])")


def _word(match: re.Match[str], group: int) -> Word:
    return Word(match[group].strip("\"'"), *match.span(group), re.search(r"[${<]", match[group]) is not None)


class BlockArguments(Arguments):
    """A YAML mapping with one key on each line."""

    is_mapping = True
    role = "value"

    def __init__(self, source: str, words: list[Word], parent_end: int, has_others: bool, in_f_string: bool) -> None:
        self._source = source
        self.words = words
        self._parent_end = parent_end
        self._has_others = has_others
        self._in_f_string = in_f_string

    def replace(self, first: int, last: int, options: Sequence[Option]) -> list[Splice]:
        start, end = self.words[first].start, self.words[last].end
        line_start = self._source.rfind("\n", 0, start)
        separator = self._source[line_start - (self._source[line_start - 1] == "\r") : start]
        text = separator.join(map(yaml_pair, options))
        if self._in_f_string and "{" in text:
            raise UnwritableError("the YAML is inside an f-string")
        return [Splice(start, end, text)]

    def remove(self, indexes: Sequence[int]) -> list[Splice]:
        splices = []
        for key in (self.words[index] for index in indexes if index % 2 == 0):
            line = _LINE.match(self._source, self._source.rfind("\n", 0, key.start) + 1)
            assert line is not None
            splices.append(Splice(*line.span(), ""))
        if len(indexes) == len(self.words) and not self._has_others:  # an empty mapping, not null
            splices.append(Splice(self._parent_end, self._parent_end, " {{}}" if self._in_f_string else " {}"))
        return splices


def scan_yaml_keys(source: str, parents: Sequence[str], is_python: bool) -> Iterator[Arguments]:
    """The mappings under any of the parent keys."""
    names = "|".join(map(re.escape, parents))
    for parent in re.finditer(rf"(?m)^([ -]*)(?:{names}):(?:[ \t]*(?:#.*)?\r?\n|[ \t]+(\{{.*\}}))", source):
        code = CodeMap(source) if is_python else None
        if code and code.is_code(parent.end(1)):
            continue
        if parent[2]:
            pairs = _FLOW_PAIR.finditer(source, *parent.span(2)) if parent[2].count("{") == 1 else ()
            yield FlowArguments(source, [_word(pair, group) for pair in pairs for group in (1, 2)])
        else:
            in_f_string = code is not None and code.is_in_f_string(parent.end(1))
            yield _block(source, parent, in_f_string)


def _block(source: str, parent: re.Match[str], in_f_string: bool) -> BlockArguments:
    words: list[Word] = []
    indent, has_others = None, False
    for line in _LINE.finditer(source, parent.end()):
        if not line[2].strip() or line[2].startswith("#"):
            continue
        if len(line[1]) <= len(parent[1]):
            break
        indent = indent or len(line[1])
        pair = _BLOCK_PAIR.fullmatch(source, *line.span(2)) if len(line[1]) == indent else None
        if pair and '"""' not in pair[2] and "'''" not in pair[2] and pair[2].count("[") == pair[2].count("]"):
            words += (_word(pair, 1), _word(pair, 2))
        else:
            has_others = True
    return BlockArguments(source, words, source.index(":", parent.end(1)) + 1, has_others, in_f_string)
