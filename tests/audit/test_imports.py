import pytest

from syncbot.audit.checks import imports
from tests.audit.helpers import brief, run

PACKAGE = {"app/__init__.py": "", "app/tools.py": "def helper(): ...\nLIMIT = 1\n"}
CONFLICTED = "<<<<<<< fork\ndef one(): ...\n=======\ndef two(): ...\n>>>>>>> upstream\n"


def test_reports_a_name_that_its_module_lacks_on_its_own_line():
    findings = run(imports, {**PACKAGE, "main.py": "from app.tools import (\n    LIMIT,\n    helpr,\n)\n"})
    assert brief(findings) == [("missing-name", "main.py", 3, "helpr")]
    assert "did you mean `helper`" in findings[0].message


def test_says_where_a_moved_name_went():
    files = {**PACKAGE, "app/text.py": "def wrap(): ...\n", "main.py": "from app.tools import wrap\n"}
    assert "it is in app/text.py" in run(imports, files)[0].message


def test_reports_a_relative_import_of_a_module_that_was_not_carried():
    fork = {**PACKAGE, "app/sub/use.py": "def f():\n    from ..engine import Spec\n"}
    [finding] = run(imports, fork, {"app/engine.py": "class Spec: ...\n"})
    assert (finding.check, finding.severity, finding.line) == ("missing-module", "error", 2)
    assert "`Spec`" in finding.message
    assert "upstream has it" in finding.message


def test_reports_an_attribute_of_an_aliased_module():
    files = {**PACKAGE, "main.py": "import app.tools as T\nT.helper()\nT.gone()\n"}
    assert brief(run(imports, files)) == [("missing-name", "main.py", 3, "gone")]


def test_finds_the_neighbours_of_a_script():
    files = {"examples/run.py": "from util import gone\n", "examples/util.py": "x = 1\n"}
    assert brief(run(imports, files)) == [("missing-name", "examples/run.py", 1, "gone")]


def test_an_import_that_is_allowed_to_fail_is_a_warning():
    files = {**PACKAGE, "main.py": "try:\n    import app.extra\nexcept ImportError:\n    pass\n"}
    assert [finding.severity for finding in run(imports, files)] == ["warning"]


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from app import tools\nimport numpy.gone\n"},
        {"app/all.py": "from .tools import *\n", "main.py": "from app.all import helper\n"},
        {"app/all.py": "from numpy import *\n", "main.py": "from app.all import zeros\n"},
        {"app/lazy.py": "def __getattr__(name): ...\n", "main.py": "from app.lazy import anything\n"},
        {"app/cond.py": "if x:\n    def f(): ...\n", "main.py": "from app.cond import f\n"},
        {"app/late.py": "def init():\n    global STATE\n    STATE = 1\n", "main.py": "from app.late import STATE\n"},
        {"app/json.py": "", "app/use.py": "from json import loads\n"},
        {"docker/build.py": "", "main.py": "from docker import from_env\n"},
        {"app/_fast.pyi": "", "main.py": "from app._fast import run\n"},
        {"app/busy.py": CONFLICTED, "main.py": "from app.busy import one, two\n"},
        {"app/a.py": "from app.b import x\n", "app/b.py": "from app.a import x\n"},
        {"main.py": "from app import tools\ndef f(tools):\n    tools.other()\n"},
    ],
)
def test_keeps_quiet_on_what_may_exist(files):
    assert run(imports, {**PACKAGE, **files}) == []


def test_reports_a_dotted_path_that_leads_nowhere():
    files = {**PACKAGE, "run.sh": "train --hook app.tools.helper\ntrain --hook app.tools.gone\npython -m app.serve\n"}
    assert brief(run(imports, files)) == [
        ("dead-dotted-path", "run.sh", 2, "app.tools.gone"),
        ("dead-dotted-path", "run.sh", 3, "app.serve"),
    ]


def test_placeholders_loggers_and_file_names_are_no_dotted_paths():
    files = {"a.md": "app.my_module.hook, app.tools.py, other.pkg.name\n", "b.py": 'getLogger("app.some_log.name")\n'}
    assert run(imports, {**PACKAGE, **files}) == []


def test_a_module_that_git_ignores_is_made_by_the_build_unless_upstream_tracks_it():
    fork = {"app/__init__.py": "from ._version import number\n", ".gitignore": "_version.py\n"}
    assert run(imports, fork) == []
    assert [each.check for each in run(imports, fork, {"app/_version.py": "number = 1\n"})] == ["missing-module"]
