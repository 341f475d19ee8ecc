"""Turns bytes into text and back without losing any."""

import re

_STRAY_BYTES = re.compile("[\ud800-\udfff]")
_SPELT_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def encode(text: str) -> bytes:
    """The inverse of `decode`."""
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    """Text that encodes back to the same bytes, whatever their real encoding."""
    return data.decode("utf-8", "surrogateescape")


def split_byte_order_mark(text: str) -> tuple[str, str]:
    """The mark that some editors put at the start of a file, or nothing, and the rest."""
    rest = text.removeprefix("\ufeff")
    return text[: len(text) - len(rest)], rest


def without_byte_order_mark(text: str) -> str:
    return split_byte_order_mark(text)[1]


def parsable_copy(text: str) -> str:
    """The text with a stand-in letter for each undecodable byte, so that every offset holds."""
    return text if text.isascii() else _STRAY_BYTES.sub("x", text)


def with_bytes_spelt(text: str) -> str:
    """For a file that must be UTF-8: each undecodable byte as an escape, such as `\\udce9`."""
    return text.encode("utf-8", "backslashreplace").decode()


def with_bytes_restored(text: str) -> str:
    """The inverse of `with_bytes_spelt`."""
    return _SPELT_BYTE.sub(lambda match: chr(int(match[1], 16)), text)
