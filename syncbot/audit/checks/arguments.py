"""Options and `args.` attributes that nothing defines.

Parsers from other packages add options that cannot be seen, so a name is only reported when upstream shows it to
be the project's own, or when neither project gives any sign of it.
"""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.engine.context import engine_of
from syncbot.audit.engine.own_flags import embedded_flags
from syncbot.audit.engine.usage import flag_usage_at, severity_at
from syncbot.audit.engine_text import EngineText
from syncbot.audit.python.lost_names import advice_for_lost
from syncbot.audit.python.namespaces import namespace_reads
from syncbot.audit.python.project import Project, is_test
from syncbot.engine.flags import field_of
from syncbot.formats.finding import Finding
from syncbot.text.python.summary import ModuleSummary, ParserOption
from syncbot.text.source import SourceFile
from syncbot.text.wording import suggestion

REPORTS = {
    "undefined-args-attribute": "`args.x` is read, but no option or assignment defines it.",
    "undefined-option": "A script, test or page names an option that upstream has or had, and the fork lacks.",
}


def check(context: Context) -> Iterator[Finding]:
    yield from _attributes(context)
    yield from _options(context)


def _dests(summary: ModuleSummary) -> set[str]:
    return {option.dest for option in summary.options}


def _attributes_in(summary: ModuleSummary) -> set[str]:
    return _dests(summary) | summary.args_writes


def _attributes(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    lost = {
        name: path
        for path, summary in project.elsewhere
        for name in (_dests(summary) | (set() if is_test(path) else summary.args_writes))
        - _dests(project.modules[path])
    }
    programs = context.engine.config.programs.values() if context.engine else ()
    declared = {field_of(flag) for program in programs for flag in program.own_flags}
    lost = {name: path for name, path in lost.items() if name not in declared}
    for path, summary in project.reported():
        for name in () if is_test(path) else summary.args_reads:
            if (name not in lost and _is_another_packages(context, name)) or _is_defined(project, name):
                continue
            line = context.cached(context.fork[path], namespace_reads, dict[str, int]).get(name)
            if line is None or (name in lost and name in map(field_of, context.shared(_from_the_engine))):
                continue
            if name in lost:
                advice = advice_for_lost(context, name, _attributes_in, defined_in=lost[name], used_in=path)
                message = f"reads `args.{name}`, {advice}"
                yield Finding(
                    check="undefined-args-attribute",
                    severity="error",
                    path=path,
                    line=line,
                    message=message,
                    subject=f"args.{name}",
                )
            else:
                hint = suggestion(name, context.shared(_read_elsewhere) | context.shared(_passed))
                message = f"reads `args.{name}`, which no option or assignment defines{hint}"
                yield Finding(
                    check="undefined-args-attribute",
                    severity="warning",
                    path=path,
                    line=line,
                    message=message,
                    subject=f"args.{name}",
                )


def _from_the_engine(context: Context) -> set[str]:
    """The engine's programs add these flags, so the fork may stop defining one of them itself."""
    engine = context.shared(engine_of)
    return (
        {flag for name, _, _ in engine.programs() for flag in embedded_flags(engine, name).settings}
        if engine
        else set()
    )


def _is_defined(project: Project, name: str) -> bool:
    """What a test sets on its own stand-in for `args` does not count."""
    return any(
        not summary.readable
        or name in _dests(summary)
        or (not is_test(path) and (name in summary.set_attributes or name in summary.defined_names))
        for path, summary in project.modules.about(name)
    )


def _is_another_packages(context: Context, name: str) -> bool:
    """Upstream reads it too, or a script passes it. The engine's are left to the checks that know its surface."""
    if name.startswith("__") or context.shared(EngineText).marks(name):
        return True
    return name in context.shared(_read_elsewhere) or name in context.shared(_passed)


def _named_in(file: SourceFile, pattern: str) -> set[str]:
    return set(re.findall(pattern, file.text))


def _read_elsewhere(context: Context) -> set[str]:
    files = (*context.mirror.written_in("python"), *context.earlier.written_in("python"))
    return {name for file in files for name in file.scanned(_named_in, r"args\.(\w+)")}


def _passed(context: Context) -> set[str]:
    """Options on any command line, and keys of the YAML files from which arguments may be loaded."""
    flags = {flag for file in context.fork.written_in() for flag in file.scanned(_named_in, r"--([a-z][\w-]*)")}
    return {flag.replace("-", "_") for flag in flags}.union(*(file.words for file in context.fork.written_in("yaml")))


def _flags(options: list[ParserOption]) -> set[str]:
    return {flag for option in options for flag in option.flags if flag.startswith("--")}


def _options(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    engine = context.shared(EngineText)
    lost = {
        flag: path
        for path, summary in project.elsewhere
        for flag in _flags(summary.contributed_options) - _flags(project.modules[path].options)
        if not engine.marks(flag) and not project.modules.may_have(flag, lambda each: _flags(each.options))
    }
    lost = {flag: path for flag, path in lost.items() if flag not in context.shared(_from_the_engine)}
    if not lost:
        return
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(lost)))})(?![\w-])")
    for file in context.files("python", "shell", "markdown", "rst", "yaml"):
        for match in pattern.finditer(file.text):
            if (usage := flag_usage_at(file, *match.span())) == "denial":
                continue
            advice = advice_for_lost(
                context, match[0], lambda summary: _flags(summary.options), defined_in=lost[match[0]], used_in=file.path
            )
            message = f"{'passes' if usage == 'code' else 'mentions'} `{match[0]}`, {advice}"
            yield Finding(
                check="undefined-option",
                severity=severity_at(usage),
                path=file.path,
                line=file.line_at(match.start()),
                message=message,
                subject=match[0],
            )


CHECK = Check(check, REPORTS, fast=True)
