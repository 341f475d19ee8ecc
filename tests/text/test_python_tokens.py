import io
import tokenize
from pathlib import Path

import pytest

import syncbot
from syncbot.text.code_lines import code_lines
from syncbot.text.python.tokens import CodeMap, logical_lines, tokens
from syncbot.text.source import SourceFile


def prose(text):
    return [token.text for token in tokens(text) if token.kind in ("string", "comment")]


def code(text):
    return code_lines(SourceFile("a.py", text.encode()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a = '#' # it's\n", ["'#'", "# it's"]),
        ("a = rb'\\'' + U\"x\"", ["rb'\\''", 'U"x"']),
        ('a = """x "" \\""" y""" # z', ['"""x "" \\""" y"""', "# z"]),
        ("a = 'x\\\r\ny' # z\r\n", ["'x\\\r\ny'", "# z"]),
        ("# one\ra = 'x'\r", ["# one", "'x'"]),
        ('f"{a["#"]} b" # z', ['f"{a["#"]} b"', "# z"]),
        ('rf"\\{{" + rf"\\}}"', ['rf"\\{{"', 'rf"\\}}"']),
        ('f"{a:\'>9}" + f"it\'s {b}"', ['f"{a:\'>9}"', 'f"it\'s {b}"']),
        ("a = 'never closed\n# z", ["# z"]),
    ],
)
def test_tokens_and_the_code_map_find_the_same_strings_and_comments(text, expected):
    around = map(CodeMap(text).token_at, range(len(text)))
    assert prose(text) == [token.text for token in dict.fromkeys(around) if token] == expected


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ('f"{HERE}"', True),
        ('F"{a:{HERE}}"', True),
        ("f\"{a['}'] + HERE}\"", True),
        ('f"{{{HERE}}}"', True),
        ("# note\rHERE", True),
        ('f"{{HERE}}"', False),
        ('f"{a:>{width}} HERE"', False),
        ("f\"{a['{']} HERE\"", False),
        ('"{HERE}"', False),
        ('a if"{HERE}"else b', False),
    ],
)
def test_only_the_fields_of_an_f_string_are_code(text, is_code):
    assert CodeMap(text).is_code(text.index("HERE")) is is_code


def test_logical_lines_end_where_pythons_own_tokenizer_ends_them():
    for path in sorted(Path(syncbot.__file__).parent.glob("text/**/*.py")):
        text = path.read_text()
        theirs = [
            each.start[0]
            for each in tokenize.generate_tokens(io.StringIO(text).readline)
            if each.type == tokenize.NEWLINE
        ]
        statements = [end for start, end in logical_lines(text) if text[start:end].strip()[:1] not in ("", "#")]
        assert [text.count("\n", 0, end) + 1 for end in statements] == theirs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#!/usr/bin/env python\nU'''a\nb'''\nx = 1  # c", ["", "", "", "x = 1"]),
        ("\ufeff'a'\r\nx = '# b'\r\n", ["", "x = '# b'", ""]),
        ("if a:\n    b\nelse:\n    'c'  # d", ["if a:", "b", "else:", ""]),
        ("try: a\nexcept* B:\n    'c'", ["try: a", "except* B:", ""]),
        ("def f(): 'a'", ["def f(): 'a'"]),
        ("f(\n    # a\n    '''b'''\n)", ["f(", "", "'''b'''", ")"]),
        ("a = \\\n    'b'", ["a = \\", "'b'"]),
        ("'a'.join(b)\nf'{c()}'", ["'a'.join(b)", "f'{c()}'"]),
        ("x = 1\r'a'\ny = 2", ["x = 1", "y = 2"]),
        ("f(\ndef g():\n    'a'", ["f(", "def g():", ""]),
    ],
)
def test_code_lines_lose_comments_and_docstrings_and_nothing_else(text, expected):
    assert code(text) == expected
