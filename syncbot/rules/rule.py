"""The structs of a rule file. Their docstrings are the reference that users and editors see."""

import re
from typing import Annotated, Literal

from msgspec import Meta, field

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record

NonEmptyText = Annotated[str, Meta(min_length=1)]
TextOrList = str | list[str]
FlagPlace = Literal["prefixed", "key", "server"]
Treatment = Literal["carried", "excluded", "owned", "patch", "theirs", "dropped", "unsafe"]

PLACEHOLDER = re.compile(r"<([\w-]+)>")


def listed(value: TextOrList | None) -> list[str]:
    """A field that holds one text or a list of them, as a list."""
    return [value] if isinstance(value, str) else list(value or ())


def check_pattern(pattern: str | None, key: str) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise InvalidValueError(
            f"`{key}` is not a regular expression: {error}", "Escape special characters with \\."
        ) from None


def _check_path(path: str, key: str) -> None:
    if any(part in ("", ".", "..") for part in path.rstrip("/").split("/")):
        raise InvalidValueError(
            f"`{key}` is not a path from the top folder: {path}", "Leave out any leading `/`, `.` and `..`."
        )


class Example(Record, kw_only=True):
    """A test of a rule. For a rule about paths, `before` is an upstream path and `after` its path or treatment."""

    before: str
    after: str | None = None
    """What all the rules together make of it; by default it stays as it is."""
    file: str = "example.txt"
    """The upstream path that the text is translated as."""


class Rule(Record, tag_field="kind", kw_only=True):
    """What every rule has."""

    id: NonEmptyText
    """Its name in reports; unique in the fork."""
    reason: NonEmptyText
    """Why it exists. A reviewer sees this when it drops something or asks for review."""
    scope: TextOrList | None = None
    """The paths that it applies to, as in .gitignore; by default the file's `scope`."""
    gap: str | None = None
    """The id of the gap that it points to."""
    examples: list[Example] = []
    """Run by `rules check`, which wants at least one."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class PathRule(Rule, tag="path", kw_only=True):
    """Moves a file or folder, and rewrites mentions of it. Name rules then apply to the result."""

    source: NonEmptyText = field(name="from")
    to: NonEmptyText

    def __post_init__(self) -> None:
        _check_path(self.source, "from")
        _check_path(self.to, "to")


class ExcludeRule(Rule, tag="exclude", kw_only=True):
    """Paths that the fork does not carry. Upstream's changes to them are held back and listed."""


class PatchRule(Rule, tag="patch", kw_only=True):
    """Upstream's engine patches. They are never merged as text; their changes are listed for a decision."""


class WatchRule(Rule, tag="watch", kw_only=True):
    """Paths that are merged as usual, and listed for review whenever upstream changes them."""


class Section(Record, kw_only=True):
    """Whole lines of a file: a Markdown section, or the lines between two patterns."""

    heading: str | None = None
    """The text of a Markdown heading; the section runs to the next heading of that level or above."""
    start: str | None = None
    """A regular expression for its first line; by default the top of the file."""
    end: str | None = None
    """A regular expression for the first line after it; by default the end of the file."""

    def __post_init__(self) -> None:
        if bool(self.heading) == bool(self.start or self.end):
            raise InvalidValueError("a section is not marked out", "Give either `heading`, or `start` and `end`.")
        check_pattern(self.start, "start")
        check_pattern(self.end, "end")


class OwnRule(Rule, tag="own", kw_only=True):
    """Files, or sections of them, whose text is the fork's. Upstream's changes there are held back and listed."""

    sections: list[Section] = []
    """The parts that the fork owns, found in the translated text; by default the whole file."""


class PrecedenceRule(Rule, tag="precedence", kw_only=True):
    """Says which side wins for some paths. Of this kind, `exclude`, `own` and `patch`, the last match counts."""

    take: Literal["ours", "theirs", "drop", "merge"]
    """Keep the fork's file, take upstream's whole, remove the file, or merge as usual."""


class NameRule(Rule, tag="name", kw_only=True):
    """Renames a word in text and in paths. A lower-case name also covers its Title, UPPER and camelCase forms."""

    source: NonEmptyText = field(name="from")
    to: NonEmptyText
    forms: dict[str, str] = {}
    """Other spellings, and what each becomes in an identifier."""
    prose: dict[str, str] = {}
    """What a spelling becomes where it stands alone outside Python code."""
    article: Literal["a", "an"] | None = None
    """The English article that the new name takes."""
    match: Literal["part", "word", "anywhere"] = "part"
    """`part`: as a word or a part of a snake, kebab or camel name; inside a longer word it asks for review."""


