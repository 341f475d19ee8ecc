import pytest

from syncbot.audit.checks import engine_routes
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found
from tests.engine.motor import patch

OWN_SERVER = {"app/scorer.py": '@app.post("/generate")\ndef generate(): ...\n'}


@pytest.mark.parametrize(
    ("path", "text", "severity", "route"),
    [
        ("app.py", 'post(f"{url}/flush?now=1")', "error", "/flush"),
        ("app.py", 'get(f"http://{self.server_host}:{self.port}/loads")', "error", "/loads"),
        ("app.py", 'get(f"http://{self.server_host}:{self.port}/workers")', "error", "/workers"),
        ("app.py", 'post(f"http://{args.router_ip}:{args.router_port}/generate")', "error", "/generate"),
        ("app.py", 'self._call("check_weights", {})', "error", "/check_weights"),
        ("app.py", 'url_for("actor", "/flush")', "warning", "/flush"),
        ("app/motor_utils/control.py", 'get(f"{url}/v1/loads")', "warning", "/v1/loads"),
        ("run.sh", "curl http://$HOST:$PORT/flush", "error", "/flush"),
        ("guide.md", "It calls `POST /flush` first.", "warning", "/flush"),
    ],
)
def test_reports_a_route_that_is_not_served(path, text, severity, route):
    assert found(audit(engine_routes, {path: text, **OWN_SERVER})) == [("unknown-engine-route", severity, 1, route)]


@pytest.mark.parametrize(
    "text",
    [
        'post(f"{router_url}/workers"), post(f"{router_url}/v1/complete"), get(f"{motor_url}/jobs/a1")',
        'base = f"{motor_url}/v1"; post(f"{motor_url}/complete")',
        'post(f"{buffer_url}/get_batch"), get("https://example.org/flush"), open(f"{base_dir}/flush.json")',
        'post(f"http://{scorer_host}:{port}/generate")',
        'for route in ("/reset_cache", "/flush"): ...',
        "# The engine has no `/flush`.",
    ],
)
def test_keeps_quiet_on_served_routes_and_other_services(text):
    assert audit(engine_routes, {"app.py": text, **OWN_SERVER}) == []


def test_an_engine_patch_adds_routes():
    adds = patch("motor/api/server.py", '@router.post("/flush")')
    assert audit(engine_routes, {"app.py": 'self._call("flush")', "patches/motor.patch": adds}) == []


def test_the_rules_name_upstreams_routes_and_their_counterparts():
    hints = Hints(routes={"/clear": Advice("/reset_cache")})
    [finding] = audit(engine_routes, {"app.py": 'post(f"{url}/clear")'}, hints=hints)
    assert finding.message.endswith("use `/reset_cache`")


def test_a_sentence_about_upstreams_engine_may_name_its_route():
    fork = {"app.py": "# Turbine calls this `/flush`."}
    assert audit(engine_routes, fork, hints=Hints(upstream_names=["turbine"])) == []


@pytest.mark.parametrize(
    "text", ["Send POST /flush first.", "| /flush | Empties it |", "```\ncurl localhost:8000/flush\n```", "**/flush**"]
)
def test_a_page_may_name_upstreams_route_without_quotes(text):
    assert [each.subject for each in audit(engine_routes, {"guide.md": text})] == ["/flush"]


def test_a_page_may_name_files_and_other_sites():
    text = "See [it](https://example.org/flush), tools/flush, ./flush, /flush/a.txt and read/flush."
    assert audit(engine_routes, {"guide.md": text}) == []
