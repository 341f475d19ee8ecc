"""Recognises a line that left a block or entered one, in a text that indents or quotes it in its own way."""

from collections import Counter

from syncbot.audit.prs.phrases import FileVersion, is_comment


def is_nested_alike(line: str, old: FileVersion, new: FileVersion, text: FileVersion) -> bool:
    """Whether a text has a line of the change on the same side of each block as the new version has it."""
    phrase = old.tokens.phrase(line)
    before, after, found = (_blocks_around(phrase, each) for each in (old, new, text))
    times_before, times_found = (each.phrases.count(phrase) for each in (old, text))

    def agrees(block: str) -> bool:
        if after[block] > before[block]:
            return found[block] > before[block]
        has_left = found[block] < before[block] and times_found - found[block] > times_before - before[block]
        return has_left and block in text.phrases

    crossed = [block for block in before | after if before[block] != after[block]]
    return bool(crossed) and all(map(agrees, crossed))


def _blocks_around(phrase: str, text: FileVersion) -> Counter[str]:
    """For the first line of each block, how often the phrase stands in it, at any depth."""
    found: Counter[str] = Counter()
    openers: list[tuple[int, str]] = []
    for line, each in zip(text.lines, text.phrases, strict=True):
        if each and not is_comment(each):
            depth = len(line) - len(line.lstrip())
            while openers and openers[-1][0] >= depth:
                openers.pop()
            if each == phrase:
                found.update({opener for _, opener in openers})
            openers.append((depth, each))
    return found
