"""Finds the packages of other projects. A word swap would invent one, which anybody could then publish."""

import posixpath
import re
from collections.abc import Callable, Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled, own_matches
from syncbot.text.requirements import is_requirements_file
from syncbot.text.spans import Span

_PACKAGE = r"(?<![\w./@$\{=-])(?:@[\w.-]++/|[\w-]++::)?[A-Za-z][\w.-]*+(?![/\w])"
_INSTALL = (
    r"\b(?:pip[3x]?|uv|poetry|pdm|pipenv|conda|(?:micro)?mamba|npm|yarn|pnpm|cargo|gem|apt(?:-get)?|apk|yum|dnf|brew)"
    r"""["', ]++(?:-[\w-]++ ++){0,5}(?:install|add|i|create)\b(?P<list>(?:\\\r?\n|[^\n;&|`#])*+)"""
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
    r"setup\.(?:py|cfg)|pyproject\.toml|Pipfile|tox\.ini|package\.json|Cargo\.toml|(?:env|conda|meta)[\w-]*\.ya?ml"
    r"|\.pre-commit-config\.yaml|noxfile\.py"
)
_PINNED = r"(?<![\w./$-])[A-Za-z][\w.-]*+(?=(?:\[[\w,-]*+\])?[=<>~]=\d++\.\d)"
_BOUNDED = r"""["']([A-Za-z][\w.-]*+)(?:\[[\w, -]*+\])? ?(?:[=<>~!]=|[<>]) ?\d"""
_PYTHON_LIST = (
    r"""(?i)(?:requires?|required|requirements|dependencies|deps|extras|packages|\bpip)["']?(?:: [\w\[\]]++)?"""
    rf"[ \t]*+(?:\+?=|:|\.extend\()\s*+[\[{{(](?P<list>{_STRINGS})"
)
_DASHED = r"""["']([A-Za-z]\w*+-[\w.-]++)(?:\[[\w, -]*+\])?["';]"""
_FETCHED = (
    r"""(?:^[ \t]*+gem ["']|<dependency>\s*+<groupId>[^<]*+</groupId>\s*+<artifactId>"""
    r"""|\b(?:version|distribution|metadata)\(["'](?=\w++-))([\w-][\w./-]*+)"""
)
_FETCHING_WORDS = ("gem ", "<dependency>", "version(", "distribution(", "metadata(")
_CHANNEL = r"(?<![\w:-])(?:conda-forge|bioconda|anaconda|defaults)::[\w.-]++"
_SCRIPT_IMPORT = r"""(?:\bfrom |\brequire\(|\bimport[ (])["'](?P<name>[@\w][\w./-]*+)["']"""


def required_packages(draft: Draft, is_wanted: Callable[[str], bool]) -> set[str]:
    """The wanted names among the packages that a file asks for."""
    text, name = draft.text, posixpath.basename(draft.path)
    lists = [match.span("list") for match in own_matches(_INSTALL, draft)]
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
    if compiled(r"=(?<=[=<>~]=)\d+\.\d").search(text):
        found |= {package for package in compiled(_PINNED).findall(text) if "-" in package}
    if any(word in text for word in _FETCHING_WORDS):
        found |= set(compiled(_FETCHED).findall(text))
    if compiled(r"::(?<=[a-z]::)[\w.-]").search(text):
        found |= set(compiled(_CHANNEL).findall(text))
    quoted = (each for pattern in (_BOUNDED, _DASHED) for each in compiled(pattern).findall(text))
    if draft.language == "python" and any(map(is_wanted, quoted)):
        found |= _python_requirements(text, is_manifest=bool(compiled(_MANIFEST).fullmatch(name)))
    elif draft.language != "python":
        found |= {package for package in compiled(_BOUNDED).findall(text) if "-" in package}
    if name.endswith((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")):
        found |= {each for each in compiled(_SCRIPT_IMPORT).findall(text) if "/" not in each or each[0] == "@"}
    return set(filter(is_wanted, found))


def _python_requirements(text: str, *, is_manifest: bool) -> set[str]:
    """Outside a list of dependencies, `"a_b>=1"` may be a condition, and inside one `"a_b"` may be a step of a job."""
    found = {name for name in compiled(_BOUNDED).findall(text) if is_manifest or "-" in name}
    for match in compiled(_PYTHON_LIST).finditer(text):
        found.update(*(compiled(pattern).findall(match["list"]) for pattern in (_BOUNDED, _DASHED)))
    return found


def mentions(text: str, names: set[str]) -> Iterator[Span]:
    """Where these names stand whole, with `-` or `_`, and the attributes that are read from them."""
    if names:
        spelt = (
            re.escape(name.replace("-", "_")).replace("_", "[-_]") for name in sorted(names, key=len, reverse=True)
        )
        pattern = rf"(?<!\w)(?<![^:]-)(?:{'|'.join(spelt)})(?!\w|-[A-Za-z])(?:\.[A-Za-z_]\w*+)*+"
        yield from (match.span() for match in re.finditer(pattern, text))
