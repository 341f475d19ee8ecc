"""What a pull request does, as against what comes along: code before tests, and tests before docs and CI."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import Literal

from syncbot.audit.python.project import is_test
from syncbot.fork.ci_config import CiConfig
from syncbot.rules.scope import in_scope
from syncbot.text.language import is_prose, language_of

FileRole = Literal["code", "tests", "docs", "CI"]

RANKS: dict[FileRole, int] = {"code": 0, "tests": 1, "docs": 2, "CI": 2}

_TEST = re.compile(r"(?:^|/)(?:__tests__|testdata)/|(?:^|/)conftest\.py$|(?:[._](?:test|spec)|[a-z]Tests?)\.\w+$")
_DOCUMENT = re.compile(r"^(?:docs?|documentation)/|(?:^|/)(?:readme|changes|changelog|news|authors)$|\.adoc$", re.I)


def role_of(path: str, config: CiConfig) -> FileRole:
    name = posixpath.basename(path)
    is_configured = path.startswith(f"{config.test_folder}/") or any(fnmatchcase(name, it) for it in config.test_names)
    if is_configured or is_test(path) or _TEST.search(path):
        return "tests"
    if path == config.upstream_list or in_scope(config.pipelines, path):
        return "CI"
    language = language_of(path, "")
    return "docs" if _DOCUMENT.search(path) or (language != "patch" and is_prose(path, language)) else "code"
