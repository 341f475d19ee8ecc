import pytest

from syncbot.rewrite.search import required_words


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [
        (r"(?i)Acme \d+", [["acme "]]),
        (r"(?:left|other)\s+x", [["left", "other"], ["x"]]),
        (r"(?:left)?ab", [["ab"]]),
        (r"left|\d", []),
        (r"(?<!not )(?=look)", []),
    ],
)
def test_only_words_that_every_match_holds_are_required(pattern, groups):
    assert required_words(pattern) == groups
