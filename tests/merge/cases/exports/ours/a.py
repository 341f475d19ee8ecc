a = b = c = 1
__all__ = [
    "a",
    "c",
]
