"""Pieces cover both versions of a file whole, and any choice among them is well formed."""

import ast
import itertools

import pytest

from syncbot.adoption.hand_port.pieces import PairedFile
from syncbot.text.python.parsing import compiles

VERSIONS = [
    "",
    "# Only a remark.",
    '"""Top."""\nimport os\n\nX = 1\n',
    "from __future__ import annotations\nimport os, sys; Y = 2\n\n\nX = 2  # more\n# The end.\n",
    "class A:\n    size = 1\n\n    # Why.\n    @property\n    def f(self):\n        return 1\n\n"
    "    @f.setter\n    def f(self, x): ...\n",
    "class A(\n    Base,\n):  # so\n\n    def g(self): ...\n    def f(self):\n        return 2\n",
    "class A:\n\tdef f(self):\n\t\treturn 3\n",
    "class A: pass\n",
    "def A(parser):\n    x = 1\n\n    def inner():\n        return x\n\n    return inner\n",
    "def A(parser, more):\n    def other():\n        pass\n"
    "    def inner():\n        return '''\n# text\n'''\n    other()",
    "try:\n    import fast\nexcept ImportError:\n    fast = None\nprint(1)\nprint(1)\n",
]
PAIRS = list(itertools.product(VERSIONS, repeat=2))


def paired(mirror, fork):
    return PairedFile("x.py", (mirror, ast.parse(mirror)), (fork, ast.parse(fork)))


def test_all_pieces_of_one_side_give_that_side():
    for mirror, fork in PAIRS:
        file = paired(mirror, fork)
        assert file.text() == fork
        for piece in file.pieces:
            piece.reason = "It is the port." if piece.is_edited else None
        assert file.text() == mirror


def test_any_one_piece_can_return_alone():
    for mirror, fork in PAIRS:
        file = paired(mirror, fork)
        for piece in file.pieces:
            piece.reason = "It is the port."
            assert compiles(file.text()), (mirror, fork, piece.name)
            piece.reason = None


@pytest.mark.parametrize(
    ("mirror", "fork", "edited"),
    [(4, 5, ["A", "A.size", "A.g", "A.f", "A.f.setter"]), (8, 9, ["A", "A.other", "A.inner"]), (4, 6, ["A"])],
)
def test_members_and_inner_functions_are_pieces_unless_the_indentation_differs(mirror, fork, edited):
    pieces = paired(VERSIONS[mirror], VERSIONS[fork]).pieces

    assert {piece.name for piece in pieces if piece.is_edited} == set(edited)


@pytest.mark.parametrize(
    ("mirror", "own", "name"),
    [
        ("def a():\n    return 1\n", "ALL = [a]\na = with_retries(a)\n", "a"),
        (
            "class E:\n    @property\n    def p(self):\n        return 1\n",
            "    @p.setter\n    def p(self, v): ...\n",
            "E.p",
        ),
    ],
)
def test_what_the_fork_builds_on_a_name_stays_when_its_definition_returns(mirror, own, name):
    file = paired(mirror, mirror.replace("1", "2") + own)

    next(piece for piece in file.pieces if piece.name == name).reason = "It is the port."

    assert file.text() == mirror + own
