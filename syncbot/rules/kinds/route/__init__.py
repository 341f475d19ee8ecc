"""`kind: route`: finds the routes in any text, and leaves the Python calls around them to `http`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.record import Firing
from syncbot.rewrite.search import compiled
from syncbot.rules.advice import Advice, Hints, offer
from syncbot.rules.fields import TextOrList, check_pattern, listed
from syncbot.rules.kinds.route.files import may_be_a_file
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import Written, WrittenRequestKey, WrittenRoute
from syncbot.text.language import FREE_TEXT
from syncbot.text.markdown import fences
from syncbot.text.patterns import find_first
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

if TYPE_CHECKING:
    from syncbot.rewrite.arguments.model import Arguments

_NAMED_METHOD = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE|wget|get(?=\()|urlopen)\b")
# A route starts a URL's path: it follows a host, a variable or nothing, but not a folder.
_BEFORE_A_ROUTE = re.compile(
    r"""(?:^|[^\w./-]|://[^/\s]+|\$\w+|:\d+|\blocalhost|(?:\d+\.){3}\d+|%(?:\(\w+\))?[sd])\Z""", re.ASCII
)
_IN_A_QUERY = re.compile(r"""\?\w+=\S{0,200}(?: \+ f?["'])?\Z""")
_ADDS_A_SLASH = r"""(?:urljoin\([^(),]+,\s*|/["'] *\+ *)"""


class PayloadKey(Record, kw_only=True):
    """Where a key of a request's body goes, and what its values become."""

    to: str
    """The new key, written like the old one."""
    values: dict[str, str] = {}
    """Maps Python literals, as in `"True": "1"`."""


