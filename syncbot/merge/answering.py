"""Asks the resolvers about each conflicted file, and has the accounting judge what they say.

An answer follows from a file's versions and the rules alone. So files are answered on all cores, and once.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from syncbot.merge.accounting.gate import GateVerdict, Sources, judge_answers, with_answers
from syncbot.merge.accounting.versions import Unaccounted
from syncbot.merge.resolvers import BLOCK_RESOLVERS
from syncbot.merge.resolving.resolver import Answer, Resolver, WholeFile
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.system.cache import Cache, digest
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Segment
from syncbot.text.language import language_of
from syncbot.text.python.parsing import compiles
from syncbot.text.syntax_faults import is_well_formed


class BlockAnswers(NamedTuple):
    """Each dict is by the index of a block among the file's segments."""

    names: dict[int, str]
    """The resolver that answered."""
    refused: dict[int, Unaccounted]
    answers: dict[int, Answer]
    """The others."""
    verdict: GateVerdict
    """On those."""
    may_stand: bool


def answer_blocks(files: Sequence[tuple[ConflictedFile, Sources]], names: Collection[str]) -> list[BlockAnswers]:
    """`names` are those of the resolvers to ask."""
    resolvers = [each for each in BLOCK_RESOLVERS if each.name in names]

    def key(job: tuple[ConflictedFile, Sources]) -> str:
        file, sources = job
        return digest(repr(sorted(names)), file.digest, file.earlier_versions.digest(file.path), *sources)

    return Cache("answers").map(
        lambda job: _answer_blocks(*job, resolvers), files, key, BlockAnswers, lambda job: len(job[1].theirs)
    )


def answer_files(files: Sequence[WholeFile], names: Collection[str]) -> list[tuple[str, str] | None]:
    """For each, the resolver that takes upstream's side, and why."""

    def answer(file: WholeFile) -> tuple[str, str] | None:
        asked = ((each.name, each.resolve_file(file)) for each in BLOCK_RESOLVERS if each.name in names)
        return next(((name, answer.why) for name, answer in asked if answer), None)

    def key(file: WholeFile) -> str:
        texts = (file.path, file.ours, file.base, file.theirs, file.untranslated)
        return digest(repr(sorted(names)), file.rules.digest, ascii(texts))

    return Cache("answers").map(answer, files, key, tuple[str, str] | None)


def _answer_blocks(file: ConflictedFile, sources: Sources, resolvers: list[Resolver]) -> BlockAnswers:
    path, segments = file.path, file.segments
    asked = {index: found for index in file.blocks if (found := _ask(Site(file, index), resolvers))}
    answers = {index: answer for index, (_, answer) in asked.items()}
    verdict = judge_answers(path, sources, segments, answers)
    if refused := verdict.refused:
        answers = {index: answer for index, answer in answers.items() if index not in refused}
        verdict = judge_answers(path, sources, segments, answers)
    left = with_answers(segments, answers)
    is_void = not answers or verdict.refused or (verdict.elsewhere and len(left) == 1) or _breaks(path, segments, left)
    return BlockAnswers({index: name for index, (name, _) in asked.items()}, refused, answers, verdict, not is_void)


def _ask(site: Site, resolvers: list[Resolver]) -> tuple[str, Answer] | None:
    for resolver in resolvers:
        if (answer := resolver.resolve(site)) is not None:
            return resolver.name, answer
    return None


def _breaks(path: str, before: list[Segment], after: list[Segment]) -> bool:
    """Whether the file no longer parses: when whole, or with the fork's side of the blocks that are left."""
    text, earlier = conflict_blocks.taking(after, "ours"), conflict_blocks.taking(before, "ours")
    language = language_of(path, text)
    if language == "python" and compiles(text):
        return False
    if is_well_formed(language, text):
        return language == "python" and compiles(earlier)
    return len(after) == 1 or is_well_formed(language, earlier)
