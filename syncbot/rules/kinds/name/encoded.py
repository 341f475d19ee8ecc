"""Finds data that only looks like text. A word swap there would corrupt it."""

import json
import posixpath
from collections.abc import Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.text.spans import Span

_LOCK_FILE = r"(?:.*[.-]lock(?:file|\.json|\.ya?ml|\.toml|\.hcl)?|pylock\..*toml|go\.sum|npm-shrinkwrap\.json)"
_DATA_FILE = r"(?i).*\.(?:pdf|e?ps|pkl|pickle|pb|bin|der|pem|crt|asc|sig|torrent|(?:js|css)\.map)"
_VOCABULARY_FILE = (
    r"(?i)(?:.*[._-])?(?:tokenizer(?:_config)?\.(?:json|model)|vocab(?:ulary)?(?:[._-].*)?\.(?:json|txt)|merges\.txt"
    r"|(?:added_tokens|special_tokens_map)\.json|tiktoken|bpe)|.*\.vocab"
)
_HASHED = r"^[ \t]*+[A-Za-z0-9][\w.-]*+(?:\[[\w, -]*+\])? *+==(?:\\\r?\n|[^\n]){0,400}?--hash[= ]"
_DATA_START = r"%PDF-|%!PS|!<arch>|-----BEGIN PGP SIGNED"
_CONTROL_CHARACTER = r"[\x01-\x06\x0e-\x19\x1c-\x1f]"
_GENERATED_FILE = r".*(?:_pb2(?:_grpc)?\.pyi?|\.pb\.\w+|_pb\.(?:js|rb|ts|d\.ts))"
_SNIFFED_LENGTH = 8000

_KEY = r"-----BEGIN [A-Z ]++-----(?:[^-]|-(?!----))*+-----END"
_MARKED = r"(?:\bsha\d+[-=]|\bh1:|base64,)[\w+/=-]{8,}+|^[0-9a-f]{32,}+ [ *]\S++"
_RUN = r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{14,}+={0,2}"
_SHORTEST_UNPADDED = 20
_WORD = r"[A-Z]?[a-z]{3,}|(?:([A-Z])(?!\1\1)){4,}"
_COUNTED = (
    r"""(?<!\w)[bB](?:"(?:[^"\\\n]|\\.){0,9999}+"|'(?:[^'\\\n]|\\.){0,9999}+')"""
    r"|(?P<plain>(?:\\x0[0-9a-fA-F]|\\0[0-2]\d|\$\d++(?:\\r\\n|\r\n)|\bs:\d++:\\?\")[\w.:/ -]++)"
)
_LENGTH_OR_RAW_BYTE = r"\\x(?!1[bB])[01]|\\0(?!33)\d\d|\$\d+\\r\\n|[\"'dl]\d++:[a-z]"


def is_data_file(draft: Draft) -> bool:
    name = posixpath.basename(draft.path)
    if any(compiled(pattern).fullmatch(name) for pattern in (_LOCK_FILE, _DATA_FILE, _VOCABULARY_FILE)):
        return True
    return draft.language == "text" and bool(
        compiled(_DATA_START).match(draft.text) or compiled(_CONTROL_CHARACTER).search(draft.text, 0, _SNIFFED_LENGTH)
    )


def is_generated_file(draft: Draft) -> bool:
    """The code that protoc writes looks its names up in a descriptor, which holds their lengths."""
    return compiled(_GENERATED_FILE).fullmatch(posixpath.basename(draft.path)) is not None


def key_spans(draft: Draft) -> Iterator[Span]:
    """Keys, certificates and signatures."""
    return (match.span() for match in compiled(_KEY).finditer(draft.text))


def hashed_requirement_spans(draft: Draft) -> Iterator[Span]:
    """A requirement's hash is that of upstream's package."""
    if "--hash" in draft.text:
        yield from (match.span() for match in compiled(_HASHED).finditer(draft.text))


def encoded_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Hashes and base64."""
    yield from (match.span() for match in compiled(_MARKED).finditer(text, start, end))
    yield from (match.span() for match in compiled(_RUN).finditer(text, start, end) if _is_random(match[0]))


def _is_random(run: str) -> bool:
    """A long path or identifier has many separators, or is mostly words."""
    if sum(map(run.count, "/_-")) * 10 > len(run) + 10 or run.islower() or run.isupper():
        return False
    if not compiled(r"[\d+]|==").search(run):
        return False
    in_words = sum(len(match[0]) for match in compiled(_WORD).finditer(run))
    is_padded = run.endswith("=") and (
        (run.endswith("==") and not compiled("[_-]").search(run)) or (len(run) % 4 == 0 and "+" in run)
    )
    return is_padded or (len(run) >= _SHORTEST_UNPADDED and in_words * 2 < len(run))


def counted_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Strings that may hold their own length."""
    for match in compiled(_COUNTED).finditer(text, start, end):
        if match["plain"] or compiled(_LENGTH_OR_RAW_BYTE).search(match[0]):
            yield match.span()


def output_spans(draft: Draft) -> Iterator[Span]:
    """What the cells of a notebook printed."""
    if not draft.path.endswith(".ipynb"):
        return
    position = 0
    while key := compiled(r'"outputs"\s*+:\s*+(?=\[)').search(draft.text, position):
        try:
            position = json.JSONDecoder().raw_decode(draft.text, key.end())[1]
        except (ValueError, RecursionError):
            return
        yield key.end(), position