class RouteRule(Rule, tag="route", kw_only=True):
    """Rewrites an HTTP call: route, method and payload keys. Without `to`, it asks for review."""

    source: TextOrList = field(name="from")
    """Upstream's routes, each starting with `/`."""
    to: str | None = None
    """The new route."""
    near: str | None = None
    """For a common route: a regular expression that the line must match. Others stay as they are."""
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    """The method that the new route takes."""
    payload: dict[str, str | PayloadKey] = {}
    """Keys of the JSON body to rename; `a.b` is the key `b` inside `a`."""
    via: list[str] = []
    """Functions that take the route, without its slash, as their first argument."""
    keep: bool = False
    """The route stays and needs no review, because the fork answers it, as the runtime does."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    stage = Stage.REQUESTS

    def __post_init__(self) -> None:
        check_pattern(self.near, "near")
        if not all(route.startswith("/") for route in (*listed(self.source), *listed(self.to))):
            raise InvalidValueError("a route does not start with `/`", "Write it like `/health`.")

    @property
    def payload_keys(self) -> dict[str, PayloadKey]:
        return {old: PayloadKey(to=new) if isinstance(new, str) else new for old, new in self.payload.items()}

    def writes(self) -> Iterable[Written]:
        yield from map(WrittenRoute, listed(self.to))
        yield from (WrittenRequestKey(key.to) for key in self.payload_keys.values())

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return partial(_rewrite_routes, rules=cls.among(rules))

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        return is_python

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        advice = Advice.of_renaming(self.to, self.reason, self.review)
        for route in listed(self.source):
            offer(hints.routes, route, advice, is_an_exception=not self.covers_everything)
        for old, new in self.payload_keys.items():
            if "." in old:
                hints.fields.setdefault(old.rpartition(".")[2], Advice(new.to.rpartition(".")[2]))
            elif old != new.to:
                hints.request_keys[old] = Advice(new.to)


class RouteUse(NamedTuple):
    """One place where a file has a route that a rule changes."""

    rule: RouteRule
    span: Span
    new: str
    review: bool

    def write(self, changes: Changes) -> None:
        changes.replace(self.span, self.new, self.rule.id, self.review)

    def doubt(self, changes: Changes, detail: str) -> None:
        """The request cannot follow. A rule that asks about every use anyway still offers the new route."""
        if self.rule.review:
            changes.replace(self.span, self.new, self.rule.id, review=True, detail=detail)
        else:
            changes.hold(self.span, self.rule.id, detail=detail)


def _rewrite_routes(draft: Draft, rules: Sequence[RouteRule]) -> None:
    changes = Changes()
    requests: list[RouteUse] = []
    seen: set[Span] = set()
    code = cache(lambda: CodeMap(draft.text))
    is_served_here = cache(partial(_is_served_here, draft))
    for rule in reversed(rules):  # a later rule gets the first pick
        for span, has_slash in _occurrences(draft, rule):
            if span in seen:
                continue
            seen.add(span)
            if rule.keep:
                changes.hold(span, rule.id, review=False)
                continue
            if is_served_here(draft.text[slice(*span)]):
                changes.ask(span, rule.id, "left as it is, since this file serves the route itself")
                continue
            if has_slash and may_be_a_file(draft.text, span[0]):
                changes.ask(span, rule.id, "left as it is, since it may be the path of a file")
                continue
            if rule.to is None:
                changes.hold(span, rule.id)
                continue
            if compiled(rf"""["'`]{re.escape(rule.to)}["'`]""").search(draft.text, *draft.line_span(span[0])):
                changes.hold(span, rule.id, review=False)  # a fallback beside the new route
                continue
            if _IN_A_QUERY.search(draft.text, draft.line_span(span[0])[0], span[0]):
                changes.hold(span, rule.id, detail="it stands in the query of another URL")
                continue
            if _would_be_a_key_twice(draft.text, span, rule.to):
                changes.hold(span, rule.id, detail=f"`{rule.to}` is a key here already")
                continue
            token = code().token_at(span[0]) if draft.language == "python" else None
            is_comment = token is not None and code().is_commentary(token)  # a comment sends no request
            route = RouteUse(rule, span, rule.to if has_slash else rule.to[1:], rule.review and not is_comment)
            if not (rule.method or rule.payload):
                route.write(changes)
            elif draft.language == "python" and not is_comment and not _curl_around(draft, span[0]):
                requests.append(route)
            else:
                _rewrite_in_text(draft, route, is_comment, changes)
    if requests:
        from syncbot.rules.kinds.route.http import rewrite_requests

        rewrite_requests(draft, requests, changes)
    draft.apply(changes)


def _curl_around(draft: Draft, position: int) -> "tuple[Arguments, int] | None":
    if "curl" not in draft.text:
        return None
    from syncbot.rules.kinds.route.curl import curl_commands

    around = (each for each in curl_commands(draft) if each[0].words[each[1]].start < position < each[0].words[-1].end)
    return next(around, None)


def _rewrite_in_text(draft: Draft, route: RouteUse, is_comment: bool, changes: Changes) -> None:
    """A route that takes another method or body: in a `curl` command, in prose, or in code that is not understood."""
    rule, position = route.rule, route.span[0]
    if command := _curl_around(draft, position):
        from syncbot.rules.kinds.route.curl import with_method

        splices = with_method(*command, position, rule.method) if rule.method and not rule.payload else None
        if splices is not None:
            changes.splices += splices
            route.write(changes)
            return
    else:
        line = draft.text[slice(*draft.line_span(position))]
        is_prose = is_comment or line.lstrip().startswith("#") or _is_in_a_sentence(draft, route.span)
        methods = {method.upper() for method in _NAMED_METHOD.findall(line)}
        is_continued = draft.text.endswith(("\\\n", "\\\r\n"), 0, draft.line_span(position)[0])
        if is_prose and not is_continued and (not rule.method or methods <= {rule.method}):
            route.write(changes)
            return
    route.doubt(changes, "the method or the body of this request cannot be translated here")


def _is_in_a_sentence(draft: Draft, span: Span) -> bool:
    """A file of an unknown type may be code, so there only a route that is no part of a URL counts."""
    text, (start, end) = draft.text, span
    if draft.language not in FREE_TEXT or text[end : end + 1] in ('"', "'"):
        return False
    if draft.language not in ("markdown", "rst"):
        return text[start - 1 : start] in " \n"
    is_a_listing = text.startswith(("    ", "\t"), draft.line_span(start)[0]) and text[start - 1] not in " `"
    return not is_a_listing and not any(fence.body[0] <= start < fence.body[1] for fence in fences(text))


def _would_be_a_key_twice(text: str, span: Span, new: str) -> bool:
    key = r"""["']?: """
    is_key = compiled(key).match(text, span[1]) is not None
    return is_key and compiled(rf"""[\s"']{re.escape(new)}{key}""").search(text) is not None


def _is_served_here(draft: Draft, route: str) -> bool:
    """A server of the project's own, or a stand-in for the engine. Only a person can tell which."""
    handler = rf"""(?:\.add_\w+|@\w+\.\w+|app\.\w+)\(\s*["']{re.escape(route)}["']"""
    return draft.language == "python" and compiled(handler).search(draft.text) is not None


def _occurrences(draft: Draft, rule: RouteRule) -> Iterator[tuple[Span, bool]]:
    text = draft.text
    for route in listed(rule.source):
        if route[1:] not in text:
            continue
        for match in compiled(rf"{re.escape(route)}(?![A-Za-z0-9_/-]|\.\w)").finditer(text):
            start, end = draft.line_span(match.start())
            is_near = rule.near is None or find_first(rule.near, text[start:end])
            before = text[max(start, match.start() - 200) : match.start()]
            if is_near and _BEFORE_A_ROUTE.search(before) and draft.is_free(*match.span()):
                yield match.span(), True
        # Without its slash, a route is known by what it follows, unless it is a common word.
        openings = [rf"{re.escape(function)}\(\s*" for function in rule.via] + ([] if rule.near else [_ADDS_A_SLASH])
        for opening in openings if draft.language == "python" else ():
            for match in compiled(rf"""{opening}["']({re.escape(route[1:])})["']""").finditer(text):
                if draft.is_free(*match.span(1)):
                    yield match.span(1), False


KIND = RouteRule
