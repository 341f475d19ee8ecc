"""Scripts and ledgers match on a finding's name, so each is declared in a table and asserted by a test."""

import ast
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from syncbot.audit.checks import AUDIT_FINDINGS
from syncbot.audit.patches.audit import PATCH_FINDINGS
from syncbot.audit.prs.audit import PR_FINDINGS
from syncbot.review.checks import LEDGER_FINDINGS

ROOT = Path(__file__).parent.parent
DECLARED = {*AUDIT_FINDINGS, *PATCH_FINDINGS, *PR_FINDINGS, *LEDGER_FINDINGS}


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def assignments(statements):
    """What each name is given. A name that is unpacked gets its element of the value."""
    found = defaultdict(list)
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                found[target.id].append((node.value, None))
            for index, each in enumerate(target.elts if isinstance(target, ast.Tuple) else ()):
                found[ast.unparse(each)].append((node.value, index))
    return found


def asserted_texts(source):
    """The texts in each `assert` that denies nothing, and in the variables and parameters that it reads."""
    module = ast.parse(source)
    for test in module.body:
        if isinstance(test, ast.FunctionDef) and test.name.startswith("test_"):
            given = assignments([*module.body, *ast.walk(test)])
            for call in (each for each in test.decorator_list if ast.unparse(each).startswith("pytest.mark.param")):
                for name in re.findall(r"\w+", ast.unparse(call.args[0])):
                    given[name].append((call.args[1], None))
            todo = [each.test for each in nodes(test, ast.Assert) if not nodes(each, ast.Not | ast.NotIn | ast.NotEq)]
            while todo:
                expression = todo.pop()
                yield from (each.value for each in nodes(expression, ast.Constant))
                todo += [value for each in nodes(expression, ast.Name) for value, _ in given.pop(each.id, ())]


def built_names(sources):
    """The place of each call that builds a finding, and a regular expression for each name that it can give."""
    modules = {path: ast.parse(text) for path, text in sources.items()}
    constants = assignments(node for module in modules.values() for node in module.body)
    for path, module in modules.items():
        for function in nodes(module, ast.FunctionDef):
            given = constants | assignments(module.body) | assignments(ast.walk(function))
            for call in nodes(function, ast.Call):
                if not re.fullmatch(r"Finding|.*\.finding", ast.unparse(call.func)):
                    continue
                name = next((each.value for each in call.keywords if each.arg == "check"), None) or call.args[0]
                is_passed_on = function.name == "finding" and ast.unparse(name) == "check"
                if not is_passed_on:
                    yield from ((f"{path}:{call.lineno}", pattern) for pattern in patterns(name, given))


def patterns(expression, given, index=None):
    """An expression that cannot be followed stands for itself, which is no declared name."""
    match expression:
        case ast.Constant(value=str(text)):
            return [re.escape(text)]
        case ast.JoinedStr(values=parts):
            return ["".join(re.escape(part.value) if isinstance(part, ast.Constant) else ".+" for part in parts)]
        case ast.Name(id=name) if name in given:
            return [each for value, at in given[name] for each in patterns(value, given, index if at is None else at)]
        case ast.Tuple(elts=elements) if index is not None:
            return patterns(elements[index], given)
        case ast.IfExp(body=one, orelse=other):
            choices = [one, other]
        case ast.Dict(values=choices):
            pass
        case ast.Subscript(value=table):
            choices = [table]
        case ast.Call(func=ast.Attribute(value=table, attr="get"), args=[_, *default]):
            choices = [table, *default]
        case _:
            return [re.escape(f"<{ast.unparse(expression)}>")]
    return [each for choice in choices for each in patterns(choice, given, index)]


@cache
def built_by_syncbot():
    files = sorted(ROOT.glob("syncbot/**/*.py"))
    return list(built_names({file.relative_to(ROOT): text for file in files if "inding" in (text := file.read_text())}))


def test_every_declared_name_is_asserted_by_a_test():
    files = set(ROOT.glob("tests/**/test_*.py")) - {Path(__file__)}
    asserted = {text for file in files for text in asserted_texts(file.read_text())}

    assert DECLARED - asserted == set()


def test_every_finding_is_built_with_a_declared_name():
    built = built_by_syncbot()

    assert [each for each in built if not any(re.fullmatch(each[1], name) for name in DECLARED)] == []


def test_every_declared_name_is_built_somewhere():
    built = built_by_syncbot()

    assert [name for name in DECLARED if not any(re.fullmatch(pattern, name) for _, pattern in built)] == []


@pytest.mark.parametrize(
    ("body", "counts"),
    [
        ("assert found() == ['a-name']", True),
        ("expected = ['a-name']; assert found() == expected", True),
        ("assert 'a-name' not in found()", False),
        ("accept('a-name'); assert found() == []", False),
    ],
)
def test_a_name_counts_only_where_a_test_expects_it(body, counts):
    assert ("a-name" in asserted_texts(f"def test_it(): {body}")) is counts
