"""An edit of a YAML file changes what it names, and no other byte."""

import random

import pytest
import yaml

from syncbot.errors import SyncbotError
from syncbot.formats import editing
from syncbot.formats.documents import Record


class Entry(Record, kw_only=True):
    id: str
    text: str = ""
    state: str = ""
    tags: list[str] = []
    more: dict[str, str] = {}


class Book(Record, kw_only=True):
    version: int
    items: list[Entry] = []
    last: str = ""


def edited(text, change):
    return editing.edited(text.encode(), "a.yaml", Book, change).decode()


def add(content):
    editing.append(content, "items", Entry(id="n"))


def setting(index=0, **values):
    return lambda content: content["items"][index].update(values)


def dropping(index):
    return lambda content: content["items"].pop(index)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("items: []  # none\n", add, "items:  # none\n  - id: n\n"),
        ("items:\nlast: z\n", add, "items:\n  - id: n\nlast: z\n"),
        ("items: ~\n", add, "items:\n  - id: n\n"),
        ("items:\n  -\n", add, "items:\n  - id: n\n  -\n"),
        ("items:\n-   id: a\n    # on a\n\n# end\n", add, "items:\n-   id: a\n    # on a\n-   id: n\n\n# end\n"),
        ("items:\n- id: a\n...\n", add, "items:\n- id: a\n- id: n\n...\n"),
        ("items:\n- id: a", add, "items:\n- id: a\n- id: n"),
        ("items: [{id: a},]\n", add, "items: [{id: a}, {id: n},]\n"),
        ("items:\n- id: |\n    é\n    - #12\n\n", add, "items:\n- id: |\n    é\n    - #12\n- id: n\n\n"),
        ("items:\n- id: |+\n    a\n\n", add, "items:\n- id: |+\n    a\n\n- id: n\n"),
        ("items:\n- id: #12  # why\n", setting(id="b"), "items:\n- id: b  # why\n"),
        ("items:\n- id: #12\n", setting(text="x"), "items:\n- id: #12\n  text: x\n"),
        ("items:\n- id: &a  'a'\n", setting(id="b"), "items:\n- id: &a  'b'\n"),
        ("items:\n- {id: a, text: }\n", setting(text="b, c"), "items:\n- {id: a, text: 'b, c'}\n"),
        ("items:\n- id: a\n  tags: [x, y, z]\n", setting(tags=["x"]), "items:\n- id: a\n  tags: [x]\n"),
        ("items:\n- &a {id: a}\n- <<: *a\n", setting(1, id="b"), "items:\n- &a {id: a}\n- <<: *a\n  id: b\n"),
        ("items:\n- id: &a a\n- id: *a\n", setting(1, id="b"), "items:\n- id: &a a\n- id: b\n"),
        ("items:\n- id: a  # 1\n- id: a  # 2\n", dropping(0), "items:\n- id: a  # 2\n"),
        ("items:  # all\n- id: a\n# end\n", dropping(0), "items: []  # all\n# end\n"),
    ],
)
def test_only_the_text_of_the_change_is_replaced(before, change, after):
    assert edited(f"version: 1\n{before}", change) == f"version: 1\n{after}"


@pytest.mark.parametrize(
    ("items", "change"),
    [
        ("- &a {id: a}\n- {<<: *a, id: b}\n", setting(state="done")),
        ("- {id: a, state: &s open}\n- {id: b, state: *s}\n", setting(state="done")),
        ("- {id: a, tags: &t [x]}\n- {id: b, tags: *t}\n", setting(tags=["x", "y"])),
        ("- &a {id: a}\n- {<<: *a, id: b}\n", dropping(0)),
        ("- &a {id: a, text: x}\n- {<<: *a, id: b}\n", lambda content: content["items"][1].pop("text")),
    ],
)
def test_an_edit_that_an_anchor_would_carry_elsewhere_is_refused(tmp_path, items, change):
    path = tmp_path / "a.yaml"
    path.write_text(f"version: 1\nitems:\n{items}")

    with pytest.raises(SyncbotError) as caught:
        editing.edit(path, Book, change)

    assert "Write the shared values out" in caught.value.fix
    assert path.read_text() == f"version: 1\nitems:\n{items}"


TEXTS = ["a", "'it''s'", '"é 😀"', "on", "0123", "word " * 40 + "end"]
BLOCKS = ["|\n@  one\n@  - #12", ">-\n@  one\n\n@  two", "two\n@  lines", "|+\n@  kept\n"]
NEW = ["b", "no", "#7", "a: b", "x, y]", "two\nlines", "- é\u2028", "", "null", " '\" "]


def random_entry(rng, number, margin, dash):
    text = rng.choice(TEXTS)
    if rng.random() < 0.25:
        return f"{margin}{dash}{{id: e{number}, text: {text}, tags: [x, y]}}{rng.choice(['', '  # flow'])}\n"
    inner = margin + " " * len(dash)
    pairs = [
        f"text: {rng.choice([text, f'{text}   # why', *BLOCKS])}",
        rng.choice(["tags: [x,  y]", "tags:\n@- x\n@- y", "tags:\n@    - x  # first", "tags: []"]),
        rng.choice(["more: {k: v}", "more:\n@   k: v", "<<: {state: merged}"]),
    ]
    pairs = [f"id: e{number}", *rng.sample(pairs, rng.randrange(4))]
    rng.shuffle(pairs)
    return margin + dash + f"\n{inner}".join(pairs).replace("@", inner) + "\n"


def random_change(rng, index):
    text = rng.choice(NEW)
    return rng.choice(
        [
            setting(index, text=text),
            setting(index, state=text, tags=["y", text], more={"j": text}),
            setting(index, tags=[], more={"k": text, "j": "1"}),
            lambda content: content["items"][index].pop("text", None),
            lambda content: content["items"].insert(index + 1, {"id": text, "tags": [text], "more": {"k": text}}),
            dropping(index),
        ]
    )


class TextLoader(yaml.SafeLoader):
    """PyYAML's own reading, with `<<` but with every scalar as text."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}


@pytest.mark.parametrize("seed", range(10))
def test_any_edit_gives_the_wanted_data_and_leaves_the_bytes_around_its_entry(seed):
    rng = random.Random(seed)
    for _ in range(40):
        margin, dash = rng.choice(["", "  ", "    "]), rng.choice(["- ", "-   "])
        entries = [random_entry(rng, number, margin, dash) for number in range(rng.randint(1, 4))]
        above = [rng.choice(["", f"{margin}# next\n", "# far left\n\n"]) for _ in entries]
        index = rng.randrange(len(entries))
        parts = [first + second for first, second in zip(above, entries, strict=True)]
        head = rng.choice(["", "---\n", "# é\n"]) + "version: 1\nitems:\n" + "".join(parts[:index]) + above[index]
        tail = "".join(parts[index + 1 :]) + rng.choice(["", "last:   z", "last: z\n...\n", "# end\n"])
        change = random_change(rng, index)
        wanted = yaml.load(head + entries[index] + tail, TextLoader)
        change(wanted)
        newline, encoding = rng.choice(["\n", "\r\n", "\r"]), rng.choice(["utf-8", "utf-8-sig", "utf-16"])
        data = (head + entries[index] + tail).replace("\n", newline).encode(encoding)

        result = editing.edited(data, "a.yaml", Book, change)

        text = result.decode(encoding)
        assert yaml.load(text, TextLoader) == wanted, data
        assert result == text.encode(encoding)
        assert text.replace("items: []", "items:").startswith(head.replace("\n", newline)), data
        assert text.endswith(tail.replace("\n", newline)), data
        assert not set(text.replace(newline, "")) & set("\r\n")
