"""Runs one check on trees that are written out in the test."""

from textwrap import dedent

from syncbot.audit.context import Context
from syncbot.text.source import SourceTree


def tree(files):
    """Text is dedented and loses one leading newline, so that it can be written as an indented block."""
    return SourceTree.of(
        {
            path: content if isinstance(content, bytes) else dedent(content).removeprefix("\n").encode()
            for path, content in files.items()
        }
    )


def run(module, fork, mirror=None, **context):
    """The findings of a check's module. Further keywords go to `Context`."""
    findings = list(module.check(Context(tree(fork), tree(mirror or {}), **context)))
    for finding in findings:
        assert finding.check in module.REPORTS
        assert finding.subject in finding.message
    return findings


def brief(findings):
    return [(finding.check, finding.path, finding.line, finding.subject) for finding in findings]
