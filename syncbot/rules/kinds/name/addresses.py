"""Finds addresses in the outside world. A word swap there would lead nowhere, or to a stranger."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from syncbot.rewrite.draft import Draft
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
_SIGN_OF_AN_ADDRESS = r"://|@|#\d|\.(?:(?<=www\.)|com|org|edu|gov|io|net|dev|ai|co|rs)"
"""Every address has one, and it is much quicker to look for."""
_LOCAL_HOST = r"[\d.]+|.*\.(?:local|localhost|internal|svc)"
_EMAIL = r"(?<![\w.+-])[\w.+-]++@(?!\dx\.)(?:[\w-]++\.)++[A-Za-z]{2,}\b|\b(?:[Tt]hanks|by|cc),? @[\w-]+"
_PLACEHOLDER = r"\$?\{[^{}]*+\}|\$\w+|%\(\w+\)"
_CITATION = r"/(?:issues|pull|pulls|merge_requests|discussions|questions|advisories)/\w|/[0-9a-f]{7,40}\b|#\d+$"
_ENDINGS = ("io", "ai", "dev", "net", "co", "cn", "cloud", "tech", "xyz")
_SERVICE = r"(?:api|docs|cdn|hub|registry|downloads?|blog|status)\."
_BARE_HOST = (
    r"""(?<![^\s"'`=@(<\[*])(?!(?:self|this|cls|args|cfg|config)\.)"""
    rf"(?:(?:[A-Za-z0-9-]++\.){{1,6}}(?:{'|'.join(_ENDINGS)})|{_SERVICE}[A-Za-z0-9-]++\.(?:app|de|eu|fr|info|jp|me))"
    r"(?::\d++|(?![\w(:-]|\.\w))"
)
_SURE_HOST = rf"{_SERVICE}.*\..*|.*:\d+"
_PLUS = r"""["']\s*+\+\s*+[fr]?["']"""
_SIDE_BY_SIDE = r"""["'](?:\s|\\\r?\n|#[^\n]*+)++[fr]?(?!\"\"\"|\'\'\')["']"""
_WRAPPED = r"""["']?\\\r?\n["']?|(?<=[/=?&_-])\r?\n[ \t]*+(?:(?:#|//|\*|>)[ \t]++)?(?=[\w.%-]++[/#?=&]\w)"""


def address_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """An address on the machine itself names the project's own services and routes, so it is none.

    Nor is a variable inside an address a part of it.
    """
    if not compiled(_SIGN_OF_AN_ADDRESS).search(text, max(0, start - len("://")), end):
        return
    for match in compiled(_ADDRESS).finditer(text, start, end):
        if not compiled(_LOCAL_HOST).fullmatch(match["host"] or ""):
            yield from _without_variables(text, match.span())


def _without_variables(text: str, span: Span) -> Iterator[Span]:
    position = span[0]
    for variable in compiled(_PLACEHOLDER).finditer(text, *span):
        yield position, variable.start()
        position = variable.end()
    yield position, span[1]


def continuation_spans(draft: Draft) -> Iterator[Span]:
    """The later pieces of an address that is split over strings or lines. A rule may have given it the fork's start."""
    text = draft.text
    joins_strings = draft.language == "python" or draft.path.endswith((".c", ".cc", ".cpp", ".cu", ".h", ".hpp"))
    following = compiled(f"(?:{_PLUS}|{_WRAPPED}{'|' + _SIDE_BY_SIDE if joins_strings else ''})({_REST})")
    position = 0
    while head := compiled(rf"(?:://|\.(?:com|org|io)/){_REST}").search(text, position):
        pieces, position = [], head.end()
        while (piece := following.match(text, position)) and piece[1]:
            pieces.append(piece.span(1))
            position = piece.end()
        whole = head[0] + "".join(text[slice(*span)] for span in pieces)
        if pieces and head[0] in draft.original and (whole[0] == "." or any(address_spans(whole, 0, len(whole)))):
            for span in pieces:
                yield from _without_variables(text, span)


def bare_host_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Hosts without a scheme or a path. They look like dotted names, so `host_sign` has the last word."""
    return (match.span() for match in compiled(_BARE_HOST).finditer(text, start, end))


def host_sign(host: str) -> str | None:
    """What upstream's tree shows if this is a module or a file after all. None if it is sure to be a host."""
    return None if compiled(_SURE_HOST).fullmatch(host) else ".".join(host.lower().split(".")[-2:])


def host_signs(paths: Iterable[str]) -> set[str]:
    """The modules and files of a tree that read like a host, such as `own.io` for `own/io.py`."""
    steps = (pairwise(path.lower().replace("/", ".").split(".")) for path in paths)
    return {f"{name}.{ending}" for pairs in steps for name, ending in pairs if ending in _ENDINGS}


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
