"""Python files that are not modules: stubs, scripts without a suffix, and templates with a shebang."""

import pytest

from syncbot.audit.checks import arguments, calls, duplicates, imports, names, syntax_errors
from tests.audit.helpers import brief, run

SHEBANG = "#!/usr/bin/env python3\n"
CORE = "class Engine:\n    def __init__(self): ...\n    def load_model(self, path): ...\n"
STUB = """
    import sys
    from typing import TypeAlias, overload
    from . import core, _OnlyInStubs
    from .core import _Path

    limit: int
    _Pair: TypeAlias = tuple[Later, core._Path, "elm.core._Path"]

    class Later:
        size: int
        def shift(self, by: ellipsis = ...) -> Later: ...

    @overload
    def read(path: str) -> str: ...
    @overload
    def read(path: bytes) -> bytes: ...

    if sys.version_info >= (3, 12):
        def batch(size: int) -> None: ...
    else:
        def batch() -> None: ...
"""


def findings(fork, mirror=None):
    checks = (arguments, calls, duplicates, imports, names, syntax_errors)
    return [each for check in checks for each in run(check, {"elm/__init__.py": "", **fork}, mirror)]


@pytest.mark.parametrize(
    "fork",
    [
        {
            "elm/__init__.pyi": "from .core import Engine\n_OnlyInStubs = core.Engine\n",
            "elm/core.py": CORE,
            "elm/core.pyi": CORE + "_Path = str\n",
            "elm/files.pyi": STUB,
        },
        {"elm/_native.pyi": "def add(): ...\n", "run.py": "from elm import _native\nfrom elm._native import add\n"},
        {"elm/native/__init__.pyi": "def add(): ...\n", "run.py": "from elm.native import add\n"},
        {"elm/core.py": "", "elm/core.pyi": "_Path = str\n", "elm/a.pyi": "from .core import *\nx: _Path\n"},
        {"elm/core.py": CORE, "bin/elm": SHEBANG + "import elm.core\nelm.core.Engine().load_model('a')\n"},
        {"bin/json": SHEBANG, "bin/tool": SHEBANG + "from json import loads\n"},
        {"job.py.j2": SHEBANG + "{% if debug %}\n", "job.in": SHEBANG + "size = {{ size_of_job }}\n"},
    ],
    ids=["stubs", "compiled module", "compiled package", "star", "script", "script named as a module", "templates"],
)
def test_nothing_is_wrong_with(fork):
    assert findings(fork) == []


def test_a_stub_is_judged_by_itself():
    fork = {"elm/a.pyi": "def f() -> Gone: ...\ndef f(): ...\n", "elm/b.pyi": "def ("}
    assert brief(findings(fork)) == [
        ("duplicate-definition", "elm/a.pyi", 2, "f"),
        ("undefined-name", "elm/a.pyi", 1, "Gone"),
        ("syntax-error", "elm/b.pyi", 1, ""),
    ]


def test_a_stub_does_not_hide_that_its_module_lost_a_method():
    fork = {"elm/core.py": "", "elm/core.pyi": CORE, "run.py": "def run(engine):\n    engine.load_model('a')\n"}
    assert brief(findings(fork, {"elm/core.py": CORE})) == [("missing-method", "run.py", 2, "load_model")]


def test_a_method_is_not_lost_with_a_stub_of_another_package():
    fork = {"run.py": "def run(engine):\n    engine.load_model('a')\n"}
    assert findings(fork, {"typings/motor.pyi": CORE}) == []


def test_a_script_is_checked_but_cannot_be_imported():
    fork = {"elm/tool": SHEBANG + "def serve(): gone()\n", "run.py": "import elm.tool\nfrom elm import serve\n"}
    found = findings(fork)
    assert brief(found) == [
        ("missing-module", "run.py", 1, "elm.tool"),
        ("missing-name", "run.py", 2, "serve"),
        ("undefined-name", "elm/tool", 2, "gone"),
    ]
    assert "elm/tool" not in found[1].message
