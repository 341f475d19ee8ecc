"""Reads upstream's list of CI tests. A template is never rendered: only the literals that it sets are read."""

import ast
import posixpath
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.ci_config import CiConfig
from syncbot.formats import documents
from syncbot.system.shipped import shipped

_SET = re.compile(r"[<{]%-?\s*set\s+(\w+)\s*=(.*?)-?%[>}]", re.DOTALL)
_MATRIX_VARIABLE = re.compile(
    r"^\s*(?P<name>[A-Z]\w*): *\$\{\{ *matrix\.(?:\w+\.)?(?P<key>\w+) *(?:\|\| *'(?P<default>[^']*)' *)?\}\}",
    re.MULTILINE,
)
_TEMPLATE_CONSTANTS = {"true": True, "false": False, "none": None}
_FIX = "Correct `ci.upstream_list` or `ci.keys` in .syncbot/config.yaml."


class CiTest(msgspec.Struct, frozen=True):
    """One run of one test. A test may be in several suites, or in one suite with several sets of arguments."""

    suite: str
    path: str
    """From the top folder."""
    gpus: int
    arguments: str
    environment: dict[str, str]
    """Every variable that the pipeline fills from the entry, with its default where the entry is silent."""
    may_fail: bool = False


class _Keys(documents.Record, kw_only=True):
    version: int
    suites: str
    test: str
    gpus: str
    arguments: str


def _keys(config: CiConfig) -> _Keys:
    implied = documents.load(shipped("rules", "implied", "ci-keys.yaml"), _Keys)
    return msgspec.structs.replace(implied, **msgspec.to_builtins(config.keys))


def read_list(text: str, config: CiConfig) -> list[CiTest]:
    """The tests in the file that `config.upstream_list` names. Give it the mirror's text to get the fork's names."""
    name = config.upstream_list or "upstream's CI list"
    data = _template_values(text) if _SET.search(text) else documents.parse(text.encode(), name).data
    keys = _keys(config)
    suites = data.get(keys.suites) if isinstance(data, dict) else None
    if not isinstance(suites, dict):
        raise SyncbotError(f"{name} has no plain mapping named `{keys.suites}`", _FIX)
    variables = list(_MATRIX_VARIABLE.finditer(text))
    return [
        _test(str(suite), entry, keys, config.test_folder, variables)
        for suite, settings in suites.items()
        for entry in _entries(settings, keys.test)
    ]


def default_environment(text: str) -> dict[str, str]:
    """The variables of a test whose entry sets none."""
    return {each["name"]: each["default"] for each in _MATRIX_VARIABLE.finditer(text) if each["default"] is not None}


def _test(suite: str, entry: dict[str, Any], keys: _Keys, folder: str, variables: list[re.Match[str]]) -> CiTest:
    path, gpus = str(entry[keys.test]), str(entry.get(keys.gpus, 0))
    if not gpus.isdecimal():
        raise SyncbotError(f"upstream's CI gives {path} `{keys.gpus}: {gpus}`, which is no count", _FIX)
    environment = {
        variable["name"]: str(entry.get(variable["key"], variable["default"]))
        for variable in variables
        if variable["key"] not in (keys.test, keys.gpus, keys.arguments)
        and (variable["key"] in entry or variable["default"] is not None)
    }
    arguments = str(entry.get(keys.arguments) or "")
    if joined := re.fullmatch(r"(\S+\.(?:py|sh)) +(-.*)", path):  # an entry may give them after the file's name
        path, arguments = joined[1], f"{joined[2]} {arguments}".strip()
    if not path.startswith(f"{folder}/"):
        path = posixpath.normpath(posixpath.join(folder, path))
    return CiTest(suite, path, int(gpus), arguments, environment)


def _entries(value: object, key: str) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and key in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _entries(inner, key)


def _template_values(text: str) -> dict[str, Any]:
    values: dict[str, Any] = dict(_TEMPLATE_CONSTANTS)
    for name, source in _SET.findall(text):
        try:
            values[name] = _literal(ast.parse(f"({source}\n)", mode="eval").body, values)
        except (SyntaxError, ValueError, KeyError, TypeError, RecursionError):
            values.pop(name, None)
    return values


def _literal(node: ast.expr | None, known: dict[str, Any]) -> Any:
    """Like `ast.literal_eval`, with the names that were set earlier and `+` between lists."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return known[name]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_literal(item, known) for item in items]
        case ast.Dict(keys=keys, values=items):
            return {_literal(key, known): _literal(item, known) for key, item in zip(keys, items, strict=True)}
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _literal(left, known) + _literal(right, known)
    raise ValueError("not a literal")
