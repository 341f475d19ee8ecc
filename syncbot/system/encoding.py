"""Turns bytes into text and back without losing any."""


def encode(text: str) -> bytes:
    """The inverse of `decode`."""
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    """Text that encodes back to the same bytes, whatever their real encoding."""
    return data.decode("utf-8", "surrogateescape")
