"""Finds the parts of a file that credit people and papers. A word swap there would falsify the credit."""

import posixpath
from collections.abc import Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.text.markdown import fences, headings
from syncbot.text.spans import Span

_ENTRY = (
    r"@(?<!\w@)(?i:article|book(?:let)?|conference|dataset|in(?:book|collection|proceedings)|manual|misc|online"
    r"|proceedings|software|(?:masters|phd)?thesis|(?:tech)?report|unpublished)[ \t]*+\{"
)
_CITED = r"\\cite[a-z]*+(?:\[[^\]]*+\])*+\{[^{}]*+\}|[:{]cite(?::\w)?[:}]`[^`]*+`"
_LONGEST_ENTRY = 20_000
_REVIEWERS = r"^(?P<indent>[ \t-]*+)(?:reviewers|assignees|approvers):[^\n]*+(?:\n[ \t]*+- [\w\"'@/-]++[ \t\r]*+$)*+"
_CREDIT = r"(?:authors?|maintainers?|contributors|credits|thanks|acknowledge?ments?|citations?|licen[sc]e|team)"
_TITLE = rf"(?i)[\W\d]*+(?:(?:original|core|project|the|our) )?{_CREDIT}(?:(?:,| and| &) {_CREDIT})*+\W*+"
_UNDERLINED = r"^(?P<title>\S[^\n]{0,200}+)\n(?P<mark>[=~^*#-])(?P=mark){2,}+[ \t\r]*+$"


def record_spans(draft: Draft) -> Iterator[Span]:
    """BibTeX entries with the keys that cite them, and the accounts that review changes."""
    text = draft.text
    if draft.path.endswith(".bib"):
        yield 0, len(text)
    if posixpath.basename(draft.path) == "CODEOWNERS":
        yield from (match.span() for match in compiled(r"(?<!\S)@\S++").finditer(text))
    if draft.language == "yaml":
        yield from (match.span() for match in compiled(_REVIEWERS).finditer(text))
    if "cite" in text:
        yield from (match.span() for match in compiled(_CITED).finditer(text))
    end = 0
    while "@" in text and (entry := compiled(_ENTRY).search(text, end)):
        end = _closing(text, entry.end())
        yield entry.start(), end


def _closing(text: str, start: int) -> int:
    """An entry that is never closed ends with its paragraph."""
    depth = 1
    for brace in compiled(r"[{}]|\n\r?\n(?![ \t])").finditer(text, start, start + _LONGEST_ENTRY):
        depth += {"{": 1, "}": -1}.get(brace[0], -depth)
        if depth == 0:
            return brace.end()
    return min(len(text), start + _LONGEST_ENTRY)


def section_spans(draft: Draft) -> Iterator[Span]:
    """What stands below a heading such as Authors, but for examples of code."""
    text = draft.text
    if draft.language not in ("markdown", "rst", "text") or not compiled(_CREDIT).search(draft.folded):
        return
    if draft.language == "markdown":
        titles = [(each.offset, each.level, each.title) for each in headings(text)]
    else:
        titles = [(match.start(), 1, match["title"]) for match in compiled(_UNDERLINED).finditer(text)]
    for index, (start, level, title) in enumerate(titles):
        if compiled(_TITLE).fullmatch(title):
            end = next((at for at, other, _ in titles[index + 1 :] if other <= level or level == 1), len(text))
            for fence in fences(text) if draft.language == "markdown" else ():
                if start <= fence.whole[0] < end:
                    yield start, fence.whole[0]
                    start = fence.whole[1]
            yield start, end
