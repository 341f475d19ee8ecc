"""The messages of the commits that a merge makes."""

from collections import Counter

from syncbot.fork.merge_report import MergeReport

CUTOFF_TRAILER = "Syncbot-Cutoff"
RANGE_TRAILER = "Syncbot-Range"


def _message(subject: str, report: MergeReport, *trailers: str) -> str:
    statuses = Counter(file.status for file in report.files)
    files = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items())) or "none"
    body = f"Upstream commits: {len(report.upstream_commits)}. Files: {files}."
    return "\n".join([subject, "", body, "", f"{RANGE_TRAILER}: {report.old}..{report.new}", *trailers, ""])


def mechanical_message(name: str, report: MergeReport) -> str:
    return _message(f"Merge {name} {report.old[:9]}..{report.new[:9]} mechanically", report)


def final_message(name: str, report: MergeReport) -> str:
    subject = f"Sync with {name} {report.old[:9]}..{report.new[:9]}"
    return _message(subject, report, f"{CUTOFF_TRAILER}: {report.cutoff}")
