import ast

import pytest

from syncbot.audit.parity.outline import outline
from syncbot.text import lines
from syncbot.text.enclosing import enclosing
from syncbot.text.python.outline import statements
from syncbot.text.python.parsing import is_same_code, parse_python
from syncbot.text.source import SourceFile


def parts(data):
    return [(part.kind, part.dotted, part.start, part.end) for part in outline(SourceFile("a.py", data))]


def around(text, path="a.py"):
    every = lines.split(text)
    index = next(index for index, line in enumerate(every) if "HERE" in line)
    return enclosing(path, every[:index], every[index])


def test_statements_come_from_every_kind_of_block_in_the_order_of_the_file():
    text = "try: a\nexcept* E: b\nelse: c\nfinally: d\n"
    text += "match x:\n case 1:\n  class K:\n   def f():\n    for _ in x: e\n    else: g\n"
    found = [
        (node.value.id, [each.name for each in owners])
        for node, owners in statements(parse_python(text))
        if isinstance(node, ast.Expr)
    ]
    assert found == [("a", []), ("b", []), ("c", []), ("d", []), ("e", ["K", "f"]), ("g", ["K", "f"])]


def test_a_definition_starts_at_its_decorator_and_every_assigned_name_is_a_part():
    assert parts(b"A = B, *C = x\n@cache\ndef f(\n    a,\n):\n    local = 1\nx.y = 1\n") == [
        *(("constant", name, 1, 1) for name in "ABC"),
        ("function", "f", 2, 6),
        ("argument", "f.a", 4, 4),
    ]


@pytest.mark.parametrize(
    "first_line", [b"# a\r\n", b"# a\r# b\n", b"\x0c\n", b"\xef\xbb\xbf\n", b"# coding: latin-1 \xe9\n"]
)
def test_lines_are_numbered_as_git_does(first_line):
    assert parts(first_line + b"A = 1\n") == [("constant", "A", 2, 2)]
    assert SourceFile("a.py", first_line + b"A = = 1\n").parsed.lineno == 2


@pytest.mark.parametrize(
    ("one", "other", "answer"),
    [
        ("f(a, 'b')", '\ufefff(\r\n    a,  # c\r\n    "b",\r\n)', True),
        ("a = (1)", "a = (1,)", False),
        ("# coding: latin-1\n'\udce9'", "# coding: latin-1\n'\udce8'", False),
        ("a", "a(", None),
        pytest.param("a" + ".b" * 2000, "a", None, id="too deep"),
    ],
)
def test_the_same_code(one, other, answer):
    assert is_same_code(one, other) is answer


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("class A:\n    async def f(self):\n        if x:\n            HERE\n", "A.f"),
        ("class A:\n    def f(self): ...\n    @HERE\n", "A"),
        ("def f(\n    a,\n) -> HERE:\n", "f"),
        ("def f(\n    a,\n) -> list[\n    int\n]:\n    HERE\n", "f"),
        ('def f():\n    x = """\ndef g():\n    pass\n"""\n    HERE\n', "f"),
        ('def f():\n    x = """\nclass B:\n    HERE\n', "f"),
        ("def f():\n    x = [\n1]\n# note\n    HERE\n", "f"),
        ("\ufeffdef f():\r\n    HERE\r\n", "f"),
        ("class A:\n\x0c    def f(self): ...\n    def HERE(self): ...\n", "A"),
        ("def f(): ...\nx = [\n    HERE,\n]\n", None),
        ("broken(\ndef f():\n    HERE\n", "f"),
        ("def f():\n<<<<<<< a\n    g(1,\n=======\n    g(2,\n>>>>>>> b\n      3)\n    HERE\n", "f"),
        ("<<<<<<< a\ndef f():\n||||||| b\ndef g():\n=======\ndef h():\n    HERE\n", "h"),
        ('def f():\n    """Never closed.\n\ndef g():\n    """Closed."""\n    HERE\n', "g"),
    ],
)
def test_the_definitions_around_a_line(text, where):
    assert around(text) == where


def test_conflict_markers_end_no_block_of_yaml():
    assert around("jobs:\n<<<<<<< a\n  x: 1\n=======\n  x: HERE\n", "a.yaml") == "jobs"


@pytest.mark.parametrize("path", ["Dockerfile", "fix.patch", "notes.txt"])
def test_nothing_encloses_a_line_of_plain_text(path):
    assert around("steps:\n  def f():\n    HERE\n", path) is None
