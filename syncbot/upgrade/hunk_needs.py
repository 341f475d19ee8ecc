"""Whether the new release still needs what a hunk does. In doubt the answer is never no."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from syncbot.audit.patches.reading import PatchHunk
from syncbot.text.wording import count
from syncbot.upgrade.report import HunkNeed

_DEFINITION = re.compile(r"(?:async )?(?:def|class) (\w+)")


def need_of(
    hunk: PatchHunk, old: list[str], new: list[str], is_gained: Callable[[str], bool], *, applies: bool
) -> tuple[HunkNeed, str]:
    """The answer and its evidence, from the file's lines in both releases.

    `is_gained` tells whether only the new release defines a name, in any file.

    Code is compared line by line, at any place. A line is taken if the file has more of it than it had.
    """
    had, has = Counter(_code(old)), Counter(_code(new))
    was, will_be = Counter(_code(hunk.removed)), Counter(_code(hunk.added))
    added, removed = will_be - was, was - will_be
    taken = [line for line in added if has[line] > had[line]]
    dropped = [line for line in removed if has[line] < had[line]]
    if has and (added or removed) and len(taken) == len(added) and len(dropped) == len(removed):
        return "probably-not", "the engine has made the same change in other surroundings"
    if (names := _defined(added) - _defined(had)) and (names <= _defined(has) or _are_gained(names, is_gained)):
        return "probably-not", f"the engine now defines `{min(names)}` itself"
    if applies or not has:
        return "yes" if applies else "unknown", ""
    if _still_stands(hunk, old, new) and len(taken) <= len(added) / 2:
        return "yes", "the code that it changes is still there, without the change"
    seen = f", and has {len(taken)} of its {count(len(added), 'added line')}" if taken else ""
    return "unknown", f"the engine has rewritten this code{seen}"


def _are_gained(names: set[str], is_gained: Callable[[str], bool]) -> bool:
    public = [name for name in names if not name.startswith("_")]
    return bool(public) and all(map(is_gained, public))


def _defined(lines: Iterable[str]) -> set[str]:
    return {match[1] for line in lines if (match := _DEFINITION.match(line))}


def _code(lines: Iterable[str]) -> list[str]:
    """Without comments, indentation, and lines that only close a bracket."""
    bare = (" ".join(re.sub(r"(?:^|\s)#.*", "", line).split()).removesuffix(",") for line in lines)
    return [line for line in bare if re.search(r"\w", line)]


def _still_stands(hunk: PatchHunk, old: list[str], new: list[str]) -> bool:
    """Whether each run of lines that it removes is there as it was, and nothing stands yet where it only inserts.

    Indentation counts here: the engine may have put the same lines under the condition that the patch adds.
    """

    def indented(lines: Iterable[str]) -> str:
        return "".join(f"\n{line[: len(line) - len(line.lstrip())]}{code}" for line in lines for code in _code([line]))

    for run in re.finditer(r"[-+]+", hunk.kinds):
        removed = indented(text for kind, text in zip(run[0], hunk.texts[run.start() :], strict=False) if kind == "-")
        above = [each for each in hunk.texts[: run.start()] if _code([each])][-1:]
        below = [each for each in hunk.texts[run.end() :] if _code([each])][:1]
        wanted = removed or indented([*above, *below])
        if not wanted or indented(new).count(wanted) < max(1, indented(old).count(wanted)):
            return False
    return True


def overall_need(needs: Iterable[HunkNeed]) -> HunkNeed:
    """A patch can go only if each of its hunks can."""
    found = set(needs)
    order: tuple[HunkNeed, ...] = ("yes", "unknown", "probably-not", "no")
    return next((each for each in order if each in found), "unknown")
