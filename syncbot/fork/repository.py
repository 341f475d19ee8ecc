"""A fork's checkout and what it keeps under `.syncbot/`."""

import os
from functools import cached_property
from pathlib import Path

from syncbot.errors import SyncbotError
from syncbot.fork.config import Config
from syncbot.fork.ledgers import Ledgers
from syncbot.formats import documents
from syncbot.formats.pattern_sources import note_patterns
from syncbot.git.index import not_checked_out
from syncbot.git.runner import Git
from syncbot.git.upstream import SOURCE_VARIABLE, Upstream
from syncbot.ledgers.history import History
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.text.wording import first_few
from syncbot.translate.mirror import Mirror

HOME = ".syncbot"
CONFIG = f"{HOME}/config.yaml"
RULES = f"{HOME}/rules"
RUNTIME_RECORD = f"{HOME}/runtime.json"

_PATHS_NAMED = 3


def work_tree_root(directory: Path) -> Path:
    """The top folder of the checkout that holds a directory."""
    found = Git(directory).attempt("rev-parse", "--show-toplevel")
    if found.status != 0:
        raise SyncbotError(
            f"{directory} is not in a git work tree ({found.errors})",
            "Run syncbot in the fork's checkout, or name that with --repo DIR.",
        )
    return Path(decode(found.output).removesuffix("\n"))


def require_own_files(git: Git) -> None:
    """Rules and ledgers are read from disk, so one that is not checked out would be taken for removed."""
    if absent := not_checked_out(git, HOME):
        raise SyncbotError(
            f"the checkout leaves out {first_few(sorted(absent), _PATHS_NAMED)}",
            f"Check all of {HOME} out, as with `git sparse-checkout add {HOME}`.",
        )


class Fork:
    """The checkout that holds `directory`. Its config, rules and ledgers are read when first used."""

    def __init__(self, directory: Path | str = ".") -> None:
        self.root = work_tree_root(Path(directory).absolute())
        self.git = Git(self.root)
        require_own_files(self.git)
        if not (self.root / CONFIG).is_file():
            raise SyncbotError(
                f"{self.root} has no {CONFIG}", "Adopt the fork first: syncbot init --upstream SRC --at REV"
            )

    @cached_property
    def config(self) -> Config:
        return note_patterns(documents.read(self.root / CONFIG, CONFIG)).convert(Config)

    @cached_property
    def rules(self) -> RuleSet:
        return RuleSet.from_folder(self.root / RULES, RULES)

    @cached_property
    def upstream(self) -> Upstream:
        settings = self.config.upstream
        override = os.environ.get(SOURCE_VARIABLE)
        return Upstream(override or settings.source, Path.cwd() if override else self.root, settings.branch)

    @property
    def ledgers(self) -> Ledgers:
        """The ledgers as they are now, since a merge changes them. Keep the result to read each only once."""
        return Ledgers(self.root)

    @property
    def cutoff(self) -> str:
        """The upstream commit that the fork has taken in, as the ledger gives it."""
        return self.ledgers.read(History).syncs[-1].cutoff

    @property
    def is_on_the_runtime(self) -> bool:
        return (self.root / RUNTIME_RECORD).is_file()

    def rules_of_last_sync(self) -> RuleSet | None:
        """None for a fork that was only adopted, and in a clone that lacks them."""
        tree = self.ledgers.read(History).syncs[-1].rules
        is_at_hand = tree is not None and self.git.resolve(tree, "tree") is not None
        return RuleSet.from_tree(self.git, tree, f"{RULES} at the last sync") if tree and is_at_hand else None

    def mirror(self, revision: str | None = None) -> Mirror:
        """Upstream at a revision, by default the cutoff, under today's rules."""
        commit = self.upstream.resolve(revision) if revision else self.upstream.resolve(self.cutoff, "cutoff")
        return Mirror(self.upstream.git, commit, self.rules)
