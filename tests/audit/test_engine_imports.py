import pytest

from syncbot.audit.checks import engine_imports
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found
from tests.engine.motor import patch


@pytest.mark.parametrize(
    ("path", "text", "severity", "dotted"),
    [
        ("app.py", "import motor.core", "error", "motor.core"),
        ("app.py", "from motor.core.args import Args", "error", "motor.core.args.Args"),
        ("app.py", "from motor.config import (DraftConfig, Gone)", "error", "motor.config.Gone"),
        ("app.py", "from motor.lazy.inner import name", "error", "motor.lazy.inner.name"),
        ("app.py", "try: import motor.core\nexcept ImportError: pass", "warning", "motor.core"),
        ("app.py", 'run(["python", "-m", "motor.launch"])', "error", "motor.launch"),
        ("app.py", 'import_module("motor.core.args")', "warning", "motor.core.args"),
        ("run.sh", "python -m motor.launch --port 1", "error", "motor.launch"),
        ("run.sh", "python -m motor.Client", "error", "motor.Client"),
        ("Dockerfile.gpu", 'RUN python -c "from motor import Gone"', "error", "motor.Gone"),
        ("guide.md", "See `motor.core.args`.", "warning", "motor.core.args"),
    ],
)
def test_reports_what_the_engine_does_not_have(path, text, severity, dotted):
    assert found(audit(engine_imports, {path: text})) == [("unknown-engine-module", severity, 1, dotted)]


def test_keeps_quiet_on_real_names_and_look_alikes():
    fork = {
        "app.py": """
            import motor.api.server
            import motor_tools.core
            from motor import Client, __version__, config
            from motor.lazy import anything
            from .motor.core import own
            mock("motor.config.DraftConfig.steps"), self.motor.core.args, open("motor.server.log")
        """,
        "run.sh": "git apply motor.patch; curl https://docs.motor.ai/en; python -m motor.api.server\n",
    }
    assert audit(engine_imports, fork) == []


def test_says_where_a_name_lives():
    [finding] = audit(engine_imports, {"app.py": "from motor.api import Sampling"})
    assert finding.message.endswith("`Sampling` is in `motor.sampling`")


def test_of_two_homes_it_names_the_module_that_moved():
    adds = patch("motor/common/wire.py", "class Sampling: ...")
    [finding] = audit(engine_imports, {"app.py": "from motor.api.wire import Sampling", "patches/motor.patch": adds})
    assert finding.message.endswith("`Sampling` is in `motor.common.wire`")


def test_an_engine_patch_adds_modules_and_names():
    adds = patch("motor/extra/pull.py", "def pull(): ...") + patch("motor/config.py", "class PullConfig: ...")
    text = "from motor.extra.pull import pull, push\nfrom motor.config import PullConfig\n"
    findings = audit(engine_imports, {"app.py": text, "patches/motor.patch": adds})
    assert found(findings) == [("unknown-engine-module", "error", 1, "motor.extra.pull.push")]


def test_a_rule_for_the_very_module_gives_the_replacement():
    hints = Hints(modules={"motor.launch": Advice("motor.api.server")})
    whole, part = audit(engine_imports, {"run.sh": "python -m motor.launch\npython -m motor.launch.cli"}, hints=hints)
    assert (whole.replacement, part.replacement) == ("motor.api.server", None)
