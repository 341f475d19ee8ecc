"""Both sides edited a run of Python imports, and no name got two different sources."""

import ast
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.merge.resolving.keyed import ClashError, merge_order, merge_values
from syncbot.merge.resolving.resolver import Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.tokens import CodeMap

_LINE_LENGTH = 100


class _Statement(NamedTuple):
    head: str
    """`from module import`, or `import`."""
    names: dict[str, str]
    """Each name that it binds, with its spelling in the statement."""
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
        if not isinstance(node, ast.Import | ast.ImportFrom) or node.lineno <= start or node.names[0].name == "*":
            raise ClashError
        head = f"from {'.' * node.level}{node.module or ''} import" if isinstance(node, ast.ImportFrom) else "import"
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


def _sources(statements: dict[str, _Statement]) -> dict[str, tuple[str, str]]:
    return {name: (each.head, spelling) for each in statements.values() for name, spelling in each.names.items()}


def resolve(site: Site) -> Sequence[str] | None:
    firsts = [line for side in site.block for line in side if re.match(r"\s*(from \S+ )?import ", line)]
    indents = {line[: len(line) - len(line.lstrip())] for line in firsts}
    if site.language != "python" or len(indents) != 1:
        return None
    if not CodeMap(site.file_with(site.block.ours)).is_code(len(site.above) - 1):
        return None
    try:
        ours, base, theirs = map(_statements, site.block)
        sources = merge_values(*map(_sources, (ours, base, theirs)))
        # Upstream removes an import when it stops using the name. The fork may not have stopped.
        rest = site.above + site.below
        sources = {name: source for name, source in _sources(ours).items() if _is_used(name, rest)} | sources
        result = []
        for key in merge_order(list(ours), list(base), list(theirs)):
            result.append(_render([side.get(key) for side in (ours, base, theirs)], sources, next(iter(indents))))
    except ClashError:
        return None
    return result


def _is_used(name: str, text: str) -> bool:
    code = CodeMap(text)
    return any(code.is_code(use.start()) for use in re.finditer(rf"(?<![\w.]){re.escape(name)}\b", text))


def _render(versions: list[_Statement | None], sources: dict[str, tuple[str, str]], indent: str) -> str:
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
    if len(line) > _LINE_LENGTH and head != "import":
        line = newline.join([f"{indent}{head} (", *(f"{indent}    {name}," for name in names), f"{indent})"])
    return line + newline + blanks


RESOLVER = Resolver(
    name="imports",
    settles="Both sides edited imports, and no name has two sources. An import that the fork still uses stays.",
    resolve=resolve,
    rank=60,
)
