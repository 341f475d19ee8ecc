"""Finds the packages of other projects. A word swap would invent one, which anybody could then publish."""

import posixpath
import re
from collections.abc import Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.text.requirements import is_requirements_file
from syncbot.text.spans import Span

_PACKAGE = r"(?<![\w./@$\{=-])(?:@[\w.-]++/)?[A-Za-z][\w.-]*+(?![/\w])"
_INSTALL = (
    r"\b(?:pip[3x]?|uv|poetry|pdm|pipenv|conda|(?:micro)?mamba|npm|yarn|pnpm|cargo|gem|apt(?:-get)?|apk|yum|dnf|brew)"
    r"""["', ]++(?:-[\w-]++ ++){0,5}(?:install|add|i)\b(?P<list>(?:\\\r?\n|[^\n;&|`#])*+)"""
)
_OWN_FILE_OPTION = r"(?:-[erctf]|--(?:editable|requirement|constraint|target|prefix|name|file)|-n)[ =]+\Z"
_STRINGS = r"""(?:"[^"\n]*+"|'[^'\n]*+'|#[^\n]*+|\[[^\[\]\n]*+\]|\[(?:"[^"\n]*+"|'[^'\n]*+'|[\s,])*+\]|[^\[\]{}"'])*+"""
_LISTS = (
    r"(?i)(?:requires?|requirements|dependencies|deps)[\"']?[ \t]*+[:=]\s*+[\[{(]" rf"(?P<list>{_STRINGS})",
    r"(?i)^\[[\w.-]*?(?:dependencies|dependency-groups|extras_require|packages)\](?P<list>(?:\n(?!\[)[^\n]*+|\r)*+)",
    r"(?i)^(?P<indent>[ \t]*+)(?:- )?\w*?(?:requires|require|dependencies|deps)[ \t]*+[:=]"
    r"(?P<list>[^\n]*+(?:\n(?P=indent)[ \t-][^\n]*+)*+)",
)
_MANIFEST = (
    r"setup\.(?:py|cfg)|pyproject\.toml|Pipfile|tox\.ini|package\.json|Cargo\.toml|(?:environment|meta)[\w-]*\.ya?ml"
    r"|\.pre-commit-config\.yaml|noxfile\.py"
)
_PINNED = r"(?<![\w./$-])[A-Za-z][\w.-]*+(?=(?:\[[\w,-]*+\])?[=<>~]=\d++\.\d)"
_IMAGE = r"""^[ \t-]*+(?:FROM(?: --\S++)?|image:|uses:)[ \t]++["']?(?P<name>[\w-][\w.-]*+/[\w./-]++)"""
_FETCHED = (
    r"""(?:\b(?:docker|podman) pull |\b(?:from_pretrained|load_dataset)\(\s*+["'](?=[\w-]++/[\w.-]++["'])"""
    r"""|^[ \t]*+gem ["']|<dependency>\s*+<groupId>[^<]*+</groupId>\s*+<artifactId>)([\w-][\w./-]*+)"""
)
_FETCHING_WORDS = (" pull ", "from_pretrained", "load_dataset", "gem ", "<dependency>")
_IMPORT = (
    r"^[ \t]*+(?:from[ \t]++(?P<source>\w[\w.]*+)[ \t]++import[ \t]*+(?P<names>\([^()]*+\)|(?:\\\n|[^\n#;])*+)"
    r"|import[ \t]++(?P<modules>[^\n#;]*+))"
)
_LOADED = r"""(?:import_module|importorskip|__import__|find_spec)\(\s*+["'](\w+)"""
_SCRIPT_IMPORT = r"""(?:\bfrom |\brequire\(|\bimport[ (])["'](?P<name>[@\w][\w./-]*+)["']"""


def required_packages(draft: Draft) -> set[str]:
    """The names of the packages, images and actions that a file asks for."""
    text, name = draft.text, posixpath.basename(draft.path)
    lists = [match.span("list") for match in compiled(_INSTALL).finditer(text)]
    if is_requirements_file(draft.path):
        lists += (match.span() for match in compiled(r"^[^#\n]++").finditer(text))
    elif compiled(_MANIFEST).fullmatch(name):
        patterns = _LISTS[:1] if name.endswith((".py", ".json")) else _LISTS
        lists += (match.span("list") for pattern in patterns for match in compiled(pattern).finditer(text))
    found = {
        match[0].rstrip(".")
        for span in lists
        for match in compiled(_PACKAGE).finditer(text, *span)
        if not compiled(_OWN_FILE_OPTION).search(text, max(span[0], match.start() - 20), match.start())
    }
    if compiled(r"=\d+\.\d").search(text):
        found |= {package for package in compiled(_PINNED).findall(text) if "-" in package}
    if any(word in text for word in _FETCHING_WORDS):
        found |= set(compiled(_FETCHED).findall(text))
    if draft.language in ("docker", "yaml"):
        found |= set(compiled(_IMAGE).findall(text))
    if name.endswith((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")):
        found |= {each for each in compiled(_SCRIPT_IMPORT).findall(text) if "/" not in each or each[0] == "@"}
    return found


def imported_packages(text: str) -> dict[str, set[str]]:
    """Each top-level module that Python code imports, with the names that it takes from there or gives to it."""
    found: dict[str, set[str]] = {name: set() for name in compiled(_LOADED).findall(text)}
    for match in compiled(_IMPORT).finditer(text):
        if match["source"]:
            names = re.findall(r"(\w+)(?:\s++as\s++\w+)?", re.sub("#.*", "", match["names"]))
            found.setdefault(match["source"].partition(".")[0], set()).update(names)
        for module, alias in re.findall(r"(\w+)[\w.]*+(?:\s++as\s++(\w+))?", match["modules"] or ""):
            found.setdefault(module, set()).update([alias] if alias else [])
    return found


def mentions(text: str, names: set[str]) -> Iterator[Span]:
    """Where these names stand whole, with `-` or `_`, and the attributes that are read from them."""
    if names:
        spelt = (
            re.escape(name.replace("-", "_")).replace("_", "[-_]") for name in sorted(names, key=len, reverse=True)
        )
        pattern = rf"(?<![\w-])(?:{'|'.join(spelt)})(?!\w|-[A-Za-z])(?:\.[A-Za-z_]\w*+)*+"
        yield from (match.span() for match in re.finditer(pattern, text))
