from syncbot.audit.checks import engine_flags, engine_snapshot
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit
from tests.audit.helpers import brief

NEWER = {"Dockerfile": "# FROM motor:v1.2.0\nFROM motor:v1.3.0\n"}


def test_says_so_at_the_pin_when_it_has_no_snapshot():
    assert brief(audit(engine_snapshot, NEWER)) == [("no-engine-snapshot", "Dockerfile", 2, "1.3.0")]


def test_says_so_when_the_pin_cannot_be_read():
    [finding] = audit(engine_snapshot, {"Dockerfile": "FROM motor:latest\n"})
    assert "matches nothing in Dockerfile" in finding.message


def test_keeps_quiet_when_the_pin_has_a_snapshot():
    assert audit(engine_snapshot, {}) == []


def test_against_another_release_a_fault_is_a_warning_without_a_fix():
    hints = Hints(flags={"--limit": Advice("--max-batch")})
    [finding] = audit(engine_flags, {**NEWER, "run.sh": "train --motor-limit 1\n"}, hints=hints)
    assert (finding.severity, finding.replacement) == ("warning", None)
