"""Both sides edited a run of Python imports, and no name got two different sources."""

import ast
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.merge.resolving.keyed import ClashError, merge_order, merge_values
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.system.encoding import encode
from syncbot.text.conflict_blocks import taking
from syncbot.text.python.bindings import imports_of, source_of
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.syntax import ImportNode
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import SourceFile

_LINE_LENGTH = 100

_Sources = dict[str, tuple[str, str]]
"""For each name, the head of its statement and its spelling there."""


class _Statement(NamedTuple):
    head: str
    """`from module import`, or `import`."""
    names: dict[str, str]
    """Each name that it makes usable, with its spelling in the statement. For `import a.b` that is `a.b`."""
    text: str
    """With the comments above it."""
    blanks: str
    """The blank lines below it."""


def _statements(side: Sequence[str]) -> dict[str, _Statement]:
    tree = parse_python(textwrap.dedent("".join(side)))
    if tree is None:
        raise ClashError
    found, start = {}, 0
    for node in tree.body:
        if not isinstance(node, ImportNode) or node.lineno <= start or any(each.is_star for each in imports_of(node)):
            raise ClashError
        head = f"from {source_of(node)} import" if isinstance(node, ast.ImportFrom) else "import"
        names = {alias.asname or alias.name: ast.unparse(alias) for alias in node.names}
        end = stop = node.end_lineno or node.lineno
        while stop < len(side) and not side[stop].strip():
            stop += 1
        stands_alone = head == "import" or any(alias.asname for alias in node.names)
        key = f"{0 if head == 'import' else 1} {head} {', '.join(names.values()) if stands_alone else ''}"
        if key in found:
            raise ClashError
        found[key], start = _Statement(head, names, "".join(side[start:end]), "".join(side[end:stop])), stop
    if any(line.strip() for line in side[start:]):
        raise ClashError
    return found


def _sources(statements: dict[str, _Statement]) -> _Sources:
    return {name: (each.head, spelling) for each in statements.values() for name, spelling in each.names.items()}


def resolve(site: Site) -> Answer | None:
    firsts = [line for side in site.block for line in side if re.match(r"\s*(from \S+ )?import ", line)]
    indents = {line[: len(line) - len(line.lstrip())] for line in firsts}
    if len(indents) != 1 or not site.is_python_code():
        return None
    try:
        ours, base, theirs = map(_statements, site.block)
        if _has_a_chosen_order(ours, base, theirs):
            return None
        sources = merge_values(*map(_sources, (ours, base, theirs)))
        kept = _still_used(site, _sources(ours), sources)
        sources = kept | sources
        if any(sources.get(package, ("import", package)) != ("import", package) for package in _packages(sources)):
            return None  # `import a.b` binds `a`, and so does something else
        result = []
        for key in merge_order(list(ours), list(base), list(theirs)):
            result.append(_render([side.get(key) for side in (ours, base, theirs)], sources, next(iter(indents))))
    except ClashError:
        return None
    return Answer(result, "upstream", "The fork still uses the import.") if kept else Answer(result)


def _has_a_chosen_order(
    ours: dict[str, _Statement], base: dict[str, _Statement], theirs: dict[str, _Statement]
) -> bool:
    """An import may have to come before another. A comment on a new one may say so, or the fork's reordering."""
    mine, others = ([each for key, each in side.items() if key not in base] for side in (ours, theirs))
    is_reordered = [key for key in ours if key in base] != [key for key in base if key in ours]
    is_remarked = any("#" in each.text for each in (*mine, *others))
    return bool(others) and (is_reordered or (bool(mine) and is_remarked))


def _packages(sources: _Sources) -> set[str]:
    return {name.partition(".")[0] for name in sources if "." in name}


def _still_used(site: Site, ours: _Sources, merged: _Sources) -> _Sources:
    """Upstream removes an import when it stops using the name. The fork may not have stopped."""
    bound = merged.keys() | _packages(merged)
    removed = {name: source for name, source in ours.items() if name not in merged}
    if not removed:
        return {}

    def needed(side: str) -> _Sources:
        segments = site.file.segments
        rest = taking([*segments[: site.index], *segments[site.index + 1 :]], side)
        summary = summarize_module(SourceFile(site.path, encode(rest)))
        if not summary.readable or any(_is_quoted(name, rest) for name in removed.keys() - summary.unbound - bound):
            raise ClashError
        unbound = {name: source for name, source in removed.items() if name.partition(".")[0] in summary.unbound}
        return {
            name: source
            for name, source in unbound.items()
            if name.partition(".")[0] not in bound or _is_used(name, rest)
        }

    if (kept := needed("ours")) and kept != needed("theirs"):
        raise ClashError  # it depends on how another conflict is settled
    return kept


def _is_used(name: str, text: str) -> bool:
    code = CodeMap(text)
    return any(code.is_code(use.start()) for use in re.finditer(rf"(?<![\w.]){re.escape(name)}\b", text))


def _is_quoted(name: str, text: str) -> bool:
    """As in `__all__` or an annotation. Only a person can tell those from any other string."""
    pattern = rf"""(["'])(?:[\w.]+(?:\[| ?[,|] ?))*{re.escape(name)}(?:(?:[.\[\],]| ?\|)[\w.\[\],| ]*)?\1"""
    return name in text and re.search(pattern, text) is not None


def _render(versions: list[_Statement | None], sources: _Sources, indent: str) -> str:
    ours, base, theirs = versions
    present = [each for each in (ours, theirs) if each]
    head, blanks = present[0].head, present[0].blanks
    wanted = {name: text for each in present for name, text in each.names.items() if sources.get(name) == (head, text)}
    fitting = [each for each in present if each.names == wanted]
    changed = [each for each in present if base is None or each.text != base.text]
    has_comments = any("#" in each.text for each in changed)
    if not wanted:
        if has_comments:
            raise ClashError
        return ours.blanks if ours else ""
    if fitting and (not has_comments or all(each.text == fitting[-1].text for each in changed)):
        return next((each for each in fitting if each in changed), fitting[0]).text + blanks
    if fitting and changed == fitting[:1]:
        return fitting[0].text + blanks
    if any("#" in each.text for each in present):
        raise ClashError
    newline = "\r\n" if present[0].text.endswith("\r\n") else "\n"
    names = sorted(wanted.values(), key=lambda name: (not name.isupper(), not name[0].isupper(), name.lower()))
    line = f"{indent}{head} {', '.join(names)}"
    is_wrapped = any(each.text.count("\n") > 1 for each in present)
    if (is_wrapped or len(line) > _LINE_LENGTH) and head != "import":
        line = newline.join([f"{indent}{head} (", *(f"{indent}    {name}," for name in names), f"{indent})"])
    return line + newline + blanks


RESOLVER = Resolver(
    name="imports",
    settles="Both sides edited imports, and no name has two sources. An import that the fork still uses stays.",
    resolve=resolve,
    rank=60,
)
