import pytest

from syncbot.audit.checks import engine_pages
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found

HINTS = Hints(
    flags={"--running-limit": Advice("--max-batch"), "--backend": Advice("--backend")},
    fields={"running_limit": Advice("max_batch")},
    upstream_names=["turbine"],
)


@pytest.mark.parametrize("name", ["--running-limit", "running_limit"])
def test_reports_upstreams_option_in_a_line_about_the_engine(name):
    findings = audit(engine_pages, {"a.md": f"Motor batches by `{name}`."}, hints=HINTS)
    assert found(findings) == [("upstream-engine-option", "warning", 1, name)]
    assert findings[0].replacement in ("--max-batch", "max_batch")


@pytest.mark.parametrize(
    "fork",
    [
        {"a.md": "Motor picks its `--backend`."},
        {"a.md": "The trainer has `--running-limit`."},
        {"a.md": "Motor has no `--running-limit`."},
        {"a.md": "Motor names Turbine's `--running-limit` differently."},
        {"a.md": "Motor gets the `--running-limit`.", "args.py": 'parser.add_argument("--running-limit")'},
    ],
)
def test_keeps_quiet_where_the_option_is_real_or_is_said_of_something_else(fork):
    assert audit(engine_pages, fork, hints=HINTS) == []
