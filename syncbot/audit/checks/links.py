"""Links that lead nowhere."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.paths import PAGE_SUFFIXES, beside, may_exist, why_absent
from syncbot.formats.finding import Finding
from syncbot.text.markdown import Link, links
from syncbot.text.source import SourceFile, SourceTree

REPORTS = {"dead-link": "A link, image or table of contents names a file that the fork does not have."}

_NOT_A_FILE = re.compile(r"[a-z][\w+.-]*:|//|#|www\.|.*[{}$*<|]", re.IGNORECASE)
_OWN_PAGE = re.compile(r"https://github\.com/[\w.-]+/([\w.-]+)/(?:blob|tree)/(?:main|master)/([^#?]+)")
_TOCTREE = re.compile(r"^\.\. toctree::\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
_RST_FILE = re.compile(r"^\s*\.\. (?:image|figure|include|literalinclude):: *(\S+)", re.MULTILINE)


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("markdown", "rst"):
        yield from _links(context, file)


def _links(context: Context, file: SourceFile) -> Iterator[Finding]:
    for line, link in (
        context.cached(file, _markdown_links, list[Link]) if file.language == "markdown" else _rst_links(file)
    ):
        if (path := _target(context, file, link)) is None:
            continue
        if not any(may_exist(context, each) for each in _spellings(path)):
            message = f"the link `{link}` leads to {path}, which {why_absent(context, path)}"
            yield Finding(
                check="dead-link",
                severity="warning",
                path=file.path,
                line=line,
                message=message,
                subject=path if _OWN_PAGE.match(link) else link,
            )


def _target(context: Context, file: SourceFile, link: str) -> str | None:
    """The path behind a relative link, or behind a web address of the project's own main branch."""
    if (page := _OWN_PAGE.match(link)) and page[1] in context.fork.packages:
        return posixpath.normpath(unquote(page[2]))
    relative = unquote(re.split(r"[#?]", link)[0])
    if not relative or _NOT_A_FILE.match(link):
        return None
    if relative.startswith("/"):
        return _on_the_site(context, file, posixpath.normpath(relative).lstrip("/"))
    if relative.endswith("/") or not posixpath.splitext(relative)[1]:
        # A site may serve `a.md` as `a/`, and then its links start one folder further down.
        served = posixpath.normpath(posixpath.join(posixpath.splitext(file.path)[0], relative))
        if relative.startswith("../") and any(each in context.fork for each in _spellings(served)):
            return served
    return _source_of(context, beside(file, relative))


def _spellings(path: str) -> list[str]:
    page = path.removesuffix(".html")
    return [path, *(page + suffix for suffix in PAGE_SUFFIXES)]


def _on_the_site(context: Context, file: SourceFile, link: str) -> str | None:
    """A site's root may be any folder. A link whose first part is in none of them is for the web server to answer."""
    above = [str(folder) for folder in PurePosixPath(file.path).parents]
    roots = [*above, *sorted(context.fork.folders.difference(above))]

    def first_with(wanted: str, tree: SourceTree) -> str | None:
        paths = (_source_of(context, posixpath.normpath(posixpath.join(root, wanted))) for root in roots)
        return next((path for path in paths if any(x in tree or x in tree.folders for x in _spellings(path))), None)

    if found := first_with(link, context.fork) or first_with(link, context.mirror):
        return found
    top, _, rest = link.partition("/")
    if rest and (folder := first_with(top, context.fork)):
        return posixpath.join(folder, rest)
    return link if posixpath.splitext(link)[1] not in ("", ".html") else None


def _source_of(context: Context, path: str) -> str:
    for copy, source in context.settings.copied_folders.items():
        _, found, rest = f"/{path}".partition(f"/{copy}/")
        if found:
            return posixpath.join(source, rest)
    return path


def _markdown_links(file: SourceFile) -> list[Link]:
    return links(file.text)


def _rst_links(file: SourceFile) -> Iterator[tuple[int, str]]:
    for match in _RST_FILE.finditer(file.text):
        yield file.line_at(match.start(1)), match[1]
    for tree in _TOCTREE.finditer(file.text + "\n"):
        for number, entry in enumerate(tree[1].split("\n"), file.line_at(tree.start(1))):
            name = entry.strip().rpartition("<")[2].removesuffix(">")
            if name and name != "self" and not name.startswith((":", "/")):
                yield number, name


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
