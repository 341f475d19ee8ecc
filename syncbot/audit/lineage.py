"""How the mirror came from upstream: the rules, what they did to each file, and upstream's history."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from syncbot.formats.finding import Origin
from syncbot.git.line_history import LineHistory
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.kinds.own import OwnRule, find_section
from syncbot.rules.kinds.release import ReleaseRule, release_rules
from syncbot.rules.kinds.watch import WatchRule
from syncbot.rules.rule import Rule, Treatment
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode, encode
from syncbot.text.source import SourceFile, SourceTree
from syncbot.text.spans import Span
from syncbot.translate.mirror import MirrorFile
from syncbot.translate.translator import Translator

_SHORTEST_TELLING_LINE = 12


@dataclass
class Lineage:
    """All paths are the fork's. By default there are no rules and no history."""

    translator: Translator = field(default_factory=lambda: Translator(RuleSet({})))
    files: Mapping[str, MirrorFile] = field(default_factory=dict)
    translations: Mapping[str, Translation] = field(default_factory=dict)
    read_originals: Callable[[], SourceTree] = field(default=lambda: SourceTree({}))
    history: LineHistory = field(default_factory=LineHistory)
    read_published: Callable[[], SourceTree] | None = None
    """Given where the originals are no commit's files, since pull requests were picked or left out."""

    @cached_property
    def originals(self) -> SourceTree:
        """Upstream's files before translation, under upstream's paths."""
        return self.read_originals()

    @cached_property
    def published(self) -> SourceTree:
        """The files of upstream's commit itself. A fault that comes of a pull request's absence is not among theirs."""
        return self.read_published() if self.read_published else self.originals

    @property
    def rules(self) -> RuleSet:
        return self.translator.rules

    def upstream_path(self, path: str) -> str:
        return self.files[path].upstream_path if path in self.files else path

    def fork_path(self, upstream_path: str) -> str:
        return self.translator.paths.translate(upstream_path)

    def _treatment(self, path: str) -> Treatment:
        return (self.files.get(path) or self.translator.paths.place(path)).treatment

    def is_carried(self, path: str) -> bool:
        """Whether the fork is meant to follow upstream's text at this path."""
        return self._treatment(path) in ("carried", "theirs")

    def is_excluded(self, path: str) -> bool:
        return not self.is_carried(path) and self._treatment(path) != "owned"

    def is_rewritten(self, path: str) -> bool:
        return any(rule.covers(self.upstream_path(path), path) for rule in self.rules.of(WatchRule))

    def reason(self, path: str) -> str | None:
        """Why a path of the mirror is not merged as usual."""
        rule = self.rules.get(self.files[path].rule or "") if path in self.files else None
        return f"{rule.reason} (rule {rule.id})" if rule else None

    def section_rules(self, *spellings: str) -> list[OwnRule]:
        """The `own` rules that leave parts of a file to the fork."""
        return [rule for rule in self.rules.of(OwnRule) if rule.sections and rule.covers(*spellings)]

    def owned_sections(self, file: SourceFile) -> Iterator[tuple[Rule, range]]:
        """The lines of either side's file that a rule leaves to the fork. A changelog's entries are among them."""
        spans: list[tuple[Rule, Span | None]] = [
            (rule, find_section(file.text, section))
            for rule in self.section_rules(self.upstream_path(file.path), file.path)
            for section in rule.sections
        ]
        spans += [(rule, rule.find_changelog(file.path, file.text).span) for rule in self.release_rules(file.path)]
        for rule, span in spans:
            if span:
                yield rule, range(file.line_at(span[0]), file.line_at(max(span[0], span[1] - 1)) + 1)

    def release_rules(self, path: str) -> list[ReleaseRule]:
        return release_rules(self.rules.of(ReleaseRule), self.upstream_path(path), path)

    def without_stamps(self, file: SourceFile) -> SourceFile:
        """The file with a mark for the value of each release stamp, so that all its releases read the same."""
        text = file.text
        for rule in self.release_rules(file.path):
            text = rule.find_stamps(file.path, text).masked
        return file if text == file.text else SourceFile(file.path, encode(text))

    def owned_lines(self, file: SourceFile) -> set[int]:
        return {number for _, lines in self.owned_sections(file) for number in lines}

    def is_ported(self, path: str) -> bool:
        """Whether a rule did more to a file than change names, if only by dropping a line."""
        firings = self.translations.get(path, Translation(b"")).firings
        return not all((rule := self.rules.get(each.rule)) and rule.changes_only_wording for each in firings)

    def ported_lines(self, path: str) -> set[int]:
        """The mirror's lines for which a change of names was not enough."""
        translation = self.translations.get(path, Translation(b""))
        return {
            translation.line_of(line)
            for firing in translation.firings
            if firing.action == "review" or not ((rule := self.rules.get(firing.rule)) and rule.changes_only_wording)
            for line in range(firing.line, firing.last_line + 1)
            if firing.action != "dropped" or line == translation.upstream_line(translation.line_of(line))
        }

    @cached_property
    def names(self) -> Names:
        """Every name rule, whatever its scope."""
        return Names(self.rules.of(NameRule))

    @cached_property
    def _names_only(self) -> Translator:
        return Translator(self.rules.names_only())

    def renamed(self, path: str, text: str) -> str:
        """What plain word substitution makes of text in a file."""
        return decode(self._names_only.translate(self.upstream_path(path), encode(text)).data)

    def origin(self, path: str, lines: list[int]) -> Origin | None:
        """The commit that added the most telling of these lines of the mirror."""
        original = self.originals.get(self.upstream_path(path))
        if original is None or path not in self.translations:
            return None
        numbers = (self.translations[path].upstream_line(line) for line in lines)
        texts = [original.lines[number - 1].strip() for number in numbers if number <= len(original.lines)]
        added = self.history.lines(original.path).added
        # The first line names a part, and the others may have been edited since; a short one could be anywhere.
        ranked = sorted(texts, key=lambda text: len(text) < _SHORTEST_TELLING_LINE)
        return next((added[text] for text in ranked if text in added), None)
