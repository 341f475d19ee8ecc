"""Call rules: the callee and its keywords."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import libcst as cst

from syncbot.rewrite.arguments.items import cut_item
from syncbot.rewrite.draft import Changes, Draft, Mark, Splice
from syncbot.rewrite.python_outline import Outline
from syncbot.rewrite.python_unit import Unit, dotted, units
from syncbot.rules.kinds.call import CallRule
from syncbot.text.python.bindings import imports_of, shorthands
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import ImportNode


def rewrite_calls(draft: Draft, rules: Sequence[CallRule]) -> None:
    outline, changes = Outline(draft), Changes()
    words = {rule.trigger for rule in rules}
    words |= {local for local, (path, _) in outline.bindings.items() if path.rpartition(".")[2] in words}
    sites = re.finditer(rf"\b(?:{'|'.join(map(re.escape, words))})[\w.]*\s*\(", draft.text)
    seen = set()
    for unit, _ in units(outline, (site.start() for site in sites), whole_scope=False):
        for call in unit.find(cst.Call):
            callee = outline.imported(dotted(call.func))
            rule = next((rule for rule in reversed(rules) if fnmatchcase(callee, rule.callee)), None)
            if rule and unit.span(call) not in seen and draft.is_free(*unit.span(call.func)):
                seen.add(unit.span(call))
                if obstacle := _obstacle(outline, unit, call, rule):
                    changes.hold(unit.span(call.func), rule.id, detail=obstacle)
                    continue
                _rewrite_callee(outline, unit, call, rule, changes)
                _rewrite_keywords(unit, call, rule, changes)
    draft.apply(changes)


def _obstacle(outline: Outline, unit: Unit, call: cst.Call, rule: CallRule) -> str | None:
    """Why the rewritten call might not mean what the rule intends."""
    head = dotted(call.func).partition(".")[0]
    is_imported = "." in rule.callee and not rule.callee.startswith(("*", "self.", "cls."))
    if is_imported and _is_an_import(outline, head) and outline.is_local(head, unit.span(call)[0]):
        return f"`{head}` is a variable of this function"
    for local, (path, _) in shorthands(parse_python(rule.imports or "")).items():
        if outline.is_taken(local, path):
            return f"`{local}` means something else in this file"
    given = [argument.keyword.value for argument in call.args if argument.keyword]
    keywords = [rule.keywords.get(name, name) for name in given if name not in rule.drop_keywords]
    return next((f"`{name}` would be given twice" for name in keywords if keywords.count(name) > 1), None)


def _is_an_import(outline: Outline, name: str) -> bool:
    imports = (node for node in outline.statements() if isinstance(node, ImportNode))
    return any(each.local_name == name for node in imports for each in imports_of(node))


def _rewrite_callee(outline: Outline, unit: Unit, call: cst.Call, rule: CallRule, changes: Changes) -> None:
    start, end = unit.span(call.func)
    if rule.to is None:
        if rule.review:
            changes.ask((start, end), rule.id)
        return
    if rule.to.startswith("*."):
        receiver = call.func
        for _ in rule.callee.split(".")[1:]:
            receiver = receiver.value if isinstance(receiver, cst.Attribute) else receiver
        start = outline.text.index(".", unit.span(receiver)[1])
    changes.replace((start, end), rule.to.removeprefix("*"), rule.id, rule.review)
    if rule.imports and not re.search(rf"(?m)^{re.escape(rule.imports)}\s*(#.*)?$", outline.text):
        position = outline.end_of_imports()
        changes.splices.append(Splice(position, position, rule.imports + outline.newline))


def _rewrite_keywords(unit: Unit, call: cst.Call, rule: CallRule, changes: Changes) -> None:
    previous_end = None
    for argument in call.args:
        start, end = unit.span(argument)
        keyword = argument.keyword
        if keyword and keyword.value in rule.drop_keywords:
            changes.splices.append(Splice(*cut_item(unit.text, start, end, previous_end), ""))
            changes.marks.append(Mark(start, end, rule.id, "dropped"))
            previous_end = previous_end and end
            continue
        if keyword and keyword.value in rule.keywords:
            changes.replace(unit.span(keyword), rule.keywords[keyword.value], rule.id)
        elif argument.star == "**" and (rule.keywords or rule.drop_keywords):
            changes.ask((start, end), rule.id, "its keywords cannot be seen here")
        previous_end = end
