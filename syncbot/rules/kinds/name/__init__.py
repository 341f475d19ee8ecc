"""`kind: name`: swaps words, minding their case, their neighbours and whether they are prose."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import Literal, get_args

from msgspec import field, structs

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.record import Firing
from syncbot.rules.advice import Hints
from syncbot.rules.fields import NonEmptyText
from syncbot.rules.kinds.name.collisions import UsedName, UsedNames, colliding
from syncbot.rules.kinds.name.kept import ADDRESS, CITATION, Keeper, Kept, KeptText
from syncbot.rules.kinds.name.legal import ascii_lower
from syncbot.rules.kinds.name.module_paths import path_pattern
from syncbot.rules.kinds.name.passages import named_together
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import Written, WrittenText
from syncbot.text.language import Language
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

_LETTERS, _LOWER, _UPPER = frozenset(ascii_letters), frozenset(ascii_lowercase), frozenset(ascii_uppercase)
_IDENTIFIER = frozenset(ascii_letters + digits + "_")
_ESCAPE_BEFORE = re.compile(r"(\\[abfnrtv]|%[sdr]|%[0-9A-F]{2}|\[[\d;]+m)\Z")
_ARTICLE_BEFORE = re.compile(r"\b([Aa]n?)\s[`*\[]{0,3}\Z")
_CLASH = "two names of this file would both become `{}`"
_BOTH = "the text also speaks of `{}`, and would no longer tell the two apart"


class NameRule(Rule, tag="name", kw_only=True):
    """Renames a word in text and in paths. A lower-case name also covers its Title, UPPER and camelCase forms."""

    source: NonEmptyText = field(name="from")
    """Upstream's name."""
    to: NonEmptyText
    """The fork's name."""
    forms: dict[str, str] = {}
    """Other spellings, and what each becomes in an identifier."""
    prose: dict[str, str] = {}
    """What a spelling becomes where it stands alone outside Python code."""
    article: Literal["a", "an"] | None = None
    """The English article that the new name takes."""
    match: Literal["part", "word", "anywhere", "path"] = "part"
    """`part`: as a word or a part of a snake, kebab or camel name; inside a longer word it asks for review.
    `word`: only as a whole identifier. `anywhere`: inside longer words too.
    `path`: as a whole module path or the start of one, such as `example.org/acme/tool`, `com.acme` or `@acme`."""
    also_in: list[KeptText] = []
    """Where else to rename. `legal`: licences, notices, authors and e-mail addresses. `addresses`: URLs. `packages`:
    those of other projects. `data`: hashes, lock files and encoded data. `clashes`: names that would become one."""

    stage = Stage.NAMES
    changes_only_wording = True

    def writes(self) -> Iterable[Written]:
        """The longer names that a swap leaves depend on upstream's text; the audit checks those."""
        return map(WrittenText, (self.to, *self.forms.values(), *self.prose.values()))

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return Names.among(rules).apply

    def unguarded(self) -> "NameRule":
        return structs.replace(self, also_in=list(get_args(KeptText)))

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        return is_python and self.match == "word"

    def is_plain_renaming(self) -> bool:
        return self.match != "word"

    def acts_on_path(self, upstream_path: str, path: str) -> bool:
        return any(spelling in upstream_path for spelling in spellings(self))

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        if self.is_plain_renaming():
            hints.upstream_names.append(self.source)


def spellings(rule: NameRule) -> dict[str, str]:
    """Each spelling that a rule covers, and what it becomes in an identifier."""
    forms = {rule.source: rule.to}
    if rule.source.islower() and rule.match != "path":
        old, new = re.split(r"[-_]", rule.source), re.split(r"[-_]", rule.to)
        derived = [
            ("_".join(old).upper(), "_".join(new).upper()),
            ("".join(word.capitalize() for word in old), "".join(word[:1].upper() + word[1:] for word in new)),
        ]
        if len(old) > 1:
            derived += [(joint.join(old), joint.join(new)) for joint in "_-"]
            derived.append((_camel(old), _camel(new)))
        forms = dict(derived) | forms
    return forms | rule.forms


def _camel(words: list[str]) -> str:
    return words[0] + "".join(word.capitalize() for word in words[1:])


