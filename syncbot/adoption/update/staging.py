"""Previews or stages an update: all of it, or nothing."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.plan import plan_update
from syncbot.adoption.update.report import RulesUpdate
from syncbot.errors import SyncbotError
from syncbot.fork.repository import CONFIG, HOME, Fork
from syncbot.formats.editing import write_atomically
from syncbot.git.locks import check_index_is_free, exclusive, private_index
from syncbot.merge import checkout, session
from syncbot.text.wording import first_few

_PATHS_NAMED = 5


def update_rules(fork: Fork, takes: Sequence[str] = (), *, dry_run: bool = False) -> RulesUpdate:
    """`takes` answers conflicts. While one is open, nothing changes."""
    sides = TakenSides(takes)
    with exclusive(fork.git):
        session.require_previewable(fork)
        checkout.require_no_operation(fork.git)
        dirty = set(checkout.uncommitted(fork.git))
        report, contents = plan_update(fork, sides)
        if contents:
            report.state = "conflicts" if report.open_conflicts else "dry-run" if dry_run else "staged"
        if report.state == "staged":
            # Planning takes long enough for someone to edit a file.
            _require_room(fork, contents, dirty | set(checkout.uncommitted(fork.git)))
            _stage(fork, contents)
    return report


def _require_room(fork: Fork, contents: Mapping[str, bytes | None], dirty: set[str]) -> None:
    """git must be able to undo the update, and nothing else with it."""
    check_index_is_free(fork.git)
    if fork.git.attempt("cat-file", "-e", f"HEAD:{CONFIG}").status != 0:
        raise SyncbotError(f"{HOME} is not committed", f"Run: git add {HOME} && git commit -m 'Adopt syncbot'")
    if own := sorted(path for path in dirty if path in contents or path.startswith(f"{HOME}/rules/")):
        raise SyncbotError(
            f"there are uncommitted changes in {first_few(own, _PATHS_NAMED)}",
            "Commit them or stash them. `rules update --dry-run` works without that.",
        )
    for path in contents:
        if (fork.root / path).resolve() != fork.root.resolve() / path:
            raise SyncbotError(
                f"{path} is reached through a symbolic link", "Put a copy in the link's place, and commit."
            )


def _stage(fork: Fork, contents: Mapping[str, bytes | None]) -> None:
    """The records come last, so that they never tell of an update that was cut short."""
    places = {fork.root / path: data for path, data in contents.items()}
    before = {place: place.read_bytes() if place.is_file() else None for place in places}
    try:
        with private_index(fork.git) as git:
            _write(places)
            checkout.stage(git, contents)
    except BaseException:
        for place, data in before.items():
            with suppress(OSError):
                _write({place: data})
        raise


def _write(contents: Mapping[Path, bytes | None]) -> None:
    for place, data in contents.items():
        if data is not None:
            write_atomically(place, data)
            continue
        place.unlink(missing_ok=True)
        with suppress(OSError):
            place.parent.rmdir()
