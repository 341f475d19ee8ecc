import random

import pytest
from reference import encode, tokenizer
from rollout_runtime.text import GrowingText

TEXT = "Grüße aus 東京 🙂🙂, <|im_end|> and   on\n\n" * 12


@pytest.mark.parametrize("seed", range(3))
def test_a_streams_text_is_that_of_all_its_tokens_at_a_steady_cost(seed):
    class Counting:
        longest = 0

        def decode(self, token_ids, **options):
            self.longest = max(self.longest, len(token_ids))
            return tokenizer().decode(token_ids, **options)

    tokens, counting, rng, end = encode(TEXT), Counting(), random.Random(seed), 0
    growing = GrowingText(counting, {})
    while end < len(tokens):
        end += rng.randint(1, 3)
        whole = tokenizer().decode(tokens[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False)
        assert growing.of(tokens[:end]) == whole.rstrip("\N{REPLACEMENT CHARACTER}")
    assert counting.longest < len(tokens) / 4
