import pytest

from syncbot.formats.three_way import merge_data

G1, G2, G3 = ({"id": name, "status": "open"} for name in ("G1", "G2", "G3"))
CLOSED = G1 | {"status": "closed"}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ({"a": "1", "b": "1"}, {"a": "2", "b": "1"}, {"a": "1", "c": "3"}, {"a": "2", "c": "3"}),
        (["a", "b"], ["a", "b", "x"], ["y", "b"], ["y", "b", "x"]),
        (["a", "b"], ["b", "a"], ["a", "b", "c"], ["b", "c", "a"]),
        ("a", ["a", "b"], ["c", "a"], ["c", "a", "b"]),
        ([G1], [CLOSED, G2], [G1 | {"flags": ["-f"]}], [CLOSED | {"flags": ["-f"]}, G2]),
        ([G1, G2], [CLOSED], [G2 | {"status": "native"}], [CLOSED]),
        ([G1], None, [G1, G3], [G3]),
    ],
)
def test_changes_to_different_values_are_all_taken(base, ours, theirs, expected):
    assert merge_data([base], ours, theirs, pytest.fail) == expected


@pytest.mark.parametrize(
    ("bases", "ours", "theirs", "place"),
    [
        ([[G1]], [CLOSED], [G1 | {"status": "native"}], ("G1", "status")),
        ([{"run": ["a"]}], {"run": ["b"]}, {"run": ["c"]}, ("run",)),
        ([["a", "a"]], ["a", "a", "b"], ["a"], ()),
        ([{"a": "1"}], {}, {"a": "2"}, ("a",)),
        ([{}, {"a": "1"}], {}, {"a": "1"}, ("a",)),
    ],
)
def test_a_disagreement_is_asked_about_at_its_place(bases, ours, theirs, place):
    asked = []

    merge_data(bases, ours, theirs, lambda each: asked.append(each.place))

    assert asked == [place]
