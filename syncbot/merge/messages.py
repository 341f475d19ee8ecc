"""The messages of the commits that a merge makes."""

import re
from collections import Counter

from syncbot.fork.merge_report import MergeReport
from syncbot.fork.pending_merge import PendingMerge

CUTOFF_TRAILER = "Syncbot-Cutoff"
ORIGIN_TRAILER = "Syncbot-Origin"
RANGE_TRAILER = "Syncbot-Range"

# A person or a team. Not a mail address, a part of a web address, or a dotted name such as a decorator's.
_MENTION = re.compile(r"(https?://\S+)|(?<!\w)@(?=[a-z\d][\w-]*+(?!\.\w))", re.ASCII | re.IGNORECASE)


def _opening(subject: str, report: MergeReport) -> str:
    statuses = Counter(file.status for file in report.files)
    files = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items())) or "none"
    left_out = f" Left out: {', '.join(each.label for each in report.left_out)}." if report.left_out else ""
    return f"{subject}\n\nUpstream commits: {len(report.upstream_commits)}. Files: {files}.{left_out}\n\n"


def _range_trailer(report: MergeReport) -> str:
    return f"{RANGE_TRAILER}: {report.old}..{report.new}\n"


def closing_trailers(report: MergeReport) -> str:
    """What only the commit that finishes a merge ends with."""
    return f"{_range_trailer(report)}{CUTOFF_TRAILER}: {report.cutoff}\n"


def mechanical_message(name: str, report: MergeReport) -> str:
    return _opening(f"Merge {name} {report.old[:9]}..{report.new[:9]} mechanically", report) + _range_trailer(report)


def _without_mentions(text: str) -> str:
    """`@ann` becomes `@ ann`, or the fork would notify upstream's people. Backticks mean nothing in a message."""
    return _MENTION.sub(lambda match: match[1] or "@ ", text)


def final_message(name: str, pending: PendingMerge) -> str:
    report, series = pending.report, pending.series
    if series and series.authorship:
        number = f" #{series.items[0].pr}" if series.items[0].pr else ""
        message = _without_mentions(series.authorship.message)
        opening = f"{message}{ORIGIN_TRAILER}: {' '.join(name.split())}{number} {report.new}\n"
    else:
        opening = _opening(f"Sync with {name} {report.old[:9]}..{report.new[:9]}", report)
    return opening + closing_trailers(report)