class ProtectRule(Rule, tag="protect", kw_only=True):
    """Text that no other rule may change, such as credit and links to upstream's history."""

    pattern: NonEmptyText
    """A regular expression; `^` and `$` match at each line."""
    review: bool = False
    """Ask for review where upstream adds such text."""

    def __post_init__(self) -> None:
        check_pattern(self.pattern, "pattern")


class TextRule(Rule, tag="text", kw_only=True):
    """Replaces a regular expression, before names are swapped."""

    pattern: NonEmptyText
    to: str
    r"""The replacement; `\1` stands for a group."""
    review: bool = False

    def __post_init__(self) -> None:
        check_pattern(self.pattern, "pattern")
        try:
            re.compile(self.pattern).sub(self.to, "")
        except (re.error, IndexError) as error:
            raise InvalidValueError(f"`to` is not a valid replacement: {error}", "Write a backslash as two.") from None


class EnvRule(Rule, tag="env", kw_only=True):
    """Renames an environment variable. Without `to`, it keeps upstream's name and asks for review."""

    source: TextOrList = field(name="from")
    """Names, in which `*` stands for any rest."""
    to: str | None = None
    review: bool = False


class ShellRule(Rule, tag="shell", kw_only=True):
    """Replaces the words of a command: in scripts, inside quotes, in Python strings and in argument lists."""

    source: list[str] = field(name="from")
    to: list[str]
    """The new words, unquoted; they are quoted to suit the place."""
    review: bool = False

    def __post_init__(self) -> None:
        if not self.source or not self.to:
            raise InvalidValueError("a command has no words", "List them under `from` and `to`.")


class FlagFamilyRule(Rule, tag="flag-family", kw_only=True):
    """Says how the engine's flags are spelt and where they sit. One with no rule is kept and sent to review."""

    source: NonEmptyText = field(name="from")
    """Upstream's prefix, such as `--old-`."""
    to: NonEmptyText
    keys: list[str] = []
    """YAML and dict keys under which the flags appear in snake case."""
    commands: list[str] = []
    """Words that start a standalone server, after which the flags appear without the prefix."""

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"--[\w-]+-", prefix) for prefix in (self.source, self.to)):
            raise InvalidValueError("`from` and `to` are not flag prefixes", "Write them like `--name-`.")


class FlagCase(Record, kw_only=True):
    """One outcome of a rule that reads its flags together."""

    when: dict[str, str] = {}
    """For each flag, a regular expression for its whole value. An absent flag is empty, and a switch is `true`."""
    emit: list[str] = []
    """The flags to write, each as `name` or `name value`. `<flag>` stands for that flag's value."""
    review: bool = False

    def __post_init__(self) -> None:
        for flag, pattern in self.when.items():
            check_pattern(pattern, flag)


class FlagRule(Rule, tag="flag", kw_only=True):
    """Translates flags. A name is given without the family's prefix, or whole if it starts with `--`."""

    source: TextOrList = field(name="from")
    to: str | None = None
    """The new name; by default the same."""
    takes: Literal["none", "one", "many"] = "one"
    """How many values follow the flag."""
    values: dict[str, str] = {}
    """Maps the value."""
    other_values: Literal["review", "keep"] = "review"
    """For a value that is not mapped: leave the flag as upstream wrote it and ask, or pass the value on."""
    switch: bool = False
    """Leave the value out."""
    drop: bool = False
    """Remove the flag and its value."""
    cases: list[FlagCase] = []
    """Fold the flags of one command into others. The first case that fits counts; if none does, ask for review."""
    review: bool = False
    """Ask for review. With no other action, the flag stays as upstream wrote it."""
    places: list[FlagPlace] = []
    """Limit the rule to prefixed flags, to keys, or to a standalone server's flags."""
    alias: bool = False
    """Upstream's code defines an attribute of this name itself, so attributes and definitions keep it."""
    attributes: dict[str, str] = {}
    """For a flag that is dropped or folded, the flag whose attribute stands in for its own."""

    def __post_init__(self) -> None:
        if not self.names:
            raise InvalidValueError("`from` is empty", "Name at least one flag.")
        actions = [self.to or self.values or self.switch, self.drop, self.cases]
        if sum(map(bool, actions)) > 1 or (self.values and self.switch):
            raise InvalidValueError(
                "the rule has two actions", "Keep one of `to` (with `values` or `switch`), `drop`, `cases`."
            )
        for case in self.cases:
            for flag in (*case.when, *PLACEHOLDER.findall(" ".join(case.emit))):
                if flag not in self.names:
                    raise InvalidValueError(f"a case uses `{flag}`, which the rule does not read", "Add it to `from`.")

    @property
    def names(self) -> list[str]:
        return listed(self.source)

    @property
    def only_asks(self) -> bool:
        return self.review and not (self.to or self.values or self.switch or self.drop or self.cases)

    @property
    def is_strict(self) -> bool:
        """Whether its translation is only right if the value is one that it maps."""
        return bool(self.values) and self.other_values == "review"

    @property
    def restructures(self) -> bool:
        """Whether it removes or adds words, and so needs to know the command around the flag."""
        return bool(self.drop or self.switch or self.cases)


