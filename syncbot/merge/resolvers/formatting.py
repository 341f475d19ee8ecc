"""One side changed only the layout, or only how a name is spelt. The other side's change stands."""

import ast
import re
from collections.abc import Sequence

from syncbot.merge.resolvers.site import Site
from syncbot.rewrite.draft import Draft
from syncbot.rules.model import NameRule
from syncbot.text import lines
from syncbot.text.language import FREE_TEXT
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.tokens import CodeMap
from syncbot.translate.names import Names


def skeleton(text_lines: Sequence[str]) -> str:
    """The text without anything that a Python formatter adds or removes."""
    return re.sub(r"""[\s,()\\"']""", "", "".join(text_lines))


def _is_same(site: Site, one: Sequence[str], other: Sequence[str]) -> bool:
    if site.language != "python":  # blank lines and indentation can mean something; a space after a backslash does
        return not any(re.search(r"\\\s*$", line) for line in (*one, *other)) and _trimmed(one) == _trimmed(other)
    if skeleton(one) != skeleton(other):
        return False
    first = _syntax(site.file_with(one))
    return first is not None and first == _syntax(site.file_with(other))


def _syntax(text: str) -> str | None:
    """The syntax tree as text, or None if the file does not parse or is too deep to be walked."""
    tree = parse_python(text)
    try:
        return ast.dump(tree) if tree else None
    except RecursionError:
        return None


def _trimmed(text_lines: Sequence[str]) -> list[str]:
    return [re.sub(r"[ \t]+(?=\r?$)", "", line) for line in text_lines]


def resolve(site: Site) -> Sequence[str] | None:
    ours, base, theirs = site.block
    if _is_same(site, theirs, base) or _is_same(site, theirs, ours):
        return ours
    return theirs if _is_same(site, ours, base) else None


def resolve_spelling(site: Site) -> Sequence[str] | None:
    """The fork only changed a name to its prose form, in comments, docstrings or documents."""
    ours, base, theirs = site.block
    forms = {form: rule.to for rule in site.rules.of(NameRule) for form in rule.prose.values()}
    forms = {form: name for form, name in forms.items() if form.lower() == name.lower()}
    if not forms or len(ours) != len(base) or site.language not in ("python", *FREE_TEXT):
        return None
    pattern = re.compile(rf"(?<![\w`./-])(?:{'|'.join(map(re.escape, forms))})(?![\w`/]|\.\w)")
    if any(
        len({pattern.sub(lambda form: forms[form[0]], line) for line in pair}) > 1
        for pair in zip(ours, base, strict=True)
    ):
        return None
    code, position = CodeMap(site.file_with(ours)), len(site.above)
    for mine, old in zip(ours, base, strict=True):
        for form in pattern.finditer(mine) if mine != old and site.language == "python" else ():
            if code.is_code(position + form.start()) or code.is_in_short_string(position + form.start()):
                return None
        position += len(mine)
    respelt = dict(zip(base, ours, strict=True))
    return [respelt.get(line, line) for line in theirs]


def resolve_untranslated(site: Site) -> Sequence[str] | None:
    """The fork's lines differ only in which names are translated, and upstream only removed some of them."""
    ours, base, theirs = site.block
    if len(ours) != len(base) or len(theirs) >= len(base):
        return None
    kept = lines.matches(base, theirs)
    if len(kept) < len(theirs) or _renamed(site, ours) != _renamed(site, base):
        return None
    return [ours[index] for index in kept]


def _renamed(site: Site, text_lines: Sequence[str]) -> str:
    draft = Draft(site.path, "".join(text_lines), site.language)
    Names(site.rules.of(NameRule)).apply(draft)
    return draft.text
