import msgspec
import pytest

from syncbot.audit.checks import engine_headers
from syncbot.engine.setup import EngineSetup
from syncbot.rules.advice import Hints
from tests.audit.conftest import AuditedFork
from tests.audit.helpers import run
from tests.engine import motor
from tests.repos import adopt

SETUP = EngineSetup(
    msgspec.structs.replace(motor.CONFIG, upstream_headers=["X-Gate-*"]), (), Hints(upstream_names=["turbine"])
)


@pytest.mark.parametrize(
    ("path", "text", "headers"),
    [
        ("a.md", "Send `X-Gate-Key` with each request.", ["X-Gate-Key"]),
        ("a.rst", "| x-gate-worker | picks a worker |", ["x-gate-worker"]),
        ("a.sh", "curl -H 'X-GATE-KEY: 1' $URL", ["X-GATE-KEY"]),
        ("a.md", "Send `X-Request-Id`, and pass `--max-gate-size`.", []),
        ("a.md", "The router does not read `X-Gate-Key`.", []),
        ("a.md", "Turbine calls it `X-Gate-Key`.", []),
    ],
)
def test_reports_upstreams_headers_unless_the_text_says_so(path, text, headers):
    assert [each.subject for each in run(engine_headers, {path: text}, engine=SETUP)] == headers


def test_a_rule_that_replaces_a_header_names_it_and_its_counterpart(tmp_path):
    rules = "version: 1\nrules:\n  - {id: h, kind: text, reason: Renamed., pattern: X-Gate-Key, to: x-session}\n"
    _, adopted = adopt(tmp_path, {"a.txt": "a\n"}, {"a.md": "Send x-gate-key.\n"}, "--rename", "oak=elm", rules=rules)
    fork = AuditedFork(adopted.root)
    fork.write({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + "engine: {name: motor}\n"})
    [finding] = (each for each in fork.audit()["findings"] if each["check"] == "upstream-engine-header")
    assert finding["message"].endswith("use `x-session`")
