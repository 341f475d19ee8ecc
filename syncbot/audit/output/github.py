"""Findings as GitHub Actions workflow commands, which show as annotations."""

from collections.abc import Iterable, Iterator

from syncbot.audit.output.text import sentence
from syncbot.formats.finding import Finding
from syncbot.text.wording import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        properties = {"file": printable(finding.path), "line": finding.line, "title": finding.check}
        written = ",".join(
            f"{key}={str(value).translate(_IN_PROPERTIES)}" for key, value in properties.items() if value
        )
        yield f"::{_COMMANDS[finding.severity]} {written}::{sentence(finding).translate(_IN_MESSAGES)}"
