import pytest

from syncbot.audit.checks import duplicates, names, syntax_errors
from tests.audit.helpers import brief, run


@pytest.mark.parametrize(
    ("code", "line", "name"),
    [
        ("def f():\n    return os.getcwd()\n", 2, "os"),
        ("def f():\n    import os\ndef g():\n    os.getcwd()\n", 4, "os"),
        ("class A:\n    size = 1\n    def f(self):\n        return size\n", 4, "size"),
        ("[each for each in range(3)]\nprint(each)\n", 2, "each"),
        ("def f(value: Tensor): ...\n", 1, "Tensor"),
        ("a = 1\n__all__ = [\n    'a',\n    'Job',\n]\n", 4, "Job"),
        ("__all__: tuple = ('TimeoutError',)\n", 1, "TimeoutError"),
        ("__all__ = []\n__all__ += ['Job']\n", 2, "Job"),
        ("import b\n__all__ = b.__all__ + ['Job']\n", 2, "Job"),
        ("__all__ = []\n__all__.extend(['Job'])\n", 2, "Job"),
        ("__all__ = []\n__all__.append('Job')\n", 2, "Job"),
        ("pass\ndef f(value: 'Tensor'): ...\n", 2, "Tensor"),
        ("def f() -> 'list[torch.Tensor] | None': ...\n", 1, "torch"),
        ("class A:\n    jobs: dict[str, list['Job']]\n", 2, "Job"),
        ("from typing import Optional\nx: Optional['Job']\n", 2, "Job"),
        ("import typing\nx: typing.Callable[['Job'], int]\n", 2, "Job"),
        ("import typing\nx: typing.Annotated['Job', 'size']\n", 2, "Job"),
    ],
)
def test_reports_an_undefined_name(code, line, name):
    assert brief(run(names, {"a.py": code})) == [("undefined-name", "a.py", line, name)]


@pytest.mark.parametrize(
    "code",
    [
        "def f():\n    return later(__file__)\ndef later(x): ...\n",
        "__all__ = ['later']\ndef later(x: 'Later'): ...\nclass Later: ...\n",
        "__all__ = ['lazy']\ndef __getattr__(name): ...\n",
        "__all__ = ['made']  # noqa: F822\n",
        "from numpy import *\n__all__ = ['zeros']\n",
        "import sys\n__all__ = ['made']\nsetattr(sys.modules[__name__], 'made', 1)\n",
        "import typing as t, jax\ndef f(a: t.Literal['on'], b: jax.Float[int, 'batch'], c: 'a size'): ...\n",
        "class A:\n    class B: ...\n    def f(self, b: 'B'):\n        self.b: 'B' = b\n",
        "from numpy import *\nzeros(1)\n",
        "def f():\n    global X\n    X = 1\ndef g():\n    return X\n",
        "if any((found := each) for each in []):\n    print(found)\n",
        "try:\n    unicode\nexcept NameError as error:\n    print(error)\nunicode()\n",
        "match 1:\n    case [a, *b] | {'k': a, **b}:\n        print(a, b)\n",
        "class A:\n    size = 1\n    sizes = [each for each in range(size)]\n",
        "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n    return lambda x, y=n: x + y\n",
    ],
)
def test_keeps_quiet_on_a_name_that_is_bound(code):
    assert run(names, {"a.py": code}) == []


@pytest.mark.parametrize(
    ("code", "check", "subject"),
    [
        ("def f(): ...\ndef g(): ...\ndef f(): ...\n", "duplicate-definition", "f"),
        ("class A:\n    def f(self): ...\n    def f(self): ...\n", "duplicate-definition", "f"),
        ("p.add_argument('--a')\ng = p.add_argument_group()\ng.add_argument('--a')\n", "duplicate-option", "--a"),
        ("def f(p):\n    p.add_argument('--a')\n    p.add_argument('-x', '--a')\n", "duplicate-option", "--a"),
        ("def f(p): p.add_argument('--a')\n\ndef g(p): p.add_argument('--a')\n", "duplicate-option", "--a"),
        ("x = {\n    'a': 1,\n    'a': 2}\n", "duplicate-key", "a"),
        ("f(a=1,\n  **b,\n  a=2, **c)\n", "duplicate-argument", "a"),
        ("def f(a,\n  b, *,\n  a=2): ...\n", "duplicate-argument", "a"),
    ],
)
def test_reports_a_thing_given_twice(code, check, subject):
    assert brief(run(duplicates, {"a.py": code})) == [(check, "a.py", 3, subject)]


@pytest.mark.parametrize(
    "code",
    [
        "if x:\n    def f(): ...\nelse:\n    def f(): ...\n",
        "class A:\n    @property\n    def f(self): ...\n    @f.setter\n    def f(self, v): ...\n",
        "@overload\ndef f(x: int): ...\n@overload\ndef f(x: str): ...\ndef f(x): ...\n",
        "a.add_argument('--a')\nb.add_argument('--a')\n",
        "p = make()\np.add_argument('--a')\np = make()\np.add_argument('--a')\n",
        "def f(p): p.add_argument('--a')\ndef g(p): p.add_argument('--a')\nsubs = top.add_subparsers()\n",
    ],
)
def test_keeps_quiet_on_a_repeat_that_is_meant(code):
    assert run(duplicates, {"a.py": code}) == []


@pytest.mark.parametrize(
    ("path", "broken", "sound"),
    [
        ("a.py", "x = 1\ndef f(:\n", "x = 1\n"),
        ("a.sh", "true\nfi\n", "case $1 in @(a|b)) exit 1;; esac\n"),
        ("a.yaml", "a: 1\nb: c: d\n", "a: !Ref b\n---\nc: ${{ d }}\n"),
        ("a.toml", "a = 1\nb = \n", "a = 1\n"),
        ("a.json", '{\n"a" 1}', '// settings\n{"a": 1}'),
    ],
)
def test_reports_a_file_that_does_not_parse(path, broken, sound):
    assert brief(run(syntax_errors, {path: broken})) == [("syntax-error", path, 2, "")]
    assert run(syntax_errors, {path: sound}) == []


def test_checking_a_script_does_not_run_it(tmp_path):
    assert run(syntax_errors, {"a.sh": f"touch {tmp_path}/ran\necho $(touch {tmp_path}/ran)\n"}) == []
    assert list(tmp_path.iterdir()) == []


def test_a_package_may_export_its_modules_and_a_quoted_name_only_warns():
    fork = {"p/__init__.py": "__all__ = ['a', 'gone']\nx: 'Job'\n", "p/a.py": ""}
    assert [(each.subject, each.severity) for each in run(names, fork)] == [("Job", "warning"), ("gone", "error")]


def test_a_very_deep_expression_is_passed_over():
    assert run(names, {"a.py": "x = " + "+".join(["1"] * 2500) + "\n"}) == []


def test_a_name_that_is_unbound_on_purpose_is_left_alone():
    fork = {"old.py": "print(unicode)  # noqa: E501, F821\nprint(lost)  # noqa: E501\n", "listed.py": "size\n_.close\n"}
    assert [each.subject for each in run(names, fork)] == ["lost"]


def test_a_script_is_read_whatever_its_suffix_unless_it_is_a_template():
    fork = dict.fromkeys(("page.cgi", "tool-1.2", "tool.j2"), "#!/usr/bin/env python3\nprint(lost)\n")
    assert [each.path for each in run(names, fork)] == ["page.cgi", "tool-1.2"]