class Names:
    """The name rules that apply to one file. Of two rules for one spelling, the later counts.

    `written` is what other rules write. A package that it names exists, so that swapping a name into it invents none.
    """

    def __init__(self, rules: Sequence[NameRule], written: Iterable[str] = ()) -> None:
        self._forms = {old: (rule, new) for rule in rules for old, new in spellings(rule).items()}
        # A new name that holds the old one is matched and passed over, so that a second translation changes nothing.
        self._done = {new for old, (_, new) in self._forms.items() if old in new and new not in self._forms}
        paths = {old: new for old, (rule, new) in self._forms.items() if rule.match == "path"}
        self.pattern = _any_of([*self._forms, *self._done], {*paths, *paths.values()} - (self._forms.keys() - paths))
        words = {old: form for old, form in self._forms.items() if old not in paths}
        self._guarded = {old: new for old, (rule, new) in words.items() if "clashes" not in rule.also_in}
        self._packages = {_as_package(text.partition(".")[0]) for text in (*written, *words, *self._done)}
        self._is_known = cache(self._is_known_package)

    @classmethod
    def among(cls, rules: Sequence[Rule]) -> "Names":
        """From rules of all kinds."""
        written = (each.text for rule in rules for each in rule.writes() if isinstance(each, WrittenText))
        return cls(NameRule.among(rules), written)

    def in_identifier(self, name: str) -> str:
        """What the rules make of a name in Python code."""
        draft = Draft.of_name(name)
        self.apply(draft)
        return draft.text

    def apply(self, draft: Draft, clashes: Mapping[UsedName, str] | None = None) -> None:
        """By default, the names that clash are those of the draft's original text."""
        if not self.pattern.search(draft.text):
            return
        text, changes = draft.text, Changes()
        code_map = cache(lambda: CodeMap(text))
        keeper = Keeper(draft, code_map, self._is_foreign_package, self._is_known)
        uses = UsedNames(text, draft.language, code_map)
        if clashes is None:
            clashes = {} if draft.is_name else self.clashes(draft.original, draft.language)
        told = self._told_apart(text, draft.language, code_map) if any(use.is_told for use in clashes) else {}
        told_at = {at: (span, use) for span, (use, _) in told.items() if use in clashes for at in range(*span)}
        for match in self.pattern.finditer(text):
            start, end = match.span()
            if match[0] in self._done or not draft.is_free(start, end):
                continue
            rule, new = self._forms[match[0]]
            alone = text[start - 1 : start] not in _IDENTIFIER and text[end : end + 1] not in _IDENTIFIER
            if rule.match == "word" and not alone:
                continue
            if not draft.is_name and new != match[0] and (kept := _kept(keeper, rule, match)):
                changes.hold(kept.span, rule.id, kept.needs_review, kept.why)
                continue
            if clashes and (use := uses.at(start, end))[0] in clashes:
                changes.hold(use[1], rule.id, detail=_CLASH.format(clashes[use[0]]))
                continue
            if start in told_at:
                changes.hold(told_at[start][0], rule.id, detail=_BOTH.format(clashes[told_at[start][1]]))
                continue
            if rule.match == "part" and not alone and not _is_word_part(text, start, end):
                changes.ask(_word_around(text, start, end), rule.id, f"`{match[0]}` is part of a longer word")
                continue
            if alone and match[0] in rule.prose and not _is_code(draft, rule, start, end, code_map):
                new = rule.prose[match[0]]
            changes.replace((start, end), new, rule.id)
            article = _ARTICLE_BEFORE.search(text, max(0, start - 7), start) if rule.article and alone else None
            if article and rule.article and not _is_code(draft, rule, start, end, code_map):
                changes.replace(article.span(1), article[1][0] + rule.article[1:], rule.id)
        if clashes:
            self._ask_where_taken(draft, clashes, changes)
        changes.marks = list(dict.fromkeys(changes.marks))
        draft.apply(changes)

    def _is_known_package(self, package: str) -> bool:
        renamed = self.in_identifier(package) if self.pattern.search(package) else package
        return not self._packages.isdisjoint(map(_as_package, (package, renamed)))

    def _is_foreign_package(self, package: str) -> bool:
        return self.pattern.search(package) is not None and not self._is_known(package)

    def clashes(self, text: str, language: Language) -> dict[UsedName, str]:
        """The names of a text that must stay, each with the name that it would share with another."""
        present = [new for old, new in self._guarded.items() if old in text]
        folded, code_map = text.lower(), cache(lambda: CodeMap(text))
        if len(set(present)) == len(present) and not any(new.lower() in folded for new in self._guarded.values()):
            return {}
        uses = UsedNames(text, language, code_map)
        matches = _any_of([*self._guarded, *self._guarded.values()]).finditer(text)
        found = (uses.at(*match.span()) for match in matches)
        spelt = {use: text[slice(*span)] for use, span, is_sure in found if is_sure}
        told = dict(self._told_apart(text, language, code_map).values())
        return colliding({use: self.in_identifier(spelling) for use, spelling in spelt.items()}) | told

    def _told_apart(
        self, text: str, language: Language, code_map: Callable[[], CodeMap]
    ) -> dict[Span, tuple[UsedName, str]]:
        """The places where a name must stay because its passage has another, and what both would become."""
        found: dict[Span, tuple[UsedName, str]] = {}
        renamed = cache(self.in_identifier)
        words = _any_of(set(map(ascii_lower, [*self._guarded, *self._guarded.values()])))
        for spans in named_together(text, language, code_map, words):
            uses = {span: UsedName(text[slice(*span)].lower().replace("-", "_"), is_told=True) for span in spans}
            if len(set(uses.values())) > 1:
                staying = colliding({use: renamed(text[slice(*span)]).lower() for span, use in uses.items()})
                found |= {span: (use, staying[use]) for span, use in uses.items() if use in staying}
        return found

    def _ask_where_taken(self, draft: Draft, clashes: Mapping[UsedName, str], changes: Changes) -> None:
        """A merge lists only the lines that it brings, and the line that takes a name may be the only new one."""
        held = {mark.detail: mark.rule for mark in changes.marks}
        waiting = {new: use.name for use, new in clashes.items() if not use.is_told}
        for word in re.finditer(r"\w+(?:-\w+)*", draft.text):
            for name in (word[0], *word[0].split("-")):
                if name in waiting and (rule := held.get(_CLASH.format(name))):
                    detail = f"it is taken, so `{waiting[name]}` keeps its name in this file, though not in others"
                    changes.ask(word.span(), rule, detail)


