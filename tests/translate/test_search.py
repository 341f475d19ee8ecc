import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import may_match


@pytest.mark.parametrize(
    ("pattern", "possible", "impossible"),
    [
        (r"(?i)Acme \d+", "an ACME one", "acme"),
        (r"(?:left|other)\s+x", "x other", "left other"),
        (r"(?:left)?ab", "ab", "left"),
        (r"one \w+ two|three", "two one  two", "one "),
        (r"(?<!not )(?=look)", "look", "not "),
        (r"acme(?<!\wacme)\.(?:run|stop)\b", "acme.stop", "acme. stop"),
        (r"from acme(?= import)", "from acme import", "from acme.x import"),
        (r"ab(?<=b)c", "abc", "ab c"),
    ],
)
def test_a_text_without_the_words_of_a_match_is_not_searched(pattern, possible, impossible):
    assert may_match(pattern, Draft("a.txt", possible, "text"))
    assert not may_match(pattern, Draft("a.txt", impossible, "text"))


PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "ab", "B", r"\w", "(?<=a)", "(?<!b)", r"\b", "", "(?:" + "|".join("abB" * 5) + ")"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "(?:{}|{})", "({})?{}", "(?={}){}", "(?!{}){}", "(?i:{}){}", "({}){}"]),
        inner,
        inner,
    ),
)


@given(PATTERNS, st.text("abB ", max_size=6))
def test_a_text_that_matches_is_always_searched(pattern, text):
    assert may_match(pattern, Draft("a.txt", text, "text")) or not re.search(pattern, text)
