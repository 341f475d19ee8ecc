import pytest

from syncbot.engine.modules import list_modules
from syncbot.text.python.bindings import absolute, shorthands
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.summarize import summarize_module
from syncbot.text.source import SourceFile


def summary(text):
    return summarize_module(SourceFile("a.py", text.encode()))


@pytest.mark.parametrize(
    ("statement", "dotted", "name", "target"),
    [
        ("import a.b", "a.b", "a", "a"),
        ("import a.b as c", "a.b", "c", "a.b"),
        ("from a import b as c", "a.b", "c", "a.b"),
        ("from . import b", ".b", "b", ".b"),
        ("from ..a import b", "..a.b", "b", "..a.b"),
    ],
)
def test_what_an_import_loads_and_binds(statement, dotted, name, target):
    read = summary(statement)
    assert [each.dotted for each in read.imports] == [dotted]
    assert {name: value.dotted for name, value in read.bindings.items()} == {name: target}


def test_a_relative_import_is_not_the_package_of_that_name():
    tree = parse_python("import a.b\nfrom c import *\ndef f():\n    from .requests import post\n")
    assert {name: dotted for name, (dotted, _) in shorthands(tree).items()} == {"post": ".requests.post"}


@pytest.mark.parametrize(
    ("dotted", "path", "expected"),
    [(".x", "a/b/c.py", "a.b.x"), ("..", "a/b/__init__.py", "a"), (".x", "c.py", "x"), ("x.y", "a/c.py", "x.y")],
)
def test_a_relative_name_starts_from_the_files_folder(dotted, path, expected):
    assert absolute(dotted, path) == expected


@pytest.mark.parametrize("clause", ["except", "except*"])
def test_either_kind_of_try_guards_an_import(clause):
    assert [each.guarded for each in summary(f"try: import a\n{clause} ImportError: import b").imports] == [True, False]


def test_the_audit_and_a_surface_agree_on_the_top_level_names(tmp_path):
    text = (
        "A = [each for each in range(3) if (B := each)]\nC: int\n"
        "def f():\n    global D\n    D = local = 1\n"
        "match A:\n    case [E, *F]: pass\n"
    )
    (tmp_path / "core.py").write_text(text)
    assert list_modules("motor", tmp_path)["motor.core"] == " ".join(sorted(summary(text).bindings)) == "A B C D E F f"
