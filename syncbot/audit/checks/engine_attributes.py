"""`args.` attributes under the engine's prefix that no flag of the engine or the fork fills."""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.own_flags import fork_flags
from syncbot.audit.engine.usage import usage_at
from syncbot.audit.python.project import is_test
from syncbot.engine.flags import field_of
from syncbot.formats.finding import Finding
from syncbot.rules.advice import Advice
from syncbot.text.source import SourceFile

UNKNOWN_ATTRIBUTE = "unknown-engine-attribute"
REPORTS = {UNKNOWN_ATTRIBUTE: "Code reads a prefixed `args.` attribute that no flag fills and nothing assigns."}


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    for program, config, _ in engine.programs():
        if config.flag_prefix:
            prefix = field_of(config.flag_prefix)
            filled = map(field_of, engine.shared(fork_flags).settings)
            defined = {name for name in filled if name.startswith(prefix)} | _assigned(engine, prefix)
            for file in engine.files_with(prefix):
                if file.language == "python" and not is_test(file.path):
                    yield from _reads(engine, file, program, prefix, defined)


def _assigned(engine: EngineContext, prefix: str) -> set[str]:
    files = engine.context.fork.written_in("python", "yaml")
    return {name for file in files for name in file.scanned(_assigned_in, prefix)}


def _assigned_in(file: SourceFile, prefix: str) -> list[str]:
    """Set as an attribute, through `dest`, `setattr` or `set_defaults`, or by a key of a YAML file."""
    name = rf"({prefix}\w+)"
    if prefix not in file.text or (file.language == "python" and is_test(file.path)):
        return []
    if file.language == "yaml":
        return re.findall(rf"^{name}:", file.text, re.MULTILINE)
    # One for each start, since a pattern that starts with a literal is found far sooner.
    forms = [rf"args\.{name} =", rf"""dest=["']{name}""", rf"""setattr\(\w+, ["']{name}"""]
    forms += r"set_defaults\(([^)]*)", r"Namespace\(([^)]*)"
    return re.findall(name, " ".join(each for form in forms for each in re.findall(form, file.text)))


def _reads(engine: EngineContext, file: SourceFile, program: str, prefix: str, defined: set[str]) -> Iterator[Finding]:
    pattern = rf"""args(?<!\wargs)(?:\.(?P<plain>{prefix}\w+)|, ["'](?P<probed>{prefix}\w+)["'], )"""
    for match in re.finditer(pattern, file.text):
        name = match["plain"] or match["probed"]
        if name in defined or usage_at(file, *match.span()) != "code":
            continue
        if match["probed"] and not re.search(
            r"getattr\(\s*[\w.]*$", file.text[max(0, match.start() - 80) : match.start()]
        ):
            continue
        outcome = "reading it fails" if match["plain"] else "the default is always used"
        hint = remedy(name, _advice(engine, name, prefix, defined), defined, prefix)
        message = f"no flag of {engine.title(program)} or of the fork fills `args.{name}`, so {outcome}{hint}"
        place = file.path, file.line_at(match.start())
        yield engine.finding(
            UNKNOWN_ATTRIBUTE,
            severity="error" if match["plain"] else "warning",
            place=place,
            subject=name,
            message=message,
        )


def _advice(engine: EngineContext, name: str, prefix: str, defined: set[str]) -> Advice | None:
    advice = engine.hints.fields.get(name.removeprefix(prefix))
    if advice is None or advice.target is None:
        return advice
    return Advice(prefix + advice.target, advice.remark) if prefix + advice.target in defined else None


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
