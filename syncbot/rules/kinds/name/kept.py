"""Decides, for each place where a name stands in a file, whether it keeps upstream's spelling."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from typing import Literal, NamedTuple

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.rules.kinds.name import addresses, credits, encoded, legal, packages, published
from syncbot.rules.kinds.name.imports import Imports
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import SourceFile
from syncbot.text.spans import Span, merged, widened

KeptText = Literal["legal", "addresses", "packages", "data", "clashes"]

LEGAL = "it is in a licence or a notice, or names an author"
CITATION = "the address cites upstream's history"
_DATA = "it is in a hash, a lock file or other data"
ADDRESS = "the address is not the fork's; a `text` rule can give that"
_PACKAGE = "it seems to belong to another project's package"
_BLOCK = 1000


class Kept(NamedTuple):
    span: Span
    """What a report quotes."""
    why: str
    needs_review: bool = False


class Keeper:
    """`is_foreign` tells a package whose name only holds upstream's, and `is_known` one that the rules name."""

    def __init__(
        self,
        draft: Draft,
        code_map: Callable[[], CodeMap],
        is_foreign: Callable[[str], bool],
        is_known: Callable[[str], bool],
    ) -> None:
        self._draft, self._code_map, self._is_foreign, self._is_known = draft, code_map, is_foreign, is_known
        self._spans: dict[object, list[Span]] = {}
        self._judges: dict[KeptText, Callable[[Span], Kept | None]] = {
            "data": self._data,
            "legal": self._legal,
            "addresses": self._address,
            "packages": self._package,
        }

    @classmethod
    def of_file(cls, file: SourceFile) -> "Keeper":
        """For a file of the fork, in which no package counts as foreign."""
        draft = Draft(file.path, file.text, file.language)
        return cls(draft, cache(lambda: CodeMap(file.text)), lambda _: False, lambda _: True)

    def kept(self, span: Span, renamed_in: Collection[KeptText] = ()) -> Kept | None:
        verdicts = (judge(span) for kind, judge in self._judges.items() if kind not in renamed_in)
        return next(filter(None, verdicts), None)

    def _is_code(self, span: Span) -> bool:
        return self._draft.language == "python" and self._code_map().is_code(span[0])

    def _in_file(self, span: Span, find: Callable[[Draft], Iterable[Span]]) -> Span | None:
        """What `find` finds around a name."""
        if find not in self._spans:
            self._spans[find] = merged(find(self._draft))
        return _around(span, self._spans[find])

    def _in_line(self, span: Span, find: Callable[[str, int, int], Iterable[Span]]) -> Span | None:
        """The same for what fits on a line, so that only the lines with a name are read."""
        text, block = self._draft.text, span[0] // _BLOCK  # the names of a very long line share its pieces
        first, last = max(0, (block - 1) * _BLOCK), min(len(text), (block + 2) * _BLOCK)
        end = text.find("\n", span[0], last)
        key = find, line = find, (max(first, text.rfind("\n", first, span[0]) + 1), last if end < 0 else end)
        if key not in self._spans:
            self._spans[key] = merged(find(text, *line))
        found = _around(span, self._spans[key])
        return found if found and not self._is_code(span) else None

    @cached_property
    def _file_kind(self) -> Literal["data", "generated", "legal", "other"]:
        if encoded.is_data_file(self._draft):
            return "data"
        if encoded.is_generated_file(self._draft):
            return "generated"
        return "legal" if legal.is_legal_file(self._draft) else "other"

    def _data(self, span: Span) -> Kept | None:
        if self._file_kind == "generated":
            return Kept(self._word(span), "the file is generated; generate it again from the renamed source", True)
        if (
            self._file_kind == "data"
            or self._in_file(span, encoded.output_spans)
            or self._in_file(span, encoded.key_spans)
            or self._in_line(span, encoded.encoded_spans)
        ):
            return Kept(self._word(span), _DATA)
        if self._in_file(span, encoded.hashed_requirement_spans):
            return Kept(self._word(span), "the requirement has the hash of upstream's package", True)
        if self._in_line(span, encoded.counted_spans):
            return Kept(self._word(span), "the string may hold its own length", True)
        return None

    def _word(self, span: Span) -> Span:
        return widened(self._draft.text, span, r"[\w+/=-]*")

    def _legal(self, span: Span) -> Kept | None:
        line = self._draft.line_span(span[0])
        if self._file_kind == "legal":
            return Kept(line, LEGAL)
        notice = None if self._is_code(span) else self._in_file(span, credits.record_spans)
        if notice or ((notice := self._in_file(span, self._legal_spans)) and not self._is_used_as_a_name(span)):
            return Kept((max(notice[0], line[0]), min(notice[1], line[1])), LEGAL)
        person = self._in_line(span, addresses.people_spans)
        return Kept(person, LEGAL) if person else None

    def _legal_spans(self, draft: Draft) -> Iterable[Span]:
        return *legal.legal_spans(draft, self._code_map), *credits.section_spans(draft)

    def _is_used_as_a_name(self, span: Span) -> bool:
        """A variable, a call or a link to a file, beside words that speak of a licence or of authors."""
        if compiled(r"\]\([\w./#-]*\Z").search(self._draft.text, max(0, span[0] - 200), span[0]):
            return True
        before, after = self._draft.text[max(0, span[0] - 2) : span[0]], self._draft.text[span[1] : span[1] + 3]
        is_joined = before.endswith(("_", "$", "${")) or compiled(r"[_(]|\.[a-z_]{2}").match(after) is not None
        return self._is_code(span) or (is_joined and not legal.is_comment(self._draft, span[0]))

    def _address(self, span: Span) -> Kept | None:
        """Where an earlier rule has put in the fork's site or repository, the rest of the address is the fork's too."""
        found = self._in_line(span, addresses.address_spans)
        if found is None:
            found = self._in_file(span, addresses.continuation_spans) or self._bare_host(span)
            return Kept(found, ADDRESS, True) if found and not self._is_code(span) else None
        draft = self._draft
        address = draft.text[slice(*found)]
        if draft.text is not draft.original and addresses.site_of(address) not in draft.original:
            return None
        if addresses.is_citation(address):
            return Kept(found, CITATION)
        return Kept(found, ADDRESS, True)

    def _bare_host(self, span: Span) -> Span | None:
        found = self._in_line(span, addresses.bare_host_spans)
        if found is None or legal.is_in_source_code(self._draft, span[0]):
            return None
        host = self._draft.text[slice(*found)]
        sign = addresses.host_sign(host)
        return found if host in self._draft.original and (sign is None or self._tree_lacks({sign})) else None

    def _tree_lacks(self, signs: set[str]) -> bool:
        """The first translation of a file only asks. If upstream's tree lacks a sign, the file is translated again."""
        self._draft.packages |= signs
        return signs <= self._draft.foreign

    def _package(self, span: Span) -> Kept | None:
        package = self._in_file(span, self._package_spans) or self._imported(span)
        return Kept(package, _PACKAGE, True) if package else None

    @cached_property
    def _imports(self) -> Imports:
        return Imports(self._draft, self._code_map)

    def _package_spans(self, draft: Draft) -> Iterable[Span]:
        names = packages.required_packages(draft, self._is_foreign)
        names |= published.published_names(draft, self._is_foreign, self._is_own_path)
        names |= {module for module in self._imports.signs if self._is_foreign(module) and self._tree_lacks({module})}
        return packages.mentions(draft.text, names)

    def _is_own_path(self, name: str) -> bool:
        """The project's name is that of its folder, and often that of its account as well."""
        return self._is_known(name.partition("/")[0]) and not self._tree_lacks({name})

    def _imported(self, span: Span) -> Span | None:
        """A module whose own name holds upstream's is upstream's wherever in the tree it lies."""
        taken = self._imports.taken_at(span)
        if taken is None or (self._is_known(taken.package) and taken.package not in sys.stdlib_module_names):
            return None
        signs = {taken.package} if self._is_foreign(taken.package) else self._imports.signs[taken.package]
        return taken.span if self._tree_lacks(signs) and not self._imports.is_shadowed(taken.span[0]) else None


def _around(span: Span, spans: list[Span]) -> Span | None:
    index = bisect_right(spans, span[0], key=lambda each: each[0]) - 1
    return spans[index] if index >= 0 and spans[index][1] >= span[1] else None
