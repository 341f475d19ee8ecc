"""Lines of the mirror that were dropped, as opposed to moved, wrapped anew or rewritten."""

import re
from collections.abc import Iterator

from syncbot.audit.context import Context
from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.pairs import CodeHunk
from syncbot.audit.parity.restatements import is_restated
from syncbot.audit.python.project import Project, is_test
from syncbot.formats.finding import Finding
from syncbot.text.source import words
from syncbot.text.wording import excerpt

_SHARE_LOST_WITH_A_LINE = 0.5
_FEWEST_WORDS_OF_A_STEP = 5
_SENTENCE_IN_A_STRING = re.compile(r"""(?:\w+=)?f?["'](?:[^"' -][^"' ]* ){3}""")
_IMPORT = re.compile(r"(?:import|from) [\w.]+")


def lost_lines(files: FileComparison, hunk: CodeHunk) -> Iterator[Finding]:
    candidates = [number for number in files.open_lines(hunk.mirror) if _lost_words(files, number, hunk)]
    lines = _dropped(files, hunk, candidates)
    if not lines or files.was_moved(hunk.mirror) or _follows_from_a_finding(files, hunk):
        return
    if all(is_restated(files, hunk, number, _lost_words(files, number, hunk)) for number in lines):
        return
    first = excerpt(max(files.mirror.text(lines[:3]).split("\n"), key=len))
    what = f"{len(lines)} of upstream's lines, such as" if lines[1:] else "upstream's"
    yield files.finding(
        "omitted-lines", lines=lines, message=f"lacks {what} `{first}`{files.lost_terms(lines, first)}", subject=first
    )


def _follows_from_a_finding(files: FileComparison, hunk: CodeHunk) -> bool:
    """Most of it uses a part that is already reported as lost."""
    using = sum(not files.reported_names.isdisjoint(words(files.mirror.code[number])) for number in hunk.mirror)
    return using * 2 > len(hunk.mirror)


def _lost_words(files: FileComparison, number: int, hunk: CodeHunk) -> set[str]:
    """A line that was moved or wrapped anew leaves all its words in the file."""
    line = files.mirror.code[number]
    present = set(words(line))
    if files.mirror.file.language == "python" and _IMPORT.match(line):
        return set()
    if not present.isdisjoint(files.reported_names) or (files.is_engine_line(number) and not _is_cut_out(files, hunk)):
        return set()
    if files.names_an_excluded_file(line):
        return set()
    fewer = {word for word in present if files.fork.words[word] < files.mirror.words[word]}
    if not hunk.fork:
        return fewer if len(fewer) * 2 > len(present) else set()
    return fewer - set(words(files.fork.text(hunk.fork)))


def _dropped(files: FileComparison, hunk: CodeHunk, candidates: list[int]) -> list[int]:
    ours = files.fork.text(hunk.fork)
    if _is_cut_out(files, hunk):
        return candidates
    if _is_engine_work(files, hunk):
        return [number for number in candidates if _names_the_projects_own(files, number)]
    if set(words(ours)) <= set(words(files.mirror.text(hunk.mirror))):
        return candidates
    shrank = len(hunk.mirror) > len(hunk.fork)
    return [
        number
        for number in candidates
        if _names_the_projects_own(files, number) or (shrank and _has_no_counterpart(files, number, hunk))
    ]


def _is_cut_out(files: FileComparison, hunk: CodeHunk) -> bool:
    """Nothing took the place of a page's text, which needed only new names: then naming the engine is no excuse."""
    return files.is_prose and not hunk.fork and files.ported.isdisjoint(hunk.mirror)


def _is_engine_work(files: FileComparison, hunk: CodeHunk) -> bool:
    path = files.pair.path
    marked = sum(files.is_engine_line(number) for number in hunk.mirror)
    if files.is_prose:  # Pages name the engine in passing.
        return marked * 2 >= len(hunk.mirror) or (marked > 0 and bool(hunk.fork))
    if hunk.fork and (files.engine.fills(path) or files.engine.marks(files.fork.text(hunk.fork))):
        return True
    is_slight = len(words(files.mirror.text(hunk.mirror))) < _FEWEST_WORDS_OF_A_STEP
    return marked > 0 or (is_slight and files.engine.fills(path))


def _has_no_counterpart(files: FileComparison, number: int, hunk: CodeHunk) -> bool:
    lost = _lost_words(files, number, hunk)
    vanished = any(word not in files.fork.words for word in lost)
    return vanished and len(lost) > _SHARE_LOST_WITH_A_LINE * len(set(words(files.mirror.code[number])))


def _names_the_projects_own(files: FileComparison, number: int) -> bool:
    """The file no longer mentions an option, function or field that another of the project's files defines."""
    if _SENTENCE_IN_A_STRING.match(files.mirror.code[number]):
        return False
    homes = files.context.shared(_homes)
    vanished = (word for word in words(files.mirror.code[number]) if word not in files.fork.words)
    return any(homes.get(word, set()) - {files.pair.path} for word in vanished)


def _homes(context: Context) -> dict[str, set[str]]:
    project = context.shared(Project)
    found: dict[str, set[str]] = {}
    for path, summary in project.modules.all():
        if not is_test(path):
            options = {name for option in summary.options for name in (option.dest, *option.flags)}
            for name in summary.defined_names | options:
                if re.search("[_-]", name.strip("_-")):
                    found.setdefault(name, set()).add(path)
    return found
