"""Finds what became of a flag, field, value, variable or route."""

import re
from collections.abc import Collection

from syncbot.audit.engine.context import is_a_slip
from syncbot.engine.flags import field_of
from syncbot.engine.surface import Setting, Surface
from syncbot.upgrade.successors import are_opposites, name_parts
from syncbot.upgrade.views import ReleaseView

_REACH = 240
_ADVICE = re.compile(r"(?i)deprecat|instead|renamed|replaced|in favou?r")
_ADVISED = re.compile(
    r"(?i:\buse|\bset|renamed to|replaced (?:by|with)|in favou?r of)\W{1,24}?(?:the )?\W?((?:--)?\w[\w.-]*\w)"
)


class SettingSuccessors:
    """`prefixes` are those of the engine's variables."""

    def __init__(self, before: ReleaseView, after: ReleaseView, prefixes: Collection[str]) -> None:
        self._before, self._after, self._prefixes = before, after, prefixes

    def flag(self, bare: str) -> str | None:
        old, new = _flags(self._before.surface), _flags(self._after.surface)
        found = (
            self._advised(bare)
            or self._advised(field_of(bare))
            or renamed(bare, old, new)
            or self._nested(field_of(bare))
        )
        return _as_flag(found, new) if found else None

    def field(self, name: str) -> str | None:
        """Of whichever program or config class has lost it."""
        old, new = self._before.surface, self._after.surface
        tables = [(old.programs[each].fields, new.programs[each].fields) for each in old.programs.keys() & new.programs]
        tables += [(old.configs[each], new.configs[each]) for each in old.configs.keys() & new.configs]
        found = {renamed(name, was, now) for was, now in tables if name in was and name not in now} - {None}
        return self._advised(name) or (found.pop() if len(found) == 1 else None) or self._nested(name)

    def value(self, word: str) -> str | None:
        old, new = (
            {name: each.choices for table in _tables(view.surface) for name, each in table.items() if each.choices}
            for view in (self._before, self._after)
        )
        lost = (name for name in old.keys() & new.keys() if word in old[name] and word not in new[name])
        found = {renamed(word, old[name], new[name]) for name in lost} - {None}
        return found.pop() if len(found) == 1 else None

    def variable(self, name: str) -> str | None:
        """Another variable, or the flag or config field that has its name."""
        old, new = self._before.surface, self._after.surface
        stem = next((name.removeprefix(each) for each in self._prefixes if name.startswith(each)), name).lower()
        flag = f"--{stem.replace('_', '-')}"
        found = self._advised(name) or renamed(name, old.variables, new.variables)
        return found or (flag if flag in _flags(new) else self._nested(stem))

    def route(self, path: str) -> str | None:
        """A new route with the same handler, or with the same end."""
        old, new = self._before.endpoints.handlers, self._after.endpoints.handlers
        served = [
            {it for each in view.surface.programs.values() for it in each.routes}
            for view in (self._before, self._after)
        ]
        names = {each.node.name for each in old.get(path, ())}
        added = served[1] - served[0]
        same = [each for each in added if names & {handler.node.name for handler in new.get(each, ())}]
        same = same or [each for each in added if each.endswith(path) or path.endswith(each)]
        return same[0] if len(same) == 1 else renamed(path, *served)

    def _nested(self, name: str) -> str | None:
        """A key of that name that the config class of a flag has gained."""
        old, new = self._before.surface, self._after.surface
        flags = {flag: each for program in new.programs.values() for flag, each in program.flags.items()}
        homes = [
            f"{flag}.{name}"
            for flag, each in flags.items()
            if not each.alias_of
            and name in new.configs.get(each.config or "", ())
            and name not in old.configs.get(each.config or "", ())
        ]
        return homes[0] if len(homes) == 1 else None

    def _advised(self, name: str) -> str | None:
        """What a notice of deprecation in either release says to use, if the new release has that."""
        known = self._after.surface.names()
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        for files in (self._before.files, self._after.files):
            for text in map(files.text, files.having(name)):
                for match in mention.finditer(text):
                    passage = re.sub(
                        r"""["']\s*\n\s*f?["']|\n\s*#?""",
                        " ",
                        text[match.end() : match.end() + _REACH].partition("\n\n")[0],
                    )
                    advised = _ADVISED.search(passage) if _ADVICE.search(passage) else None
                    if (
                        advised
                        and advised[1] != name
                        and advised[1].partition(".")[0] in known
                        and re.search("[_-]", advised[1])
                    ):
                        return advised[1]
        return None


def renamed(name: str, old: Collection[str], new: Collection[str]) -> str | None:
    """The one new name that differs from it by a word more, a word less or a word's spelling."""
    found = [each for each in new if each not in old and is_a_slip(name, each) and name_parts(name) & name_parts(each)]
    found = [each for each in found if not are_opposites(name, each)]
    return found[0] if len(found) == 1 else None


def _flags(surface: Surface) -> set[str]:
    return {flag for program in surface.programs.values() for flag in program.flags}


def _tables(surface: Surface) -> list[dict[str, Setting]]:
    return [*(program.flags for program in surface.programs.values()), *surface.configs.values()]


def _as_flag(name: str, flags: Collection[str]) -> str:
    spelt = f"--{name.replace('_', '-')}"
    return spelt if spelt in flags else name
