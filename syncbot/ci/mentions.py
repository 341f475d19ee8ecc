"""The test files that pipelines name, wherever in them that is."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from syncbot.fork.ci_config import CiConfig
from syncbot.rules.scope import in_scope
from syncbot.text.shell.scripts import without_comments
from syncbot.text.source import SourceFile, SourceTree

_FILE = re.compile(r"(?<![\w./*${}-])[\w.][\w./-]*\.(?:py|sh)\b")
_YAML_COMMENT = re.compile(r"(?m)(?<!\S)#.*")


class MentionedTest(NamedTuple):
    pipeline: str
    line: int
    name: str
    path: str | None
    """The file that it names, if there is one."""


def pipeline_files(tree: SourceTree, config: CiConfig) -> list[SourceFile]:
    files = (tree[path] for path in tree if in_scope(config.pipelines, path))
    return [file for file in files if file.language not in ("binary", "markdown", "rst")]


def pipeline_code(file: SourceFile) -> str:
    return without_comments(file.text) if file.language == "shell" else _YAML_COMMENT.sub("", file.text)


def mentioned_tests(tree: SourceTree, pipelines: list[SourceFile], config: CiConfig) -> Iterator[MentionedTest]:
    by_name = {posixpath.basename(path): path for path in tree}
    for file in pipelines:
        for number, line in enumerate(pipeline_code(file).split("\n"), 1):
            for name in _FILE.findall(line):
                if any(fnmatchcase(posixpath.basename(name), pattern) for pattern in config.test_names):
                    places = (posixpath.normpath(posixpath.join(root, name)) for root in ("", config.test_folder))
                    path = next((place for place in places if place in tree), by_name.get(name))
                    yield MentionedTest(file.path, number, name, path)
