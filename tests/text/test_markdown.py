import pytest

from syncbot.rules.kinds.own import Section, find_section
from syncbot.text.enclosing import enclosing
from syncbot.text.markdown import fences, headings, links

NESTED = "# Use\n\n````md\n```sh\n# a comment\n```\n````\n\nmore\n\n# Next\n"


def titles(text):
    return [(heading.line, heading.level, heading.title) for heading in headings(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NESTED, [(1, 1, "Use"), (11, 1, "Next")]),
        ("~~~\n```\n# code\n~~~\n## After ##\n", [(5, 2, "After")]),
        ("Title\n=====\n\nPart\n----\n", [(1, 1, "Title"), (4, 2, "Part")]),
        ("---\nname: x\n---\n# Real\n", [(4, 1, "Real")]),
        ("\ufeff# Marked\r\n\r\n## C#\r\n", [(1, 1, "Marked"), (3, 2, "C#")]),
        ("text\n\n    # indented code\n\n> # quoted\n\n<!--\n# hidden\n-->\n", []),
        ("a\rb\n\n# Third\n", [(3, 1, "Third")]),
        ("<div align=center>\n# Logo\n</div>\n---\n## Use\n", [(2, 1, "Logo"), (5, 2, "Use")]),
        ("Embed:\n\n    <script src=a.js>\n\n    <!-- open\n\n# After\n", [(7, 1, "After")]),
        ("<pre>\n# prompt\n</pre>\n\ntwo\nlines\n---\n", []),
        ("".join("  " * depth + "- a\n" for depth in range(15)) + "\n# After\n", [(17, 1, "After")]),
    ],
)
def test_headings(text, expected):
    assert titles(text) == expected


def test_a_comment_in_a_nested_fence_does_not_end_an_owned_section():
    assert NESTED[slice(*find_section(NESTED, Section(heading="Use")))] == NESTED.removesuffix("# Next\n")


@pytest.mark.parametrize(
    ("text", "language", "lines", "body", "code"),
    [
        ("a\n```Bash title\nx\ny\n```\nb\n", "bash", range(3, 5), "x\ny\n", "x\ny\n"),
        ("!!! note\n\n    ```sh\n    x\n    ```\n", "sh", range(4, 5), "    x\n", "x\n"),
        ("> ```sh\n> x\n> ```\n", "sh", range(2, 3), "> x\n", "x\n"),
        ("```\r\nx\r\n```\r\n", "", range(2, 3), "x\r\n", "x\n"),
        ("```sh\nnever closed", "sh", range(2, 3), "never closed", "never closed"),
    ],
    ids=["plain", "indented", "quoted", "windows", "open"],
)
def test_fences(text, language, lines, body, code):
    (fence,) = fences(text)

    assert (fence.language, fence.lines, text[slice(*fence.body)], fence.code) == (language, lines, body, code)


def test_links_are_found_at_their_lines_and_not_in_code():
    text = (
        "[a](one.md) `[b](code.md)` [used][ref]\n"
        "[![c](two.png)](three(1).md) <img src='four.png'>\n\n"
        "```\n[d](fenced.md)\n```\n\n"
        "<!-- <a href='hidden.md'> -->\n\n"
        "[ref]: <five six.md>\n"
    )

    assert links(text) == [(1, "one.md"), (2, "two.png"), (2, "three(1).md"), (2, "four.png"), (10, "five six.md")]


def test_the_middle_marker_of_a_conflict_underlines_nothing():
    above = ["# Setup\n", "\n", "<<<<<<< ours\n", "\n", "mine\n", "=======\n"]

    assert enclosing("a.md", above, "theirs\n") == "Setup"


def test_a_fence_right_below_a_tag_is_found():
    assert [fence.code for fence in fences("<details>\n```sh\nx\n```\n</details>\n")] == ["x\n"]


def test_a_footnote_is_no_link():
    assert links("Fast[^1].\n\n[^1]: Measured.\n") == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [("In C#", "## In C#\nb\n"), ("## In C#", "## In C#\nb\n"), ("In C", "## In C\na\n"), ("In F", "## In F#\nc\n")],
)
def test_a_title_may_end_in_a_hash(title, expected):
    text = "## In C\na\n## In C#\nb\n## In F#\nc\n"

    assert text[slice(*find_section(text, Section(heading=title)))] == expected
