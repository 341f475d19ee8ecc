"""Flags and flag values that the engine does not have: under the fork's prefix, and on a program's own command line."""

import re
from collections.abc import Iterator, Mapping

from syncbot.audit.check import Check
from syncbot.audit.checks import duplicates
from syncbot.audit.engine import entries
from syncbot.audit.engine.command_lines import ANY_FLAG, FlagUse, command_flags, flag_uses
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.entries import EntryChecker, MappingEntry
from syncbot.audit.engine.own_flags import embedded_definitions, embedded_flags, flags_defined_in, fork_flags
from syncbot.audit.engine.usage import severity_at
from syncbot.engine.flags import FlagTable
from syncbot.engine.surface import Setting
from syncbot.formats.finding import Finding
from syncbot.rules.advice import Advice
from syncbot.text.python.summary import ParserOption
from syncbot.text.source import SourceFile

UNKNOWN_FLAG = "unknown-engine-flag"
WITHHELD_FLAG = "withheld-engine-flag"
UNPREFIXED_FLAG = "unprefixed-engine-flag"
DUPLICATE_FLAG = "duplicate-option"
REPORTS = {
    UNKNOWN_FLAG: "A flag that neither the engine, nor its patches, nor the fork's parsers define.",
    WITHHELD_FLAG: "A flag of the engine that the fork sets itself, and so does not take.",
    UNPREFIXED_FLAG: "A flag of the engine that stands among prefixed ones without the prefix.",
    DUPLICATE_FLAG: duplicates.REPORTS[DUPLICATE_FLAG],
    **entries.REPORTS,
}

_PLACEHOLDER = re.compile(r"-(?:[A-Z]+|x+|xyz|foo|foo-bar|flag|option|arg)$")
_NUMBERS = re.compile(r"-?\d[\d.]*|\$\(seq\b.*")
_FLAG_LINES = re.compile(r"""(?:^[ \t]*(?:f?["'])?--.*\n)+""", re.MULTILINE)


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    prefixes = {config.flag_prefix: name for name, config, _ in engine.programs() if config.flag_prefix}
    if prefixes:
        yield from _prefixed(engine, prefixes)
    for name, config, program in engine.programs():
        yield from _defined_twice(engine, name)
        table = FlagTable.of(program.flags)
        for file in engine.files_with(*(command.split()[-1] for command in config.commands)):
            for use in command_flags(engine.context, file, config.commands):
                if setting := table.settings.get(use.name.replace("_", "-")):
                    yield from _values(engine, use, setting)
                else:
                    yield _unknown(engine, use, table, name, "--")


def _defined_twice(engine: EngineContext, program: str) -> Iterator[Finding]:
    """argparse stops at the second definition."""
    config = engine.config.programs[program]
    table = embedded_flags(engine, program)
    for file in engine.files_with(config.flag_prefix) if config.flag_prefix else ():
        if file.language != "python" or table.settings.keys().isdisjoint(flags_defined_in(engine.context, file)):
            continue
        for option in engine.context.derived(embedded_definitions, list[ParserOption], file, *config.commands):
            for flag in (each for each in option.flags if each in table.settings):
                message = f"{engine.title(program)} adds `{flag}` to this parser too; give the fork's another name"
                place = (file.path, option.line)
                yield engine.finding(DUPLICATE_FLAG, severity="error", place=place, subject=flag, message=message)


def _prefixed(engine: EngineContext, prefixes: Mapping[str, str]) -> Iterator[Finding]:
    table = engine.shared(fork_flags)
    stems = [prefix.removeprefix("--") for prefix in prefixes]
    pattern = rf"--(?<![\w-]--)(?:no-)?(?:{'|'.join(map(re.escape, stems))})[\w-]+(?:\.[a-z_]\w*)*"
    for file in engine.files_with(*(f"-{stem}" for stem in stems)):
        for use in flag_uses(engine.context, file, pattern):
            if use.name in table.settings:
                yield from _values(engine, use, table.settings[use.name])
            elif not _PLACEHOLDER.search(use.name) and use.name not in flags_defined_in(engine.context, file):
                prefix = max((each for each in prefixes if f"-{each[2:]}" in use.name), key=use.name.startswith)
                yield _unknown(engine, use, table, prefixes[prefix], prefix)
        yield from _unprefixed(engine, file, table, prefixes)


