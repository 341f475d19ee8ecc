"""Findings as a SARIF 2.1.0 log, for code scanning."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from syncbot.audit.context import Context
from syncbot.audit.occurrences import occurrences
from syncbot.audit.output.text import sentence
from syncbot.formats.finding import Finding
from syncbot.system.cache import digest
from syncbot.system.encoding import encode


def sarif_log(
    findings: Sequence[Finding], meanings: Mapping[str, str], context: Context | None = None
) -> dict[str, Any]:
    """Without the `context`, repeats of a finding are told apart only by their order."""
    results = [_result(*each) for each in zip(findings, _fingerprints(findings, context), strict=True)]
    checks = sorted({finding.check for finding in findings})
    rules = [{"id": check, "shortDescription": {"text": meanings.get(check, check)}} for check in checks]
    driver = {"name": "syncbot", "version": version("syncbot"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _fingerprints(findings: Sequence[Finding], context: Context | None) -> list[str]:
    """No line number goes into one. Repeats differ by their line's text and function, and last by their order."""
    seen: Counter[str] = Counter()
    numbered = {}
    for index, finding in sorted(enumerate(findings), key=lambda each: each[1].line or 0):
        place = occurrences(finding, context).get(finding.line or -1) if context else None
        about = place or finding.upstream_text or ("" if finding.subject else re.sub(r"\d+", "", finding.message))
        key = digest(*finding.identity, about)[:16]
        seen[key] += 1
        numbered[index] = f"{key}:{seen[key]}"
    return [numbered[index] for index in range(len(findings))]


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    # Code scanning drops a result without a region, so a finding about a whole file sits on its first line.
    location = {"artifactLocation": {"uri": quote(encode(finding.path))}, "region": {"startLine": finding.line or 1}}
    return {
        "ruleId": finding.check,
        "level": finding.severity,
        "message": {"text": sentence(finding)},
        "locations": [{"physicalLocation": location}],
        # GitHub reads no other key.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"inherited": finding.inherited},
    }