class ModuleRule(Rule, tag="module", kw_only=True):
    """Moves a Python module or a name in it: in imports, in code, and as a dotted path in any text.

    The longest match counts. Without `to`, the path stays as upstream wrote it and asks for review.
    """

    source: NonEmptyText = field(name="from")
    to: str | None = None
    review: bool = False

    def __post_init__(self) -> None:
        if not all(part.isidentifier() for part in f"{self.source}.{self.to or 'none'}".split(".")):
            raise InvalidValueError(
                "`from` or `to` is not a dotted Python path", "Write it like `package.module.Name`."
            )


class CallRule(Rule, tag="call", kw_only=True):
    """Rewrites Python calls: the callee and its keywords."""

    callee: NonEmptyText
    """A dotted name as imported, whatever its alias; `*` stands for any text, as in `*.method.remote`."""
    to: str | None = None
    """The new callee; a leading `*` keeps what the `*` of `callee` matched."""
    imports: str | None = None
    """An import statement that the new callee needs; added once."""
    keywords: dict[str, str] = {}
    """Keywords to rename."""
    drop_keywords: list[str] = []
    review: bool = False

    def __post_init__(self) -> None:
        if not self.trigger:
            raise InvalidValueError(
                "`callee` has no plain name in it", "Write it like `package.function` or `*.method`."
            )

    @property
    def trigger(self) -> str:
        """A name that every matching call spells out or imports."""
        names = [part for part in self.callee.split(".") if part.isidentifier()]
        return "" if not names else names[0] if self.callee.startswith("*") else names[-1]


class PayloadKey(Record, kw_only=True):
    """Where a key of a request's body goes, and what its values become."""

    to: str
    values: dict[str, str] = {}
    """Maps Python literals, as in `"True": "1"`."""


class RouteRule(Rule, tag="route", kw_only=True):
    """Rewrites an HTTP call: route, method and payload keys. Without `to`, it asks for review."""

    source: TextOrList = field(name="from")
    to: str | None = None
    near: str | None = None
    """For a common route: a regular expression that the line must match. Others stay as they are."""
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    """The method that the new route takes."""
    payload: dict[str, str | PayloadKey] = {}
    """Keys of the JSON body to rename; `a.b` is the key `b` inside `a`."""
    via: list[str] = []
    """Functions that take the route, without its slash, as their first argument."""
    keep: bool = False
    """The route stays and needs no review, because the fork answers it, as the runtime does."""
    review: bool = False

    def __post_init__(self) -> None:
        check_pattern(self.near, "near")
        if not all(route.startswith("/") for route in (*listed(self.source), *listed(self.to))):
            raise InvalidValueError("a route does not start with `/`", "Write it like `/health`.")


AnyRule = (
    PathRule
    | ExcludeRule
    | OwnRule
    | PatchRule
    | WatchRule
    | PrecedenceRule
    | NameRule
    | ProtectRule
    | TextRule
    | EnvRule
    | ShellRule
    | FlagFamilyRule
    | FlagRule
    | ModuleRule
    | CallRule
    | RouteRule
)
TREATMENT_KINDS = (ExcludeRule, OwnRule, PatchRule, PrecedenceRule)
SCOPE_ONLY_KINDS = (*TREATMENT_KINDS, WatchRule)


class RuleFile(Record, kw_only=True):
    """A file of rules."""

    version: int
    scope: TextOrList = "**"
    """The scope of each rule that gives none."""
    disable: list[str] = []
    """Ids of rules in other files to switch off."""
    rules: list[AnyRule] = []