def _any_of(words: Iterable[str], paths: Container[str] = ()) -> re.Pattern[str]:
    """Those of the words that are module paths match only from one end of a step to another."""
    longest_first = sorted(words, key=len, reverse=True)
    return re.compile("|".join(path_pattern(w) if w in paths else re.escape(w) for w in longest_first) or r"(?!)")


def _kept(keeper: Keeper, rule: NameRule, match: re.Match[str]) -> Kept | None:
    """A module path names the very package, and with a host also the very address, that the fork has replaced."""
    if rule.match != "path":
        return keeper.kept(match.span(), rule.also_in)
    kept = keeper.kept(match.span(), [*rule.also_in, "packages"])
    is_imported = match.string.endswith('"', 0, match.start())  # so that `tool/issues/list` is a package
    is_its_address = kept and (kept.why == ADDRESS or (kept.why == CITATION and is_imported))
    return None if is_its_address and match[0] == rule.source else kept


def _as_package(name: str) -> str:
    return name.lower().replace("-", "_").strip("_")


def _is_code(draft: Draft, rule: NameRule, start: int, end: int, code_map: Callable[[], CodeMap]) -> bool:
    """A whole identifier that is all of a string, as in `getattr` or an annotation, counts as code too."""
    if draft.language != "python":
        return False
    is_quoted = draft.text[start - 1 : start] + draft.text[end : end + 1] in ('""', "''")
    return (rule.match == "word" and is_quoted) or code_map().is_code(start)


def _is_word_part(text: str, start: int, end: int) -> bool:
    """Whether the name is bounded by punctuation, digits or a change of case."""
    name, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    opens = (
        before not in _LETTERS
        or (name[0].isupper() and (before in _LOWER or not name.isupper()))
        or _ESCAPE_BEFORE.search(text, max(0, start - 12), start) is not None
    )
    if name.isupper() and after in _UPPER:
        return opens and text[end + 1 : end + 2] in _LOWER
    return opens and after not in _LOWER


def _word_around(text: str, start: int, end: int) -> tuple[int, int]:
    for _ in range(40):
        start -= text[start - 1 : start] in _LETTERS
        end += text[end : end + 1] in _LETTERS
    return start, end


KIND = NameRule
