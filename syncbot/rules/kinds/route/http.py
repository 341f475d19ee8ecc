"""Follows a route to the HTTP call that uses it, within one function, and rewrites the method and the body."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import libcst as cst

from syncbot.rewrite.arguments.items import cut_item
from syncbot.rewrite.draft import Changes, Draft, Mark, Splice
from syncbot.rewrite.python_outline import Outline
from syncbot.rewrite.python_unit import Unit, dotted, string_value, units
from syncbot.rules.kinds.route import PayloadKey, RouteUse
from syncbot.rules.kinds.route.clients import is_client
from syncbot.text.spans import Span

_METHODS = ("get", "post", "put", "patch", "delete")
_TAKE_A_METHOD = ("request", "stream")
_ONLY_SHOW = ("print", "debug", "info", "warning", "error", "exception")
_BODY_KEYWORDS = ("json", "payload", "body", "data")


def rewrite_requests(draft: Draft, routes: Sequence[RouteUse], changes: Changes) -> None:
    outline, unread = Outline(draft), {route.span[0]: route for route in routes}
    for unit, positions in units(outline, list(unread), whole_scope=True):
        for position in positions:
            _Request(outline, unit, unread.pop(position)).rewrite(changes)
    for route in unread.values():
        route.doubt(changes, "the code around it cannot be read")


def _name(call: cst.Call) -> str:
    return dotted(call.func).rpartition(".")[2]


def _assigned(node: cst.CSTNode) -> cst.BaseExpression | None:
    """The one target of an assignment."""
    if isinstance(node, cst.Assign) and len(node.targets) == 1:
        return node.targets[0].target
    return node.target if isinstance(node, cst.AnnAssign) else None


def _is_part_of_url(inner: cst.CSTNode, node: cst.CSTNode) -> bool:
    """Whether a node only joins text, so that it is a URL if its child is the end of one."""
    if isinstance(node, cst.Call):
        return _name(node) == "urljoin" or (_name(node) == "format" and inner is node.func)
    return isinstance(node, cst.BaseString | cst.FormattedStringText | cst.BinaryOperation | cst.Attribute | cst.Arg)


class _Request:
    """Collects the edits for one route, which are made together or not at all."""

    def __init__(self, outline: Outline, unit: Unit, route: RouteUse) -> None:
        self._outline = outline
        self._unit = unit
        self._route = route
        self._rule = route.rule
        self._changes = Changes()
        self._doubts: list[str] = []

    def rewrite(self, changes: Changes) -> None:
        calls = list(self._calls())
        if not calls:
            self._ask("no call in this function is known to send a request to it")
        for call, url in calls:
            self._rewrite_method(call)
            body = _body(call, url)
            if body is None and self._rule.payload and any(argument.star for argument in call.args):
                self._ask("the body of the request cannot be seen here")
            for key, moved in self._rule.payload_keys.items():
                if body is not None:
                    self._rewrite_key(body, key.split("."), moved.to.split("."), moved)
        if self._doubts:
            self._route.doubt(changes, "; ".join(dict.fromkeys(self._doubts)))
        else:
            self._route.write(changes)
        if self._rule.review or not self._doubts:
            changes.splices += self._changes.splices
            changes.marks += self._changes.marks

    def _ask(self, detail: str) -> None:
        self._doubts.append(detail)

    def _sends_to(self, call: cst.Call, argument: cst.Arg) -> bool:
        """Whether the call sends a request, with this argument as its URL. Only HTTP has a `post`."""
        name = _name(call)
        place = call.args[name in _TAKE_A_METHOD :][:1]
        if not (argument.keyword.value == "url" if argument.keyword else any(each is argument for each in place)):
            return False
        if name == "post" or name in self._rule.via:
            return True
        if name in _TAKE_A_METHOD and (string_value(call.args[0].value) or "") in map(str.upper, _METHODS):
            return True
        if name not in (*_METHODS, *_TAKE_A_METHOD) or not isinstance(call.func, cst.Attribute):
            return False
        receiver = call.func.value
        written = f"{dotted(receiver.func)}()" if isinstance(receiver, cst.Call) else dotted(receiver)
        return is_client(self._outline, written, self._unit.span(call)[0])

    def _calls(self) -> Iterator[tuple[cst.Call, cst.Arg]]:
        """The calls that take the URL, directly or through a variable that is assigned once."""
        for inner, node in pairwise(self._unit.around(self._route.span[0])):
            if isinstance(node, cst.Call) and isinstance(inner, cst.Arg) and self._sends_to(node, inner):
                yield node, inner
            elif isinstance(variable := _assigned(node), cst.Name) and len(self._values_of(variable)) == 1:
                yield from self._calls_with(variable)
            elif _is_part_of_url(inner, node):
                continue
            return

    def _calls_with(self, variable: cst.Name) -> Iterator[tuple[cst.Call, cst.Arg]]:
        for name in self._unit.find(cst.Name):
            if name is variable or name.value != variable.value:
                continue
            around = self._unit.around(self._unit.span(name)[0])
            parent, call = around[1:3]
            if getattr(parent, "attr", None) is name or getattr(parent, "keyword", None) is name:
                continue
            if isinstance(parent, cst.Arg) and isinstance(call, cst.Call) and self._sends_to(call, parent):
                yield call, parent
                continue
            callee = next((_name(node) for node in around if isinstance(node, cst.Call)), "")
            if callee not in _ONLY_SHOW and not callee.endswith("Error"):
                self._ask(f"`{variable.value}` is also used in a way that may send a request")

    def _values_of(self, variable: cst.BaseExpression) -> list[cst.BaseExpression]:
        assignments: list[cst.Assign | cst.AnnAssign] = [*self._unit.find(cst.Assign), *self._unit.find(cst.AnnAssign)]
        named = (node for node in assignments if (target := _assigned(node)) and target.deep_equals(variable))
        return [node.value for node in named if node.value]

    def _replace(self, span: Span, text: str) -> None:
        self._changes.replace(span, text, self._rule.id)

    def _replace_string(self, node: cst.CSTNode, text: str) -> None:
        assert isinstance(node, cst.SimpleString)
        self._replace(self._unit.span(node), f"{node.quote}{text}{node.quote}")

    def _rewrite_method(self, call: cst.Call) -> None:
        method, name = self._rule.method, _name(call)
        if method is None or name == method.lower() or name in self._rule.via:
            return
        given = string_value(call.args[0].value)
        if name in _TAKE_A_METHOD and given and given.lower() in _METHODS:
            self._replace_string(call.args[0].value, method)
        elif name in _METHODS and isinstance(call.func, cst.Attribute):
            self._replace(self._unit.span(call.func.attr), method.lower())
        else:
            self._ask(f"the call must become a {method}")

    def _rewrite_key(self, holder: cst.BaseExpression, old: list[str], new: list[str], moved: PayloadKey) -> None:
        """Rename a key in a dict display, or in the displays and subscripts of a variable."""
        is_variable = isinstance(holder, cst.Name)
        displays = self._values_of(holder) if is_variable else [holder]
        if not displays or not all(isinstance(display, cst.Dict) for display in displays):
            self._ask(f"the keys of `{self._unit.source(holder)[:40]}` are set elsewhere and were not translated")
            return
        if is_variable and self._is_used_otherwise(holder, old[0]):
            self._ask(f"`{old[0]}` of `{self._unit.source(holder)}` is used in a way that cannot follow it")
            return
        for display in displays:
            assert isinstance(display, cst.Dict)
            item = _item(display, old[0])
            if not all(isinstance(each, cst.DictElement) and string_value(each.key) for each in display.elements):
                self._ask("some keys of the body cannot be seen here")
            if item and len(old) == len(new) == 1 and old != new and _item(display, new[0]):
                self._ask(f"the body has `{new[0]}` already")
                return
            if item and len(old) > 1:
                self._rewrite_key(item.value, old[1:], new[1:], moved)
            elif item and (value := self._value(item.value, moved)):
                self._rewrite_item(display, item, new, value)
        for subscript in self._unit.find(cst.Subscript) if is_variable else ():
            self._rewrite_subscript(subscript, holder, old, new, moved)

    def _is_used_otherwise(self, holder: cst.BaseExpression, key: str) -> bool:
        """In an `in` test, or in a method such as `get` or `update`."""
        name, word = re.escape(self._unit.source(holder)), re.escape(key)
        pattern = rf"""["']{word}["'] (?:not )?in {name}\b|\b{name}(?:\.\w+\(| \|= )[^\n]*\b{word}\b"""
        return re.search(pattern, self._unit.source(self._unit.module)) is not None

    def _value(self, node: cst.BaseExpression, moved: PayloadKey) -> str | None:
        source = self._unit.source(node)
        if moved.values and source not in moved.values:
            self._ask(f"the value `{source[:40]}` has no known counterpart for `{moved.to}`")
            return None
        return moved.values.get(source, source)

    def _rewrite_item(self, display: cst.Dict, item: cst.DictElement, new: list[str], value: str) -> None:
        unit = self._unit
        if len(new) == 1:
            self._replace_string(item.key, new[0])
            if value != unit.source(item.value):
                self._replace(unit.span(item.value), value)
            return
        assert isinstance(item.key, cst.SimpleString)
        quote, parent = item.key.quote, _item(display, new[0])
        pair = f"{quote}{new[1]}{quote}: {value}"
        start, end = unit.span(item.key)[0], unit.span(item.value)[1]
        if parent is None:
            self._replace((start, end), f"{quote}{new[0]}{quote}: {{{pair}}}")
            return
        earlier = [unit.span(other.value)[1] for other in display.elements if unit.span(other.value)[1] < start]
        self._changes.splices.append(Splice(*cut_item(unit.text, start, end, max(earlier, default=None)), ""))
        self._changes.marks.append(Mark(start, end, self._rule.id, "changed"))
        if not isinstance(parent.value, cst.Dict):  # a copy, since the dict may be shared
            source = unit.source(parent.value)
            spread = source if isinstance(parent.value, cst.Name | cst.Attribute | cst.Call) else f"({source})"
            self._replace(unit.span(parent.value), f"{{**{spread}, {pair}}}")
        elif parent.value.elements:
            after = unit.span(parent.value.elements[-1].value)[1]
            self._replace((after, after), f", {pair}")
        else:
            self._replace(unit.span(parent.value), f"{{{pair}}}")

    def _rewrite_subscript(
        self, node: cst.Subscript, holder: cst.BaseExpression, old: list[str], new: list[str], moved: PayloadKey
    ) -> None:
        keys: list[cst.BaseExpression] = []
        base: cst.BaseExpression = node
        while isinstance(base, cst.Subscript) and isinstance(base.slice[0].slice, cst.Index):
            keys.insert(0, base.slice[0].slice.value)
            base = base.value
        if not base.deep_equals(holder) or [string_value(key) for key in keys] != old:
            return
        if len(new) == len(old) and not moved.values:
            self._replace_string(keys[-1], new[-1])
        else:
            self._ask(f"`{self._unit.source(node)}` must become `{moved.to}`")


def _body(call: cst.Call, url: cst.Arg) -> cst.BaseExpression | None:
    for argument in call.args:
        if argument.keyword and argument.keyword.value in _BODY_KEYWORDS:
            return argument.value
    following = call.args[next(index for index, argument in enumerate(call.args) if argument is url) + 1 :]
    return following[0].value if following and not following[0].keyword and not following[0].star else None


def _item(display: cst.Dict, key: str) -> cst.DictElement | None:
    items = (item for item in display.elements if isinstance(item, cst.DictElement))
    return next((item for item in items if string_value(item.key) == key), None)
