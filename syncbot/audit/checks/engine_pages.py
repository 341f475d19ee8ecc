"""Pages that describe a bare flag or field of upstream's engine as this engine's, which a word swap makes them do."""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.usage import usage_at
from syncbot.engine.flags import field_of
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile

UPSTREAM_OPTION = "upstream-engine-option"
REPORTS = {UPSTREAM_OPTION: "A page names an option that only upstream's engine has, in a line about this engine."}

# A name that starts with an abbreviation, such as `dp_size`, is jargon as often as it is an option.
_IN_BACKTICKS = re.compile(r"`(--[a-z][\w-]*|[a-z]{3,}_\w+)[` =:]")


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    programs = engine.surface.programs.values()
    real = {field_of(name) for program in programs for name in (*program.flags, *program.fields)}
    options = engine.hints.flags | engine.hints.fields
    advice = {name: options[name] for name in options if field_of(name) not in real}
    for file in engine.context.files("markdown", "rst"):
        for match in _IN_BACKTICKS.finditer(file.text):
            name = match[1]
            if name in advice and _is_said_of_the_engine(engine, file, match) and not _is_in_the_code(engine, name):
                place = file.path, file.line_at(match.start())
                message = f"{engine.surface.title} has no option `{name}`{remedy(name, advice[name], ())}"
                yield engine.finding(
                    UPSTREAM_OPTION,
                    severity="warning",
                    place=place,
                    subject=name,
                    message=message,
                    replacement=advice[name].replacement,
                )


def _is_said_of_the_engine(engine: EngineContext, file: SourceFile, match: re.Match[str]) -> bool:
    line = file.lines[file.line_at(match.start()) - 1]
    names_the_engine = engine.config.name.casefold() in line.casefold() and not engine.hints.names_upstream(line)
    return names_the_engine and usage_at(file, *match.span(1)) == "mention"


def _is_in_the_code(engine: EngineContext, name: str) -> bool:
    """Then the page may be about an option or a variable of the fork's own."""
    use = re.compile(rf"""add_argument\(\s*["']{name}["']""" if name.startswith("--") else rf"""["'.]{name}\b""")
    return any(name in file.text and use.search(file.text) for file in engine.context.fork.written_in("python"))


CHECK = Check(check, REPORTS, needs_engine=True)
