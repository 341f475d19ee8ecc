"""Finds addresses in the outside world. A word swap there would lead nowhere, or to a stranger."""

from collections.abc import Iterator

from syncbot.rewrite.search import compiled
from syncbot.text.spans import Span

_REST = r"""(?:[^\s<>()\[\]"'`\\\x80-\U0010ffff]|\([\w-]*+\))*+"""
_HOST = r"[\w-]++(?:\.[\w-]++)++"
_ADDRESS = (
    rf"(?<=://)(?:[\w:%-]++@)?(?P<host>{_HOST}){_REST}"
    rf"|(?:(?<=s3://)|(?<=gs://)|(?<=hf://)){_REST}"
    rf"|(?<![\w.-])(?:git@{_HOST}:|www\.|(?:[\w-]++\.){{1,6}}(?:(?:com|org|edu|gov)(?![\w(-]|\.\w)|(?:io|net|dev|ai|co|rs)/))"
    rf"{_REST}|(?<![\w.-])[\w-]++\.(?:readthedocs|github|gitlab)\.io\b"
    rf"{_REST}|(?<![\w./-])[\w.-]++/[\w.-]++#\d+"
)
_LOCAL_HOST = r"[\d.]+|.*\.(?:local|localhost|internal|svc)"
_EMAIL = r"(?<![\w.+-])[\w.+-]++@(?!\dx\.)(?:[\w-]++\.)++[A-Za-z]{2,}\b|\b(?:[Tt]hanks|by|cc),? @[\w-]+"
_PLACEHOLDER = r"\$?\{[^{}]*+\}|\$\w+|%\(\w+\)"
_CITATION = r"/(?:issues|pull|pulls|merge_requests|discussions|questions|advisories)/\w|/[0-9a-f]{7,40}\b|#\d+$"


def address_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """An address on the machine itself names the project's own services and routes, so it is none.

    Nor is a variable inside an address a part of it.
    """
    for match in compiled(_ADDRESS).finditer(text, start, end):
        if not compiled(_LOCAL_HOST).fullmatch(match["host"] or ""):
            position = match.start()
            for variable in compiled(_PLACEHOLDER).finditer(text, *match.span()):
                yield position, variable.start()
                position = variable.end()
            yield position, match.end()


def people_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """E-mail addresses, and the accounts that are thanked."""
    if text.find("@", start, end) >= 0:
        found = compiled(_EMAIL).finditer(text, start, end)
        yield from (match.span() for match in found if not match[0].startswith("git@"))


def site_of(address: str) -> str:
    """The host and two steps of the path, which on a forge are the owner and the repository."""
    return "/".join(address.split("/")[:3])


def is_citation(address: str) -> bool:
    """An issue or a commit stays upstream's for good, while the fork may have its own home page or repository."""
    return compiled(_CITATION).search(address) is not None
