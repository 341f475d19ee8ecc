"""Scopes match as pathspec does, in a time that does not grow with the number of wildcards."""

import random
import time

import pytest
from pathspec import GitIgnoreSpec

from syncbot.rules.scope import in_scope


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("*a" * 10 + "*b", "a" * 200),
        ("/docs/" + "*?[ab]" * 10 + "*b/", "docs/" + "a" * 200),
        ("**/a/" * 12 + "b", "a/" * 100 + "a"),
        ("**/*a*a*/" * 12 + "b", "aaaaaaaa/" * 40 + "aa"),
    ],
)
def test_many_wildcards_answer_at_once(pattern, path):
    start = time.process_time()
    assert not in_scope([pattern], path)
    assert in_scope([pattern], path + ("/b" if "**" in pattern else "b/c"))
    assert time.process_time() - start < 1


def test_agrees_with_pathspec():
    choose = random.Random(0).choices
    steps = ["a", "b", "*", "**", "*a*", "a*b*", "*a*b", "*[ab]*?", "a(*", r"\**a*"]

    def pattern():
        start, end = choose(["", "", "/", "!"])[0], choose(["", "", "/"])[0]
        return start + "/".join(choose(steps, k=choose([1, 2, 3, 5])[0])) + end

    for _ in range(300):
        scope = [pattern(), pattern()]
        spec = GitIgnoreSpec.from_lines(scope)
        for length in [1, 2, 3, 4, 6] * 4:
            path = "/".join(choose(["a", "b", "ab", "bab", "abab", "a(", "*a"], k=length))
            assert in_scope(scope, path) == spec.match_file(path), (scope, path)
