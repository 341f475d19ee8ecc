"""Tells from the text before a release number whose release it is."""

import re
from fnmatch import fnmatchcase

from syncbot.upgrade.guide import SourceGuide

_START = r"(?<![\w.-])"
_ASSIGNS = r"""["']?(?:: str)?\s*(?::=|\?=|:-|=|:)\s*["']?v?$"""
_VARIABLE = re.compile(rf"""{_START}([A-Za-z_][\w-]*){_ASSIGNS}|\bENV (\w+) ["']?v?$""")
_COMPARED = re.compile(r"""\$\w+["']?\s+=\s*["']?v?$""")
_IN_A_TABLE = re.compile(rf"""{_START}([\w.-]+) *= *\{{[^{{}}]*\bversion *= *["'](?:==)?$""")
_COMMAND_END = re.compile(r"&&|[;|]")
_IMAGE = re.compile(rf"{_START}([\w.-]+):v?$")
_REQUIREMENT = re.compile(rf"{_START}([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*(===?|[<>~!]=|[<>@])\s*v?$")
_ANYONES = re.compile(
    r"(?i)(?:(?:base|image|engine|docker|patch|default)[_-])*(?:version|tag|ref|release|branch|rev)s?"
)


class PinForms:
    def __init__(self, engine: str, guide: SourceGuide) -> None:
        spellings = {
            re.sub(r"\\?[-_]", "[-_]", re.escape(each)) for each in (engine, guide.distribution, guide.package)
        }
        name = f"(?:{'|'.join(sorted(spellings))})"
        self.mention = re.compile(rf"(?i)(?<![a-z0-9]){name}(?![a-z0-9])")
        self._name = re.compile(rf"(?i){name}(?:\.git)?")
        self._variable = re.compile(
            rf"(?i)(?:default_|pinned_)?{name}(?:[_-](?:image[_-])?(?:ver|version|tag|ref|release|branch))?"
        )
        self._repository = re.compile(rf"(?i)/{name}(?:\.git)?(?![\w/.-])")
        self.upper_limit = re.compile(
            rf"(?i){_START}{name}(?:\[[^\]]*\])? ?(?:[>!]=? ?[\d.]+, ?)*(?:<=?|~=|==(?=[\d.]+\*)) ?\d"
        )
        """Finds a requirement that allows only some releases."""
        self._images = guide.images

    def is_pin(self, before: str, after: str) -> bool:
        """An exact requirement, an image's tag, a variable of the engine's name, or a tag of its repository."""
        if requirement := _REQUIREMENT.search(before):
            return requirement[2] in ("==", "===", "@") and bool(self._name.fullmatch(requirement[1]))
        if (image := _IMAGE.search(before)) and any(fnmatchcase(image[1], glob) for glob in self._images):
            return True
        if table := _IN_A_TABLE.search(before):
            return bool(self._name.fullmatch(table[1]))
        return bool(self._variable.fullmatch(self.variable(before) or "")) or self._is_a_git_tag(before, after)

    def _is_a_git_tag(self, before: str, after: str) -> bool:
        """A line may fetch several repositories. A checkout is in the one that was last cloned or entered."""
        *earlier, command = _COMMAND_END.split(before)
        if re.search(r"(?:--branch[ =]|\bclone\b.* -b |\bclone -b )v?$", command):
            return bool(self._repository.search(command + _COMMAND_END.split(after)[0]))
        if not (re.search(r"\bcheckout v?$", command) and self._repository.search(before)):
            return False
        places = [each for each in (*earlier, command) if re.search(r"\bclone |\bcd |\bpushd | -C ", each)]
        return not places or any(self._name.fullmatch(word) for word in _last_names(places[-1]))

    def is_anothers(self, before: str) -> bool:
        """Whether another package, image or variable is named right before it."""
        requirement = _REQUIREMENT.search(before)
        owner = requirement[1] if requirement else self.variable(before)
        if owner is None or _ANYONES.fullmatch(owner):
            return False
        is_bare_tag = not requirement and "/" in before.rpartition(" ")[2]
        return not self.mention.search(before.rpartition(" ")[2] if is_bare_tag else owner)

    def is_a_range(self, before: str) -> bool:
        return bool(re.search(r"""(?:[<>~!]=|[<>])\s*(?:\w+\()?["']?v?$""", before))

    def variable(self, before: str) -> str | None:
        """The variable or key that it is assigned to."""
        match = None if _COMPARED.search(before) else _VARIABLE.search(before)
        return match[1] or match[2] if match else None


def _last_names(command: str) -> list[str]:
    return [word.strip("\"'").rstrip("/").rpartition("/")[2] for word in command.split()]
