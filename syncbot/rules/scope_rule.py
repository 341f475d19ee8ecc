"""The base of the kinds that change no text, and say something about the files in their scope."""

from syncbot.rules.rule import Example, Rule, Translating


class ScopeRule(Rule, kw_only=True):
    """It must give a scope of its own, and its examples are paths."""

    stage = None

    def is_plain_renaming(self) -> bool:
        return True

    def acts_on_path(self, upstream_path: str, path: str) -> bool:
        return self.covers(upstream_path, path)

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        placement = translator.place(example.before)
        return placement.outcome, placement.rule == self.id
