"""Findings as a SARIF 2.1.0 log, for code scanning."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from syncbot.audit.output.text import sentence
from syncbot.formats.finding import Finding
from syncbot.system.encoding import encode


def sarif_log(findings: Sequence[Finding], meanings: Mapping[str, str]) -> dict[str, Any]:
    checks = sorted({finding.check for finding in findings})
    rules = [{"id": check, "shortDescription": {"text": meanings.get(check, check)}} for check in checks]
    driver = {"name": "syncbot", "version": version("syncbot"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_result(finding) for finding in findings]}],
    }


def _result(finding: Finding) -> dict[str, Any]:
    # Code scanning drops a result without a region, so a finding about a whole file sits on its first line.
    location = {"artifactLocation": {"uri": quote(encode(finding.path))}, "region": {"startLine": finding.line or 1}}
    return {
        "ruleId": finding.check,
        "level": finding.severity,
        "message": {"text": sentence(finding)},
        "locations": [{"physicalLocation": location}],
        "properties": {"inherited": finding.inherited},
    }
