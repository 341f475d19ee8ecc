"""A text without what a formatter or a change of names does to it, so that two texts can be compared for the rest."""

import ast
import re
from itertools import groupby

from syncbot.merge.resolving.commentary import comments
from syncbot.merge.resolving.data_joins import loaded
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.ruleset import RuleSet
from syncbot.text.language import Language
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.outline import statements
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import ImportNode


def renamed(rules: RuleSet, path: str, language: Language, text: str) -> str:
    """With every name translated, even where the rules would keep it."""
    draft = Draft(path, text, language)
    Names([rule.unguarded() for rule in rules.of(NameRule)]).apply(draft)
    return draft.text


def in_one_spelling(rules: RuleSet, path: str, language: Language, text: str) -> str:
    """The same, and with the fork's names in lower case, since people spell them in several ways."""
    text = renamed(rules, path, language, text)
    for rule in rules.of(NameRule):
        text = re.sub(re.escape(rule.to), lambda name: name[0].lower(), text, flags=re.IGNORECASE)
    return text


def without_layout(language: Language, text: str) -> object:
    """Equal for two texts that differ in layout at most. The words of comments count."""
    remarks = [word for start, end in comments(language, text) for word in text[start:end].lstrip("#").split()]
    if language == "python" and (tree := parse_python(text)):
        return _python_shape(tree), remarks
    is_data = language in ("json", "yaml") or (language == "toml" and "#" not in text)
    if is_data and (data := loaded(language, text)) is not None:
        return repr(data), remarks
    if language == "markdown" and "```" not in text and "~~~" not in text:
        return [paragraph.split() for paragraph in re.split(r"\n\s*\n", text.strip())]
    if language in ("shell", "docker") and "<<" not in text:
        commands = re.sub(r"\\\r?\n", "", text).split("\n")
        return [re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", line) for line in commands if line.strip()]
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _python_shape(tree: ast.Module) -> list[object]:
    """New names sort differently, so the order within a run of imports is layout."""
    for node, _ in statements(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            node.value.value = " ".join(node.value.value.split())
    shape: list[object] = []
    for _, run in groupby(tree.body, key=lambda node: isinstance(node, ImportNode)):
        nodes = list(run)
        imports = [each for node in nodes if isinstance(node, ImportNode) for each in imports_of(node)]
        shape.append(sorted((each.dotted, each.local_name) for each in imports) or [*map(ast.dump, nodes)])
    return shape
