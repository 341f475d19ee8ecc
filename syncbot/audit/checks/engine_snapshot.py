"""Says so when the other engine checks cannot use the release that the fork pins."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.engine.context import pinned
from syncbot.formats.finding import Finding

REPORTS = {"no-engine-snapshot": "The pinned release of the engine is unknown, or has no snapshot."}

_CONFIG = ".syncbot/config.yaml"


def check(context: Context) -> Iterator[Finding]:
    engine = context.shared(pinned)
    if engine is None or engine.mismatch is None:
        return
    pin = engine.pin
    path = pin.path if pin and pin.path else _CONFIG
    subject = pin.release if pin and pin.release in engine.mismatch else ""
    yield Finding(
        check="no-engine-snapshot",
        severity="warning",
        path=path,
        line=pin.line if pin else None,
        message=engine.mismatch,
        subject=subject,
    )


CHECK = Check(check, REPORTS, needs_engine=True)
