"""Files of the repository that scripts and pages name, and that are not there."""

import posixpath
import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.patches.dockerfile import instruction_words, instructions
from syncbot.audit.paths import beside, may_exist, why_absent
from syncbot.formats.finding import Finding
from syncbot.text.shell.scripts import without_comments
from syncbot.text.source import SourceFile

REPORTS = {"dead-path": "A script or page sources, runs or copies a file of the repository that is not there."}

_OWN_FOLDER = re.compile(r"""^\s*(\w+)=.*dirname.*(?:BASH_SOURCE|\$0)[^)]*\)"?(/[./]*)?"?(?: |\)|$)""", re.MULTILINE)
_DERIVED_FOLDER = re.compile(r"""^\s*(\w+)="?(?:\$\(cd +(?:-- )?"?)?\$\{?(\w+)\}?"?(/[\w./-]*)"?(?: |$)""", re.M)
_OWN_FOLDER_INLINE = re.compile(r"""\$\(dirname (?:-- )?"?(?:\$0|\$\{BASH_SOURCE\[0\]\})"?\)""")
_RUNS = re.compile(r"""(?:^|[\s;&(])(source|bash|sh|python3?|\.) +(?:-u )?["']?([^\s;&|)"'`]+(?:"/[^\s;&|)"'`]+)?)""")
_UNDER_VARIABLE = re.compile(r"""\$\{?(\w+)\}?"?/([\w./-]+)""")
_ABSOLUTE = re.compile(r"/[\w./-]+")
_REPOSITORY_FILE = re.compile(r"(?<![\w./${}~<>-])(?:\./)?((?:[\w.-]+/)+[\w.-]+\.(?:sh|py|md|ya?ml|patch))(?![\w/*{-])")
_PLAIN_PATH = re.compile(r"[\w./-]+")

NamedPath = tuple[int, str, str]
"""A line, the path as written there, and the path from the top folder."""


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("shell", "markdown", "docker"):
        seen = set()
        for line, written, path in _copied(context, file) if file.language == "docker" else _named(context, file):
            if written not in seen and not may_exist(context, path):
                seen.add(written)
                place = f"`{written}`" if written == path else f"`{written}` leads to {path}, which"
                is_inherited = _is_missed_upstream_too(context, file, written, path)
                yield Finding(
                    check="dead-path",
                    severity="warning" if is_inherited or file.language == "markdown" else "error",
                    path=file.path,
                    line=line,
                    message=f"{place} {why_absent(context, path)}",
                    subject=written,
                    inherited=is_inherited,
                )


def _is_missed_upstream_too(context: Context, file: SourceFile, written: str, path: str) -> bool:
    """The audit of upstream, which marks the other inherited faults, knows nothing of folders that are gone."""
    if _has_its_folder(context, path) or file.path not in context.mirror or not _was_there(context, path):
        return False
    if context.lineage.upstream_path(path) in context.lineage.published and path not in context.mirror:
        return False  # it came with a pull request that was left out
    return any(each[1:] == (written, path) for each in _named(context, context.mirror[file.path]))


def _copied(context: Context, file: SourceFile) -> Iterator[NamedPath]:
    """The build may start in the Dockerfile's folder or at the top."""
    for line, verb, rest in instructions(file.text):
        if verb == "COPY" and "--from" not in rest:
            for source in [word for word in instruction_words(rest) if not word.startswith("--")][:-1]:
                if _PLAIN_PATH.fullmatch(source) and not may_exist(context, beside(file, source)):
                    yield line, source, posixpath.normpath(source).lstrip("/")


def _named(context: Context, file: SourceFile) -> Iterator[NamedPath]:
    lines, folders = context.derived(_lines_with_paths, tuple[dict[int, str], dict[str, str]], file)
    for number, line in lines.items():
        for written, path in (*_run(context, line, folders), *_mentioned(context, file, line)):
            yield number, written, posixpath.normpath(path)


def _lines_with_paths(file: SourceFile) -> tuple[dict[int, str], dict[str, str]]:
    """By their numbers, and the script's `_folder_variables`."""
    is_script = file.language == "shell"
    text = without_comments(file.text) if is_script else file.text
    lines = {
        number: line
        for number, line in enumerate(text.split("\n"), 1)
        # A here-document may be a script with comments of its own.
        if "/" in line and not (is_script and line.lstrip().startswith("#"))
        if _REPOSITORY_FILE.search(line) or _RUNS.search(_OWN_FOLDER_INLINE.sub("$0", line))
    }
    return lines, _folder_variables(file, text) if is_script else {}


def _run(context: Context, line: str, folders: dict[str, str]) -> Iterator[tuple[str, str]]:
    """What is sourced or run from the script's own folder, or from a checkout such as `/root/<project>`."""
    for _, written in _RUNS.findall(_OWN_FOLDER_INLINE.sub("$0", line)):
        under = _UNDER_VARIABLE.fullmatch(written)
        if under and under[1] in folders:
            yield under[2], posixpath.join(folders[under[1]], under[2])
        for name in context.fork.packages if _ABSOLUTE.fullmatch(written) else ():
            _, found, path = written.rpartition(f"/{name}/")
            if (
                found
                and "/" in path
                and _is_repository_path(context, path)
                and not may_exist(context, f"{name}/{path}")
            ):
                yield written, path


def _mentioned(context: Context, file: SourceFile, line: str) -> Iterator[tuple[str, str]]:
    """A relative path may be an example, so it counts only if it is run or upstream has it. Links are checked apart."""
    for mention in _REPOSITORY_FILE.finditer(line):
        path = posixpath.normpath(mention[1])
        if f"]({mention[0]}" in line or path in context.fork or not _is_repository_path(context, path):
            continue
        is_run = any(written == mention[0] for _, written in _RUNS.findall(line))
        if (is_run or path in context.mirror) and not may_exist(context, beside(file, path)):
            yield mention[1], path


def _is_repository_path(context: Context, path: str) -> bool:
    """Otherwise it may be a path in another project's checkout."""
    return _has_its_folder(context, path) or _was_there(context, path)


def _has_its_folder(context: Context, path: str) -> bool:
    return posixpath.dirname(path) in context.fork.folders or posixpath.dirname(path) in context.mirror.folders


def _was_there(context: Context, path: str) -> bool:
    return any(path in tree for tree in (context.earlier, *context.past)) or path in context.shared(_removed_upstream)


def _removed_upstream(context: Context) -> set[str]:
    return set(map(context.lineage.fork_path, context.lineage.history.gone))


def _folder_variables(file: SourceFile, text: str) -> dict[str, str]:
    """The variables that hold the script's own folder, or one found from it."""
    folders = {"0": posixpath.dirname(file.path)}
    for name, upward in _OWN_FOLDER.findall(text):
        folders[name] = beside(file, f".{upward}")
    for name, base, rest in _DERIVED_FOLDER.findall(text):
        if base in folders:
            folders[name] = posixpath.normpath(f"./{folders[base]}{rest}")
    return folders


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
