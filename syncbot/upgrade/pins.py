"""Finds every place that holds the old release. One is moved only if it is surely the engine's pin."""

import codecs
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from syncbot.audit.engine.usage import line_before, usage_at
from syncbot.audit.python.project import is_test
from syncbot.engine.config import EngineConfig
from syncbot.engine.pinned import Pin
from syncbot.text.language import is_prose
from syncbot.text.patterns import find_all
from syncbot.text.source import SourceFile, SourceTree
from syncbot.text.wording import excerpt
from syncbot.upgrade.fetching import ReleaseSource
from syncbot.upgrade.line_edits import LineEdit
from syncbot.upgrade.pin_forms import PinForms
from syncbot.upgrade.report import PinPlace

HAS_A_DIGEST = "a digest or hash beside it decides what is installed"

_IN_A_RANGE = "it is a range of releases"
_REACH = 200
_SHOWN_BEFORE = 50
_LINES_AROUND = 2
_ANY_RELEASE = re.compile(r"(?<![\d.])\d+\.\d+\.\d+(?:\.?[a-z]+\d+)?|(?<===)\d+\.\d+(?![\w.])")
_SAID_OF_IT = re.compile(r"[\w+-]* (?:ha[sd]|is|was|does|did|can|cannot|lacks|needs|breaks|hangs|fails|crashes)\b")
_RECORD = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release[-_]?notes?|releases|blogs?|_?posts)(?:[./_-]|$)"
)
_LOCK = re.compile(r"[.-]lock(?:\.\w+)?$")
_OF_THE_PAST = re.compile(
    r"(?i)\b(?:since|until|before|after|was|were|tested|verified|measured|broke\w*|fixed|older|newer|later)\b"
)
_EXACT_REQUIREMENT = re.compile(r"([\w.-]+)(?:\[[^\]]*\])? ?\(?==([\w.]+)")


