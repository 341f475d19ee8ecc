"""HTTP headers of upstream's engine, which this engine ignores without a word."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.engine.usage import usage_at
from syncbot.formats.finding import Finding
from syncbot.rules.kinds.text import TextRule

REPORTS = {"upstream-engine-header": "A page or a request names an HTTP header that only upstream's engine reads."}

_HEADER_IN_A_RULE = re.compile(r"(?:\(\?i\))?(?:\\b)?([Xx](?:-\w+)+)(?:\\b)?")


def check(context: Context) -> Iterator[Finding]:
    engine = context.engine
    if engine is None or engine.config.binding:  # The runtime takes upstream's headers.
        return
    rules = ((_HEADER_IN_A_RULE.fullmatch(rule.pattern), rule.to) for rule in context.lineage.rules.of(TextRule))
    replaced = {header[1].lower(): to for header, to in rules if header and header[1].lower() != to.lower()}
    globs = [*replaced, *(glob.lower() for glob in engine.config.upstream_headers)]
    starts = {re.split(r"[*?[]", glob)[0] for glob in globs}
    for file in context.files() if globs else ():
        text = file.text.lower()
        if file.language == "patch" or not any(start in text for start in starts):
            continue
        for match in re.finditer(r"(?<![\w-])[A-Za-z]\w*(?:-\w+)+", file.text, re.ASCII):
            header = match[0]
            if not any(fnmatchcase(header.lower(), glob) for glob in globs):
                continue
            line, usage = file.line_at(match.start()), usage_at(file, *match.span())
            if usage == "denial" or (usage == "mention" and engine.hints.names_upstream(file.lines[line - 1])):
                continue
            advice = f"; use `{replaced[header.lower()]}`" if header.lower() in replaced else ""
            yield Finding(
                check="upstream-engine-header",
                severity="warning",
                path=file.path,
                line=line,
                message=f"`{header}` is a header of upstream's engine, not of {engine.config.name}{advice}",
                subject=header,
            )


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
