"""Route rules: finds the routes in any text, and leaves the calls around them to `python.http`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.search import compiled
from syncbot.rules.model import RouteRule, listed
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

# A route starts a URL's path: it follows a host, a variable or nothing, but not a folder.
_BEFORE_A_ROUTE = re.compile(r"""(?:^|[^\w./-]|://[^/\s]+|\$\w+|:\d+)\Z""", re.ASCII)


def rewrite_routes(draft: Draft, rules: Sequence[RouteRule]) -> None:
    changes = Changes()
    requests: dict[int, RouteRule] = {}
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
            if rule.to is None:
                changes.hold(span, rule.id)
                continue
            if compiled(rf"""["'`]{re.escape(rule.to)}["'`]""").search(draft.text, *draft.line_span(span[0])):
                changes.hold(span, rule.id, review=False)  # a fallback beside the new route
                continue
            is_code = draft.language == "python" and code().is_in_short_string(span[0])
            review = rule.review and (is_code or draft.language != "python")  # a comment sends no request
            changes.replace(span, rule.to if has_slash else rule.to[1:], rule.id, review)
            if is_code and (rule.method or rule.payload):
                requests[span[0]] = rule
            elif (rule.method or rule.payload) and "curl" in draft.text[slice(*draft.line_span(span[0]))]:
                changes.ask(span, rule.id, "only the route was translated, not the method or the body")
    if requests:
        from syncbot.translate.python.http import rewrite_requests

        rewrite_requests(draft, requests, changes)
    draft.apply(changes)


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
            is_near = rule.near is None or compiled(rule.near).search(text[start:end])
            before = text[max(start, match.start() - 200) : match.start()]
            if is_near and _BEFORE_A_ROUTE.search(before) and draft.is_free(*match.span()):
                yield match.span(), True
        for function in rule.via if draft.language == "python" else ():
            for match in compiled(rf"""{re.escape(function)}\(\s*["']({re.escape(route[1:])})["']""").finditer(text):
                if draft.is_free(*match.span(1)):
                    yield match.span(1), False
