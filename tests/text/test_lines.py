import random

import pytest

from syncbot.text import lines


@pytest.mark.parametrize("seed", range(30))
def test_hunks_turn_the_old_text_into_the_new(seed):
    rng = random.Random(seed)
    old = [rng.choice([rng.random(), "common"]) for _ in range(rng.choice([0, 20, 400]))]
    new = list(old)
    for _ in range(8):
        at, source = rng.randint(0, len(new)), rng.randint(0, len(new))
        new[at : at + rng.randrange(4)] = [*new[source : source + rng.randrange(3)], rng.random()]

    result = list(old)
    for hunk in reversed(lines.hunks(old, new)):
        result[hunk.start : hunk.end] = new[hunk.new_start : hunk.new_end]

    kept = lines.matches(old, new)
    assert result == new
    assert all(old[index] == new[new_index] for index, new_index in kept.items())
    assert len(kept) >= len(old) - 60
