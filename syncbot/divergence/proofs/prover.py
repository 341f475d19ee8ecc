"""Compares a file of the fork with what it would be without some of its edits."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.edit import EditKind, Judgement
from syncbot.divergence.proofs.meaning import Meaning, directives
from syncbot.divergence.proofs.other_languages import data_meaning, page_meaning, shell_meaning
from syncbot.divergence.proofs.python import python_meaning
from syncbot.divergence.proofs.readers import TextReaders
from syncbot.text.language import COMMENT_LINE, is_prose
from syncbot.text.lines import Hunk
from syncbot.text.requirements import is_requirements_file
from syncbot.text.source import SourceFile

_DIRECTIVE = Judgement("own", remark="It changes a directive or a legal notice, or the line that one applies to.")
_FREE_ORDER = "Only standard imports, imported names or plain functions change places, and none depends on another."
_UNREAD_DOCSTRING = "The syntax trees differ only in docstrings, and nothing in the fork was found to read those."
_FLAG_LINE = re.compile(r"""\s*f?["']?--\w""")


class Prover:
    def __init__(self, file: DivergingFile, fork: SourceFile, readers: TextReaders) -> None:
        self._file = file
        self._fork = fork
        self._readers = readers

    def judge(self, hunks: Sequence[Hunk]) -> Judgement | None:
        """None where the code itself differs."""
        if self._ours is None:
            return self._by_looks(hunks)
        theirs = self._meaning(self._file.text_without(hunks)) if hunks else self._ours
        return (self._compare(self._ours, theirs) if theirs else None) or self._moved_options(hunks)

    @cached_property
    def _ours(self) -> Meaning | None:
        return self._meaning(self._file.text_without(()))

    @cached_property
    def _reader(self) -> str | None:
        return self._readers.of_file(self._fork)

    def _meaning(self, text: str) -> Meaning | None:
        match language := self._fork.language:
            case "python":
                return python_meaning(self._file.path, text, self._readers.tree)
            case "shell" if b"\r" not in self._fork.data:  # to the shell, that is a letter
                return shell_meaning(text)
            case "yaml" | "toml" | "json":
                return data_meaning(language, text)
            case "markdown":
                return page_meaning(text)
        return None

    def _compare(self, ours: Meaning, theirs: Meaning) -> Judgement | None:
        kind, proof, doubt = _kind_of_comments(ours.comments, theirs.comments), ours.proof, None
        if ours.code != theirs.code:
            if ours.in_free_order is not None and ours.in_free_order == theirs.in_free_order:
                proof = _FREE_ORDER
            elif ours.in_any_order is not None and ours.in_any_order == theirs.in_any_order:
                doubt = "Importing and defining run code, so their order can matter."
            else:
                return None
            kind = "order" if Counter(_said(ours.comments)) <= Counter(_said(theirs.comments)) else "own-comment"
        if ours.directives != theirs.directives:
            return _DIRECTIVE
        for name in sorted(ours.docstrings.keys() | theirs.docstrings.keys()):
            versions = [each.docstrings[name] for each in (ours, theirs) if name in each.docstrings]
            if len(versions) == 1 or versions[0].text != versions[1].text:
                readers = (self._readers.of_docstring(self._fork, each) for each in versions)
                doubt = doubt or next(filter(None, readers), None)
                proof = _UNREAD_DOCSTRING if proof == ours.proof else proof
        doubt = doubt or self._reader
        return Judgement(kind, None if doubt else proof, doubt)

    def _moved_options(self, hunks: Sequence[Hunk]) -> Judgement | None:
        ours, theirs = (
            sorted(filter(None, map(str.strip, side(hunks))))
            for side in (self._file.fork_lines, self._file.mirror_lines)
        )
        is_list = is_requirements_file(self._file.path) or all(map(_FLAG_LINE.match, ours))
        if len(hunks) > 1 and ours and ours == theirs and is_list and len(set(map(self._file.place, hunks))) == 1:
            return Judgement("order", remark="The same lines stand in another order, and a later one may win.")
        return None

    def _by_looks(self, hunks: Sequence[Hunk]) -> Judgement | None:
        doubt = "syncbot cannot read this file as a program would, so its spaces and comments may matter."
        ours, theirs = self._file.fork_lines(hunks), self._file.mirror_lines(hunks)
        if self._file.text_without(hunks).split() == self._fork.text.split():
            return Judgement("layout", remark=doubt)
        changed = list(filter(str.strip, [*ours, *theirs]))
        if is_prose(self._file.path, self._fork.language) or not all(map(COMMENT_LINE.match, changed)):
            return self._moved_options(hunks)
        as_hashes = (f"# {line.strip().lstrip('#/*-;%<! ')}" for line in changed)
        if any(directives(line, [(0, len(line))]) for line in as_hashes):
            return _DIRECTIVE
        return Judgement(_kind_of_comments(ours, theirs), remark=doubt)


def _said(comments: Sequence[str]) -> list[str]:
    """Each line without its case, its spaces and the marks that change nothing of what it says."""
    text_lines = (line.strip().lstrip("#") for comment in comments for line in comment.split("\n"))
    return [said for line in text_lines if (said := " ".join(re.sub(r"`|\.(?=\s|$)", "", line).lower().split()))]


def _kind_of_comments(ours: Sequence[str], theirs: Sequence[str]) -> EditKind:
    first, second = (" ".join(comment.strip().lstrip("#") for comment in side).split() for side in (ours, theirs))
    if first == second:
        return "layout"
    said, upstreams = _said(ours), _said(theirs)
    left = iter(upstreams)
    return "comment" if " ".join(said) == " ".join(upstreams) or all(line in left for line in said) else "own-comment"