class PinSearch:
    """`old` is the release as the fork spells it, and `patches` are the paths of the fork's patches to the engine."""

    def __init__(
        self, files: SourceTree, config: EngineConfig, forms: PinForms, old: str, new: str, patches: Sequence[str]
    ) -> None:
        self._files, self._config, self._forms, self._old, self._new = files, config, forms, old, new
        self._number = re.compile(
            rf"(?:(?<![^\W_])(?<!\.)|(?<=(?<![^\W_])v)){re.escape(old)}(?![^\W_]|\.\d|\.post|\.dev|\.rc)"
        )
        self.places: list[PinPlace] = []
        self.edits: list[LineEdit] = []
        self.folders = self._folders_to_move(patches)
        """The new name of each folder of patches that is named after the release."""

    def search(self, pin: Pin | None, untracked: set[str]) -> None:
        for file in self._files.written_in():
            if file.language != "patch":
                for number, line in enumerate(file.lines, 1) if self._old in file.text else ():
                    is_the_pin = pin is not None and (pin.path, pin.line) == (file.path, number)
                    for match in self._number.finditer(line):
                        reason = self._judge(file, number, match, is_the_pin)
                        reason = "git does not track the file" if reason == "" and file.path in untracked else reason
                        self._note(file, number, match.span(), reason)
                self._other_releases(file)
        self._named_paths()
        self._in_wide_files()

    def in_rules(self, rules: Iterable[SourceFile]) -> None:
        """A rule that writes the pin would bring the old one back."""
        for file in rules:
            for number, line in enumerate(file.lines, 1):
                for match in self._number.finditer(line):
                    if self._forms.is_pin(line[: match.start()], line[match.end() :]):
                        self._note(file, number, match.span(), "a rule has it")

    def companions(self, old: ReleaseSource, new: ReleaseSource) -> None:
        """The fork's own pins of packages that the engine requires at one version, and now at another."""
        was, now = (
            {
                match[1].lower(): match[2]
                for each in it.requirements
                if "extra" not in each and (match := _EXACT_REQUIREMENT.match(each))
            }
            for it in (old, new)
        )
        for name in sorted(name for name in now if was.get(name) != now[name]):
            word = re.sub(r"\\?[-_.]", "[-_.]", re.escape(name))
            pattern = re.compile(rf"""(?i)(?<![\w.-]){word}(?:\[[^\]]*\])?(?:==|_VERSION ?= ?["']?)(\d+(?:\.\w+)+)""")
            for file in (each for each in self._files.written_in() if not is_prose(each.path, each.language)):
                for match in pattern.finditer(file.text) if name[:4] in file.text.lower() else ():
                    if match[1] != now[name]:
                        reason = f"{self._config.name} {new.release} requires {name}=={now[name]}"
                        self._note(
                            file, file.line_at(match.start()), (len(line_before(file, match.start())), 0), reason
                        )

    def _note(self, file: SourceFile, number: int, span: tuple[int, int], reason: str | None) -> None:
        """An empty reason moves it. With None it is no pin of the engine."""
        line = file.lines[number - 1]
        if reason == "":
            self.edits.append(LineEdit.at(file.path, number, line, span, self._new))
        place = PinPlace(
            path=file.path,
            line=number,
            text=_around(line, span[0]),
            moved=not reason,
            reason=reason or "",
        )
        if reason is not None and place not in self.places:
            self.places.append(place)

    def _judge(self, file: SourceFile, number: int, match: re.Match[str], is_the_pin: bool) -> str | None:
        forms, line = self._forms, match.string
        before = line[max(0, match.start() - _REACH) : match.start()]
        if self._is_a_moved_folder(before, line[match.end() :]):
            return "" if not _RECORD.search(file.path) else "the file is a record of the past"
        by_config = self._is_as_configured(line, match.start(), anywhere=is_the_pin)
        is_pin = by_config or forms.is_pin(before, line[match.end() :]) or self._is_used_as_pin(file, before)
        if is_pin:
            return self._objection(file, number, match, is_the_pin and by_config)
        if forms.is_anothers(before) or not self._is_near_the_engine(file, number):
            return None
        return _IN_A_RANGE if forms.is_a_range(before) else "it may not be the pin"

    def _objection(self, file: SourceFile, number: int, match: re.Match[str], is_the_pin: bool) -> str:
        line = match.string
        following = file.lines[number] if line.endswith("\\") and number < len(file.lines) else ""
        if re.match(r"\S*@sha\d+:|.*--hash[= ]|=\w", line[match.end() :] + following):
            return HAS_A_DIGEST
        if is_the_pin:
            return ""
        if _LOCK.search(file.path):
            return "a tool writes this file"
        if _RECORD.search(file.path):
            return "the file is a record of the past"
        if file.language == "python" and is_test(file.path):
            return "a test may want this very release"
        if (
            len({each for other in file.lines[max(0, number - 2) : number + 1] for each in self._pins_in(other)}) > 1
            and file.language == "yaml"
        ):
            return "it stands in a list of releases"
        start = sum(len(each) + 1 for each in file.lines[: number - 1]) + match.start()
        is_quoted = is_prose(file.path, file.language) and line.count("`", 0, match.start()) % 2 == 1
        is_in_a_sentence = _SAID_OF_IT.match(line, match.end())
        is_code = usage_at(file, start, start + len(self._old)) == "code" and not is_in_a_sentence
        return "" if is_code or (is_quoted and not _OF_THE_PAST.search(line)) else "it is only talked about"

    def _is_as_configured(self, line: str, start: int, *, anywhere: bool) -> bool:
        """Elsewhere than at the pin, the pattern must not start in the middle of a name."""
        matches = find_all(self._config.pin.pattern, line) if self._config.pin else []
        found = (each for each in matches if each.start(1) <= start < each.end(1))
        return any(
            anywhere or (self._forms.mention.search(each[0]) and not re.search(r"[\w.-]$", line[: each.start()]))
            for each in found
        )

    def _is_used_as_pin(self, file: SourceFile, before: str) -> bool:
        """A variable of any name is the pin if its file uses it as one, and as nothing else."""
        name = self._forms.variable(before)
        word = re.escape(name or "")
        use = re.compile(rf"(?:\$\{{\{{ *\w+\.|\$[{{(]?|\{{\{{? *(?={word} *\}})){word}\b[ }})]*")
        uses = [(line, match) for line in file.lines for match in use.finditer(line)] if name else []
        return bool(uses) and all(
            self._forms.is_pin(line[: match.start()], line[match.end() :])
            or self._is_a_moved_folder(line[: match.start()], line[match.end() :], "v?")
            for line, match in uses
        )

    def _is_near_the_engine(self, file: SourceFile, number: int) -> bool:
        is_built_from = file.language == "docker" or posixpath.basename(file.path).lower() in ("justfile", "makefile")
        reach = 0 if is_prose(file.path, file.language) or file.language == "python" else _LINES_AROUND
        around = "\n".join(file.lines[max(0, number - 1 - reach) : number + reach])
        return bool(self._forms.mention.search(file.text if is_built_from else around))

    def _pins_in(self, line: str) -> Iterator[str]:
        for match in _ANY_RELEASE.finditer(line):
            if self._forms.is_pin(line[max(0, match.start() - _REACH) : match.start()], line[match.end() :]):
                yield match[0]

    def _other_releases(self, file: SourceFile) -> None:
        """A second image may be behind on purpose, or may have been forgotten. A range may shut the new release out."""
        if is_test(file.path) or _RECORD.search(file.path) or not self._forms.mention.search(file.text):
            return
        for number, line in enumerate(file.lines, 1):
            if line.lstrip().startswith("#") or not self._forms.mention.search(line):
                continue
            if limit := self._forms.upper_limit.search(line):
                self._note(file, number, limit.span(), _IN_A_RANGE)
            for release in self._pins_in(line) if file.language != "python" else ():
                if release not in (self._old, self._new):
                    self._note(file, number, (0, 0), f"it pins another release, {release}")

    def _folders_to_move(self, patches: Sequence[str]) -> dict[str, str]:
        named = {
            folder for path in patches if self._number.search(posixpath.basename(folder := posixpath.dirname(path)))
        }
        moved = {
            each: posixpath.join(posixpath.dirname(each), self._number.sub(self._new, posixpath.basename(each)))
            for each in named
        }
        return {old: new for old, new in moved.items() if new not in self._files.folders and new not in self._files}

    def _is_a_moved_folder(self, before: str, after: str, lacking: str = "") -> bool:
        """`lacking` is a pattern for what a variable may hold of the folder's name before the number."""
        for folder in self.folders:
            start, _, end = "/".join(folder.split("/")[-2:]).rpartition(self._old)
            start = start.removesuffix("v") if lacking else start
            if re.search(rf"(?<![\w.-]){re.escape(start)}{lacking}$", before) and after.startswith(end):
                return True
        return False

    def _in_wide_files(self) -> None:
        """PowerShell saves `pip freeze` as UTF-16, which pip reads and git takes for binary."""
        for path in self._files:
            if (data := self._files[path].data).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                for number, line in enumerate(data.decode("utf-16", "replace").split("\n"), 1):
                    if self._old in self._pins_in(line):
                        reason = "the file is saved as UTF-16"
                        self.places.append(
                            PinPlace(path=path, line=number, text=excerpt(line.strip()), moved=False, reason=reason)
                        )

    def _named_paths(self) -> None:
        for path in sorted({*self._files.folders, *self._files}):
            if path in self.folders:
                self.places.append(PinPlace(path=path, line=None, text=f"becomes {self.folders[path]}", moved=True))
            elif self._number.search(posixpath.basename(path)) and (
                self._forms.mention.search(path) or "patch" in path
            ):
                self.places.append(
                    PinPlace(path=path, line=None, text="", moved=False, reason="it is named after the release")
                )


def _around(line: str, offset: int) -> str:
    """A long line is shown from a word shortly before the place."""
    start = line.rfind(" ", 0, max(0, offset - _SHOWN_BEFORE)) + 1
    start = start if offset - start < _REACH else offset - _SHOWN_BEFORE
    return ("..." if line[:start].strip() else "") + excerpt(line[start:])
