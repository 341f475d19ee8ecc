"""`kind: release`"""

from collections.abc import Iterable

from syncbot.errors import InvalidValueError
from syncbot.rules.fields import TextOrList, listed
from syncbot.rules.kinds.release.changelog import Changelog
from syncbot.rules.kinds.release.forms import check_form
from syncbot.rules.kinds.release.stamps import Stamps
from syncbot.rules.rule import Example, Translating
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written
from syncbot.system.encoding import decode, encode


class ReleaseRule(ScopeRule, tag="release", kw_only=True):
    """What each side writes for its own releases. The fork keeps its own, and upstream's is kept out and listed."""

    stamps: TextOrList | None = None
    """How each line with a version or a date starts, in the translated text: `__version__ = "<version>"`.
    `<version>` and `<date>` mark the values, and `...` stands for any text."""
    changelog: TextOrList | None = None
    """How the heading of a changelog's entry starts, in the same form: `## <version>`."""

    is_bookkeeping = True

    def __post_init__(self) -> None:
        if not self.stamps and not self.changelog:
            raise InvalidValueError("a release rule describes no line", "Give `stamps` or `changelog`.")
        for form in listed(self.stamps):
            check_form(form, "stamps", needs_words=True)
        for form in listed(self.changelog):
            check_form(form, "changelog", needs_words=False)

    def writes(self) -> Iterable[Written]:
        return ()

    def find_stamps(self, path: str, text: str) -> Stamps:
        return Stamps(path, text, listed(self.stamps))

    def find_changelog(self, path: str, text: str) -> Changelog:
        return Changelog(path, text, listed(self.changelog))

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        """An example is a text. Its result lacks the changelog's entries, and has a mark for each stamp's value."""
        path = translator.place(example.file).path
        text = whole = decode(translator.translate(example.file, encode(example.before)).data)
        if self.covers(example.file, path):
            if span := self.find_changelog(path, text).span:
                text = text[: span[0]] + text[span[1] :]
            text = self.find_stamps(path, text).masked
        return text, text != whole


def release_rules(rules: Iterable[ReleaseRule], *paths: str) -> list[ReleaseRule]:
    """Those for a file, under upstream's path or the fork's."""
    return [rule for rule in rules if rule.covers(*paths)]


KIND = ReleaseRule
