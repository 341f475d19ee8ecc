"""Relative links and script paths that lead nowhere."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from pathspec import GitIgnoreSpec

from syncbot.audit import shell
from syncbot.audit.context import Context
from syncbot.audit.finding import Finding, Severity
from syncbot.audit.source import SourceFile

REPORTS = {
    "dead-link": "A relative link, image or table of contents names a file that the fork does not have.",
    "dead-path": "A script or page sources, runs or copies a file of the repository that is not there.",
}

_LINK = re.compile(r"""\]\(<?([^)\s>]+)[^)\n]*\)|(?:src|href)=["']([^"']+)["']|^ {0,3}\[[^\]^]+\]: *(\S+)$""", re.M)
_CODE_OR_COMMENT = re.compile(r"`[^`\n]*`|<!--.*?-->", re.DOTALL)
_NOT_A_FILE = re.compile(r"[a-z][\w+.-]*:|//|#|www\.|.*[{}$*<]", re.IGNORECASE)
_TOCTREE = re.compile(r"^\.\. toctree::\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
_RST_FILE = re.compile(r"^\s*\.\. (?:image|figure|include|literalinclude):: *(\S+)", re.MULTILINE)
_PAGE_SUFFIXES = ("", ".md", ".rst", ".ipynb")
_OWN_FOLDER = re.compile(r"""^\s*(\w+)=.*dirname.*(?:BASH_SOURCE|\$0)[^)]*\)"?(/[./]*)?"?(?: |\)|$)""", re.MULTILINE)
_DERIVED_FOLDER = re.compile(r"""^\s*(\w+)="?(?:\$\(cd +(?:-- )?"?)?\$\{?(\w+)\}?"?(/[\w./-]*)"?(?: |$)""", re.M)
_OWN_FOLDER_INLINE = re.compile(r"""\$\(dirname (?:-- )?"?(?:\$0|\$\{BASH_SOURCE\[0\]\})"?\)""")
_RUNS = re.compile(r"""(?:^|[\s;&(])(source|bash|sh|python3?|\.) +(?:-u )?["']?([^\s;&|)"'`]+(?:"/[^\s;&|)"'`]+)?)""")
_UNDER_VARIABLE = re.compile(r"""\$\{?(\w+)\}?"?/([\w./-]+)""")
_REPOSITORY_FILE = re.compile(r"(?<![\w./${}~<>-])(?:\./)?((?:[\w.-]+/)+[\w.-]+\.(?:sh|py|md|ya?ml|patch))(?![\w/*{-])")
_COPY = re.compile(r"^COPY +(?!--from)(?:--\S+ +)*([\w./-]+) ", re.MULTILINE)


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("markdown", "rst"):
        yield from _links(context, file)
    for file in context.files("shell", "markdown", "docker"):
        yield from {each.subject: each for each in reversed(list(_paths(context, file)))}.values()


def _exists(context: Context, path: str) -> bool:
    """A path that leaves the repository, passes through a link or submodule, or is ignored by git may exist."""
    if path.startswith("..") or path == "." or path in context.fork or path in context.fork.folders:
        return True
    if any(str(parent) in context.fork for parent in PurePosixPath(path).parents):
        return True
    return path not in context.mirror and context.shared(_ignored).match_file(path)


def _ignored(context: Context) -> GitIgnoreSpec:
    rules = context.fork.get(".gitignore")
    try:
        return GitIgnoreSpec.from_lines(rules.lines if rules else [])
    except ValueError:
        return GitIgnoreSpec.from_lines([])


def _why(context: Context, path: str) -> str:
    candidates = [path + suffix for suffix in _PAGE_SUFFIXES]
    if path in context.mirror.folders:
        candidates = [each for each in context.mirror if each.startswith(f"{path}/")]
    if upstreams := next((each for each in candidates if each in context.mirror), None):
        return "is excluded from the fork" if context.lineage.is_excluded(upstreams) else "exists only upstream"
    namesakes = context.shared(_by_name).get(posixpath.basename(path), [])
    closest = max(namesakes, key=lambda each: len(posixpath.commonprefix([each, path])), default=None)
    return f"does not exist; did you mean {closest}?" if closest and len(namesakes) <= 2 else "does not exist"


def _by_name(context: Context) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in context.fork:
        found.setdefault(posixpath.basename(path), []).append(path)
    return found


def _links(context: Context, file: SourceFile) -> Iterator[Finding]:
    folder = posixpath.dirname(file.path)
    for line, link in _markdown_links(file) if file.language == "markdown" else _rst_links(file):
        target = unquote(re.split(r"[#?]", link)[0])
        if not target or _NOT_A_FILE.match(link):
            continue
        path = _source_of(context, posixpath.normpath(posixpath.join(folder, target)).lstrip("/"))
        page = path.removesuffix(".html")
        if not any(_exists(context, each) for each in (path, *(page + suffix for suffix in _PAGE_SUFFIXES))):
            message = f"the link `{link}` leads to {path}, which {_why(context, path)}"
            yield Finding("dead-link", "warning", file.path, line, message, link)


def _source_of(context: Context, path: str) -> str:
    for copy, source in context.settings.copied_folders.items():
        _, found, rest = f"/{path}".partition(f"/{copy}/")
        if found:
            return posixpath.join(source, rest)
    return path


def _markdown_links(file: SourceFile) -> Iterator[tuple[int, str]]:
    prose = _CODE_OR_COMMENT.sub(lambda code: "\n" * code[0].count("\n"), shell.without_fences(file.text))
    for match in _LINK.finditer(prose):
        yield prose.count("\n", 0, match.start()) + 1, match[1] or match[2] or match[3]


def _rst_links(file: SourceFile) -> Iterator[tuple[int, str]]:
    for match in _RST_FILE.finditer(file.text):
        yield file.line_at(match.start(1)), match[1]
    for tree in _TOCTREE.finditer(file.text + "\n"):
        for number, entry in enumerate(tree[1].split("\n"), file.line_at(tree.start(1))):
            name = entry.strip().rpartition("<")[2].removesuffix(">")
            if name and name != "self" and not name.startswith((":", "/")):
                yield number, name


def _paths(context: Context, file: SourceFile) -> Iterator[Finding]:
    for line, written, path in _named_paths(context, file):
        if not _exists(context, path):
            severity: Severity = "warning" if file.language == "markdown" else "error"
            place = f"`{written}`" if written == path else f"`{written}` leads to {path}, which"
            yield Finding("dead-path", severity, file.path, line, f"{place} {_why(context, path)}", written)


def _named_paths(context: Context, file: SourceFile) -> Iterator[tuple[int, str, str]]:
    """The line, the path as written, and the path from the top folder."""
    if file.language == "docker":
        for copy in _COPY.finditer(file.text):
            if not _exists(context, _beside(file, copy[1])):
                yield file.line_at(copy.start()), copy[1], posixpath.normpath(copy[1])
        return
    folders = _folder_variables(file) if file.language == "shell" else {}
    for number, line in enumerate(file.lines, 1):
        if "/" not in line or (file.language == "shell" and line.lstrip().startswith("#")):
            continue
        for run in _RUNS.finditer(_OWN_FOLDER_INLINE.sub("$0", line)):
            under = _UNDER_VARIABLE.fullmatch(run[2])
            if under and under[1] in folders:
                yield number, under[2], posixpath.normpath(posixpath.join(folders[under[1]], under[2]))
        for mention in _REPOSITORY_FILE.finditer(line):
            path = posixpath.normpath(mention[1])
            if f"]({mention[0]}" in line or path in context.fork or not _is_repository_path(context, path):
                continue
            if (path in context.mirror or _is_run(line, mention[0])) and not _exists(context, _beside(file, path)):
                yield number, mention[1], path


def _is_repository_path(context: Context, path: str) -> bool:
    return posixpath.dirname(path) in context.fork.folders or posixpath.dirname(path) in context.mirror.folders


def _is_run(line: str, path: str) -> bool:
    return any(run[2] == path for run in _RUNS.finditer(line))


def _beside(file: SourceFile, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.path), path))


def _folder_variables(file: SourceFile) -> dict[str, str]:
    """The variables that hold the script's own folder, or one found from it."""
    folders = {"0": posixpath.dirname(file.path)}
    for name, upward in _OWN_FOLDER.findall(file.text):
        folders[name] = _beside(file, f".{upward}")
    for name, base, rest in _DERIVED_FOLDER.findall(file.text):
        if base in folders:
            folders[name] = posixpath.normpath(f"./{folders[base]}{rest}")
    return folders
