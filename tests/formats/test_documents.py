"""YAML as people save and type it."""

import pytest

from syncbot.errors import SyncbotError
from syncbot.formats import documents, editing
from syncbot.formats.documents import Record


class Item(Record, kw_only=True):
    text: str = ""
    count: int = 0


class Sample(Record, kw_only=True):
    version: int
    items: list[Item] = []


def load(data):
    return documents.parse(data if isinstance(data, bytes) else data.encode(), "a.yaml").convert(Sample)


CLEAN = "version: 1\nitems:\n  - text: é\n    count: 2\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"---\n{CLEAN}---\n",
        CLEAN.replace("1", '"1"'),
        CLEAN.replace("count: ", "count:\t"),
        CLEAN + "  -\n",
        "version: 1\nitems:\n  - <<: {text: é, count: 9}\n    count: 2\n",
    ],
)
def test_other_ways_to_save_it_give_the_same(data):
    assert load(data) == load(CLEAN)


@pytest.mark.parametrize("text", ["on", "no", "0123456", "0.10", "1e5", "2026-01-02", "#123", "12:30"])
def test_text_stays_text_even_through_an_edit(text):
    data = f"version: 1\nitems:\n  - text: {text}\n".encode()

    edited = editing.edited(data, "a.yaml", Sample, lambda content: editing.append(content, "items", Item(text=text)))

    assert [item.text for item in load(edited).items] == [text, text]


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "version: 1\nitems:\n"])
def test_an_empty_file_or_section_is_empty(text):
    assert load(text).items == []


BOMB = "version: 1\na0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("data", "line", "saying"),
    [
        ("version: 1\nitems: []\nitems: []\n", 3, "given twice, first on line 2"),
        ("version: 1\nitems:\n\t- text: a\n", 3, "Indent with spaces"),
        ("version: 1\nitems:\n  - count: many\n", 3, "a whole number"),
        ("version: 1\nitems:\n  - txet: a\n", 3, "Did you mean `text`"),
        ("version: 2\n", 1, "Upgrade syncbot"),
        ("items: []\n", 1, "Add `version: 1`"),
        ("```yaml\nversion: 1\n```\n", 1, "remove the fence"),
        ("version: 1\nitems:\xa0[]\nother: 1\n", 2, "no-break space"),
        ("- a\n", 1, "not a mapping"),
        ("version: 1\nitems: *.py\n", 2, "quotes"),
        ("version: 1\n<<<<<<< ours\nitems: []\n", 3, "merge conflict"),
        ("version: 1\n---\nversion: 1\n", 3, "second document"),
        (b"version: 1\n# caf\xe9\n", 2, "Save it as UTF-8"),
        ("version: 1\nitems: " + "[" * 60 + "]" * 60, 2, "nested more than"),
        ("version: 1\nitems: " + "[" * 100_000, 2, "nest"),
        (BOMB, 19, "fewer aliases"),
        (b"#" * (documents.MAX_BYTES + 1), None, "larger than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_gets_its_line_and_a_fix(data, line, saying):
    with pytest.raises(SyncbotError) as caught:
        load(data)

    assert saying in str(caught.value)
    assert (caught.value.file, caught.value.line) == ("a.yaml", line)


def test_an_edit_keeps_comments_order_and_line_ends(tmp_path):
    before = b"# Head.\r\nitems:\r\n  - count: 1  # one\r\n    text: 'a'\r\nversion: 1\r\n"
    (tmp_path / "a.yaml").write_bytes(before)

    editing.edit(tmp_path / "a.yaml", Sample, lambda content: content["items"][0].update(text="b"))

    assert (tmp_path / "a.yaml").read_bytes() == before.replace(b"'a'", b"'b'")


@pytest.mark.parametrize(("before", "change"), [(b"version: 1\nitems: 3\n", {}), (b"version: 1\n", {"wrong": 1})])
def test_a_broken_file_or_a_breaking_edit_writes_nothing(tmp_path, before, change):
    (tmp_path / "a.yaml").write_bytes(before)

    with pytest.raises(SyncbotError):
        editing.edit(tmp_path / "a.yaml", Sample, lambda content: content.update(change))

    assert (tmp_path / "a.yaml").read_bytes() == before
