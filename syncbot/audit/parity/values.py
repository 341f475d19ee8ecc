"""Options that a script no longer passes, and settings whose value differs from upstream's."""

import re
from collections.abc import Iterator

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.pairs import CodeHunk
from syncbot.formats.finding import Finding
from syncbot.text.source import words

_LITERAL = r"""-?\d[\w.+-]*|True|False|None|true|false|"[^"{$ ]*"|'[^'{$ ]*'"""
_SETTING = re.compile(
    rf"""(?<![\w-])(--[a-z][\w-]*)[ =](-?\d[\w.+-]*|[A-Za-z/][\w./:+-]*)(?=$|[\s"'\\])
       | (?<![\w-])([A-Za-z_]\w*)(?::[ ][\w |\[\]]+(?=[ ]=))?\\?["']?(?:[ ]?=[ ]?|:[ ])({_LITERAL})(?=$|[\s,)}}\\])
       | ^(?:export|ARG|ENV)[ ](\w+)=([^\s$]+)$
       | \$\{{(\w+):-([\w./-]+)\}}
       | ^([A-Za-z][\w.\[\]-]*)((?:[=~]=|[<>]=?)\d[\w.,<>=*]*)$""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:e-?\d+)?")


def lost_options(files: FileComparison, hunk: CodeHunk) -> Iterator[Finding]:
    """Looks at lines that start with an option, as in arrays, continued commands and joined strings."""
    gained = {flag for flag in _flags(files.fork.text(hunk.fork)) if flag not in files.mirror.words}
    for number in files.open_lines(hunk.mirror):
        line = files.mirror.code[number]
        if not line.lstrip("f\"'").startswith("--") or not _flags(line):
            continue
        files.settled.add(number)
        for flag in _flags(line):
            is_reported = flag.lstrip("-").replace("-", "_") in files.reported_names
            if flag not in files.fork.words and not is_reported and not _was_ported(files, hunk, flag, gained):
                yield files.finding(
                    "omitted-option", lines=[number], message=f"does not pass upstream's `{flag}`", subject=flag
                )


def _flags(text: str) -> list[str]:
    return [word for word in words(text) if word.startswith("--")]


def _was_ported(files: FileComparison, hunk: CodeHunk, flag: str, gained: set[str]) -> bool:
    """An engine's option is only missed if the fork passes it elsewhere, and has put no other in its place."""
    if files.engine.marks(flag):
        if flag.split("-", 3)[-1].replace("-", "_") in files.fork.words:  # It became a key of the engine's settings.
            return True
        return any(map(files.engine.marks, gained)) or flag not in files.context.shared(_flags_that_the_fork_chose)
    around = files.mirror.text(range(hunk.mirror[0] - 3, hunk.mirror[-1]))
    return any(not files.engine.marks(each) for each in gained) and files.engine.marks(around)


def _flags_that_the_fork_chose(context: Context) -> set[str]:
    changed = (file for file in context.fork.written_in("shell", "python") if not context.mirror.holds(file))
    return {flag for file in changed for flag in re.findall(r"--[a-z][\w-]*", file.text)}


def changed_values(files: FileComparison, hunk: CodeHunk) -> Iterator[Finding]:
    theirs = [(number, *setting) for number in hunk.mirror for setting in _settings(files.mirror.code[number])]
    ours = [(number, *setting) for number in hunk.fork for setting in _settings(files.fork.code[number])]
    unmatched = [each for each in ours if not any(_agree(each, other) for other in theirs)]
    for setting in theirs:
        number, name, value = setting
        counterpart = next((each for each in unmatched if each[1] == name), None)
        if counterpart is None or number in files.settled or any(_agree(setting, each) for each in ours):
            continue
        unmatched.remove(counterpart)
        if _matters(files, number, value, counterpart[2]) and not _is_an_annotation(files, number, name):
            message = f"`{name}` is {counterpart[2]}, where upstream has {value}"
            finding = files.finding("changed-value", lines=[number], message=message, subject=name)
            yield msgspec.structs.replace(finding, line=counterpart[0])
    files.settled.update(number for number, name, _ in theirs if any(name == each[1] for each in ours))


def _settings(line: str) -> Iterator[tuple[str, str]]:
    for match in _SETTING.finditer(line):
        name, value = (group for group in match.groups() if group is not None)
        yield name, value.strip("\"'") or '""'


def _agree(one: tuple[int, str, str], other: tuple[int, str, str]) -> bool:
    (_, name, value), (_, other_name, other_value) = one, other
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(other_value):
        return name == other_name and float(value) == float(other_value)
    return name == other_name and value.lower() == other_value.lower()


def _is_an_annotation(files: FileComparison, number: int, name: str) -> bool:
    """A type in quotes, as in `owner: "Client"`."""
    annotation = rf"""(?:^|[(,] ?){re.escape(name)}: (["'])_?(?:\w+\.)*[A-Z]\w*\1(?:$|[,)])"""
    return files.mirror.file.language == "python" and re.search(annotation, files.mirror.code[number]) is not None


def _matters(files: FileComparison, number: int, theirs: str, ours: str) -> bool:
    """A page may choose its own examples, and a port its own engine's words; numbers and switches always count."""
    if _NUMBER.fullmatch(theirs) or theirs.lower() in ("true", "false", "none"):
        return True
    for_engine = files.engine.fills(files.pair.path) or files.is_engine_line(number) or files.engine.marks(ours)
    return not (files.is_prose or for_engine)
