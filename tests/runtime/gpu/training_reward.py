"""A reward that a random model earns half of, and can learn in a few steps."""


async def low_token_share(args, sample, **_):
    """The share of the response's tokens that lie in the lower half of the vocabulary."""
    response = sample.tokens[-sample.response_length :]
    return sum(token < args.vocab_size // 2 for token in response) / len(response)
