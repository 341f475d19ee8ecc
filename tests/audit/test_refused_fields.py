from msgspec.structs import replace

from syncbot.audit.checks import engine_fields
from tests.audit.engines import audit, found
from tests.engine import motor

FILES = {
    "groups.yaml": "- role: decode\n  overrides:\n    max-batch: 2\n",
    "job.py": 'a = {"role": "decode", "overrides": {"max_batch": 2}}\n',
}


def test_a_field_that_the_engine_has_and_the_fork_does_not_pass_on_is_reported(monkeypatch):
    assert audit(engine_fields, FILES) == []
    server = replace(motor.CONFIG.programs["server"], refused_fields={"max_batch": "label"})
    monkeypatch.setattr(motor, "CONFIG", replace(motor.CONFIG, programs={"server": server}))

    findings = audit(engine_fields, FILES)

    assert found(findings) == [
        ("unknown-engine-field", "error", 3, "max-batch"),
        ("unknown-engine-field", "error", 1, "max_batch"),
    ]
    assert findings[0].message.endswith("set `label` instead")
