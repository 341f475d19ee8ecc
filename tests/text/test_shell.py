import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncbot.text.shell.scripts import scripts, without_comments
from syncbot.text.shell.words import Lexer, comment_spans, lexers, unquoted
from syncbot.text.source import SourceFile

SEEDED = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def commands(text, is_loose=False):
    statements = Lexer(text, 0, len(text), is_loose).statements
    words = ([text[word[0][0] : word[-1][1]] for word in each.arguments] for each in statements if not each.is_pattern)
    return [each for each in words if each]


@pytest.mark.parametrize(
    "word",
    [
        "a#b",
        '"a # b; c | d"',
        "'a # b; c | d'",
        r"$'it\'s # so'",
        "${a#b}",
        "${#a}",
        "$#",
        "${a%%{*}",
        '${a:-"}"}',
        '"$(echo "a ) b")"',
        '"`echo "a b"`"',
        "$(echo 'a)' \"b)\")",
        "$(a # it's ) open\n)",
        "$(case $a in b) c ;; (d) e ;; esac)",
        "$(cat <<END\nit's ) open\nEND\n)",
        "$((1 << 2))",
        "<(a | b)",
        "@(a|b).txt",
        r"a\ b\;c",
        "a\\\nb",
        "a\\\r\n#b",
    ],
)
def test_one_word(word):
    assert commands(f"run {word} last\nnext 'x'\n") == [["run", word, "last"], ["next", "'x'"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 1 2>&1 b >>log c &>all <in d | e", [["a", "1", "b", "c", "d"], ["e"]]),
        ("a x2>log 2 >log", [["a", "x2", "2"]]),
        ("a \\\r\n  b\r\nc\r\n", [["a", "b"], ["c"]]),
        ("A=(\n  b # c )\n  'd )'\n)\ne", [["A="], ["b", "'d )'"], ["e"]]),
        ("a <<< END\nb\nEND\n", [["a"], ["b"], ["END"]]),
        ("((a << END))\nb\nEND\n", [["((a << END))"], ["b"], ["END"]]),
        ("((a); (b))", [["a"], ["b"]]),
        ("[[ a < b ||\n c =~ (#|d) ]] && e", [["[[", "a", "<", "b", "||", "c", "=~", "(#|d)", "]]"], ["e"]]),
        ("echo [[ a; b ]]", [["echo", "[[", "a"], ["b", "]]"]]),
        ("case a in\n b|--c) d ;;\n (e) f ;&\nesac\ng", [["case", "a", "in"], ["d"], ["f"], ["esac"], ["g"]]),
        ("echo case a in b", [["echo", "case", "a", "in", "b"]]),
    ],
)
def test_commands(text, expected):
    assert commands(text) == expected


@pytest.mark.parametrize(
    ("text", "bodies"),
    [
        ("a <<END | b\nit's # text\n END\nEND\n", ["it's # text\n END\n"]),
        ("a <<-'THE END'\n\tx\n\tTHE END\n", ["\tx\n"]),
        ("a <<END\n\tEND\nEND\n", ["\tEND\n"]),
        ("a <<1 <<\\E.2\nx\n1\ny\nE.2\n", ["x\n", "y\n"]),
        ("a <<END\r\nx\r\nEND\r\n", ["x\r\n"]),
        ("a '<<END' # <<END\nx\nEND\n", []),
    ],
)
def test_here_documents(text, bodies):
    assert [text[start:end] for start, end in Lexer(text, 0, len(text)).heredocs] == bodies


def test_comments():
    text = '#!/bin/sh\r\na#b "# no" ${c#d} `# one` \\\n  "$(e # two\n)";# three\ncat <<E\n# no\nE\n'
    assert [text[start:end] for start, end in comment_spans(text)] == ["#!/bin/sh", "# one", "# two", "# three"]
    assert without_comments("a '#' # b\nc") == "a '#'    \nc"


def test_substituted_commands_are_found_at_any_depth():
    text = "a \"${b:-$(c `d`)}\" <(e) '$(no)' $((1 + $(f)))"
    assert [text[each.statements[0].start : each.end] for each in lexers(text)][1:] == ["c `d`", "d", "e", "f"]


@pytest.mark.parametrize("word", [r"""a\ b"c \"\$ \d"'e\f'$'\t\'g' """, 'a\\\nb"c\\\nd"', "\"\"''"])
def test_a_word_is_unquoted_as_bash_does_it(word):
    received = subprocess.run(["bash", "-c", f"printf %s {word}"], capture_output=True, text=True, check=True).stdout
    assert unquoted(word, Lexer(word, 0, len(word)).statements[0].words[0]) == received


@pytest.mark.parametrize("text", ["a 'b", 'a "b', "a $(b", "a ${b", "a `b", "a <<END", "a <<END\nb\n"])
def test_a_fragment_is_not_whole(text):
    assert not Lexer(text, 0, len(text)).is_whole


def test_a_substitution_is_listed_once():
    assert len(list(lexers("((a $(b)); (c))"))) == 2


def test_in_prose_only_quoted_json_goes_on_in_the_next_line():
    assert commands("it's a\nand b's", is_loose=True) == [["it's", "a"], ["and", "b's"]]
    assert commands("--a '{\n \"b\": 1\n}' c", is_loose=True) == [["--a", "'{\n \"b\": 1\n}'", "c"]]


def test_dockers_comments_open_no_quote():
    [lines] = scripts(SourceFile("Dockerfile", b"RUN a\\\n# it's\n  b 'c'"))
    assert [line.code for line in lines] == ["RUN a\\", "      ", "  b ___"]


PIECES = [*"'\"`\\$(){}<>|&;#= \n\r\ta2@", "$(", "${", "((", "<<", "<<a\n", "[[ ", " ]]", "case a in ", ";;", "esac"]


@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans(), st.integers(0, 5))
def test_any_text_is_read_in_order_and_within_its_bounds(text, is_loose, cut):
    end = max(len(text) - cut, 0)
    lexer = Lexer(text, 0, end, is_loose)
    parts = [part for statement in lexer.statements for word in statement.words for part in word]
    assert all(start < stop for start, stop in parts)
    offsets = [offset for span in sorted(parts + lexer.comments + lexer.heredocs) for offset in span]
    assert [*offsets, end] == sorted([*offsets, end])
    assert len(without_comments(text)) == len(text)


@pytest.mark.parametrize("opening", ["$(", '"$(', "${", "$((", "<(", "$( (( ", "$( ((a) "])
def test_deep_nesting_that_never_closes(opening):
    assert commands(f"a {opening * 300}\nlast")[-1] == ["last"]
