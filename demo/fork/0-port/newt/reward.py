"""How newt judges an answer."""


def reward(tokens: list[int], budget: int) -> float:
    """Full marks for an empty answer, and none for one that uses the whole budget."""
    return 1 - len(tokens) / budget


def advantages(rewards: list[float]) -> list[float]:
    """Each reward, less the mean of its group."""
    mean = sum(rewards) / len(rewards)
    return [value - mean for value in rewards]
