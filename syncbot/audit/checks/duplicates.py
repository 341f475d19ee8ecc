"""A definition, option, key or argument given twice. git merges additions in two places without a conflict."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.project import Project
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summary import ModuleSummary

REPORTS = {
    "duplicate-definition": "A function or class is defined twice in one block, so the first is lost.",
    "duplicate-option": "An argparse option is added twice, which stops the program at start.",
    "duplicate-key": "A dictionary display has one key twice, so the first value is lost.",
    "duplicate-argument": "A call has one keyword twice, or a function one parameter, so the file does not compile.",
}


def check(context: Context) -> Iterator[Finding]:
    for path, summary in context.shared(Project).reported(with_stubs=True):
        for repeat in summary.repeats:
            message = f"the {repeat.kind} `{repeat.name}` is given twice; it is also on line {repeat.first_line}"
            severity: Severity = "warning" if repeat.kind == "key" else "error"
            yield Finding(
                check=f"duplicate-{repeat.kind}",
                severity=severity,
                path=path,
                line=repeat.line,
                message=message,
                subject=repeat.name,
            )
        if "add_subparsers" not in context.fork[path].text:
            yield from _across_functions(path, summary)


def _across_functions(path: str, summary: ModuleSummary) -> Iterator[Finding]:
    """Without subcommands, the functions of one file that fill a parser most likely fill the same one."""
    certain = {repeat.line for repeat in summary.repeats}
    first_lines: dict[str, int] = {}
    for option in sorted(summary.contributed_options, key=lambda each: each.line):
        for flag in option.flags:
            if first_lines.setdefault(flag, option.line) != option.line and option.line not in certain:
                message = f"the option `{flag}` is also added by another function, on line {first_lines[flag]}"
                yield Finding(
                    check="duplicate-option",
                    severity="warning",
                    path=path,
                    line=option.line,
                    message=message,
                    subject=flag,
                )


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