def _unknown(engine: EngineContext, use: FlagUse, table: FlagTable, program: str, prefix: str) -> Finding:
    name, severity = use.name, severity_at(use.place)
    if name in table.withheld:
        message = f"`{name}` is not on the fork's command line: the fork sets it for the {program} itself"
        return engine.finding(WITHHELD_FLAG, severity=severity, place=use.at, subject=name, message=message)
    advice = _advice(engine, name, table, program, prefix)
    completions = [flag for flag in table.settings if flag.startswith(name)]
    if len(completions) == 1 and advice is None:
        message = f"`{name}` is only an abbreviation of `{completions[0]}` in {engine.title(program)}"
        return engine.finding(UNKNOWN_FLAG, severity="warning", place=use.at, subject=name, message=message)
    message = f"`{name}` is no flag of {engine.title(program)}" + ("" if prefix == "--" else " or of the fork")
    replacement = advice.replacement if advice else None
    if replacement and use.file.language != "markdown" and replacement in use.file.words:
        replacement = None  # The script sets that flag already, and the fix might override its value.
    message += remedy(name, advice, table.settings, prefix)
    return engine.finding(
        UNKNOWN_FLAG, severity=severity, place=use.at, subject=name, message=message, replacement=replacement
    )


def _advice(engine: EngineContext, name: str, table: FlagTable, program: str, prefix: str) -> Advice | None:
    """The right spelling of the same flag, or else what a rule says of upstream's flag of that name."""
    stem = name.removeprefix(prefix).replace("_", "-")
    own_prefix = engine.config.programs[program].flag_prefix or "--"
    spellings = [table.spelling(f"--{stem}", prefix), f"--{stem}", f"--{stem.removeprefix(own_prefix[2:])}"]
    if right := next((each for each in spellings if each in table.settings), None):
        return Advice(right)
    advice = engine.hints.flags.get(f"--{stem}")
    if advice is None or advice.target is None:
        return advice
    target = table.spelling(advice.target, prefix)
    if target in table.withheld:
        return Advice(None, f"its counterpart `{advice.target}` is set by the fork itself")
    return Advice(target, advice.remark) if target in table.settings else None


def _unprefixed(
    engine: EngineContext, file: SourceFile, table: FlagTable, prefixes: Mapping[str, str]
) -> Iterator[Finding]:
    """In a block of flags that are otherwise all prefixed, a bare one reaches no parser."""
    for start, end, names in engine.context.cached(file, _flag_blocks, list[tuple[int, int, list[str]]]):
        for prefix in prefixes:
            bare = [name for name in names if name not in table.settings and prefix + name[2:] in table.settings]
            prefixed = [name for name in names if name.startswith(prefix)]
            if not bare or len(bare) > len(prefixed):
                continue
            for use in flag_uses(engine.context, file, ANY_FLAG.pattern, range(start, end)):
                if use.name in bare and not _is_the_forks_own(engine, use.name):
                    message = f"`{use.name}` reaches the engine only as `{prefix}{use.name[2:]}`"
                    yield engine.finding(
                        UNPREFIXED_FLAG, severity="warning", place=use.at, subject=use.name, message=message
                    )


def _flag_blocks(file: SourceFile) -> list[tuple[int, int, list[str]]]:
    """Where each run of lines that start with a flag lies, and its flags."""
    return [(*block.span(), ANY_FLAG.findall(block[0])) for block in _FLAG_LINES.finditer(file.text)]


def _is_the_forks_own(engine: EngineContext, flag: str) -> bool:
    """Whether the fork defines the bare flag, or upstream passes it: then it is for some other parser."""
    context = engine.context
    if any(flag in file.text and flag in flags_defined_in(context, file) for file in context.fork.written_in("python")):
        return True
    passed = re.compile(rf"""^[ \t]*(?:f?["'])?{flag}[ =\n]""", re.MULTILINE)
    return any(flag in file.text and passed.search(file.text) for file in context.mirror.written_in("python", "shell"))


def _values(engine: EngineContext, use: FlagUse, setting: Setting) -> Iterator[Finding]:
    if not use.has_arguments:
        return
    checker = EntryChecker(engine, use.file.path, severity_at(use.place))
    line = use.at[1]
    words = use.words()
    if setting.config:
        yield from checker.value(_config_entry(use, words), setting)
    elif problem := _wrong_count(use, setting, words):
        yield checker.invalid(MappingEntry(use.name, line), use.name, f"`{use.name}` {problem}")
    elif words and setting.takes != "nothing":
        yield from checker.value(MappingEntry(use.name, line, words[0]), setting)


def _config_entry(use: FlagUse, words: list[str]) -> MappingEntry:
    """`--config '{"a": 1}'` and `--config.a 1` as the same entry."""
    keys = use.written.split(".")
    line = use.at[1]
    entry = MappingEntry(keys.pop(), line, use.json() or next(iter(words), None))
    while keys:
        entry = MappingEntry(keys.pop(), line, [entry])
    return entry


def _wrong_count(use: FlagUse, setting: Setting, words: list[str]) -> str | None:
    if setting.takes == "nothing" and words and re.fullmatch(r"\d+|[Tt]rue|[Ff]alse", words[0]):
        return f"is a switch and takes no value, but is given `{words[0]}`"
    if setting.takes == "one" and use.lacks_value():
        return "takes a value, but is given none"
    if setting.takes == "one" and len(words) > 1 and all(_NUMBERS.fullmatch(word) for word in words[:2]):
        return "takes one value, but is given several"
    return None


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
