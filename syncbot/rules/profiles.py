"""The files under `rules/profiles/`: the packs, ledgers and config that a fork starts with."""

from collections.abc import Sequence
from typing import Any

from syncbot.formats import documents
from syncbot.formats.documents import Record
from syncbot.rules.packs import Edition, current_edition, earlier_editions

RUNTIME_PROFILES = "runtime/"


class Profile(Record, kw_only=True):
    """What `init --profile` starts a fork with."""

    version: int
    name: str | None = None
    """Its path under `rules/profiles/`, without the ending. The file leaves this out."""
    packs: list[str] = []
    """Folders under `rules/`, or single files of them."""
    ledgers: str | None = None
    config: dict[str, Any] = {}


class RuntimeProfile(Profile, kw_only=True):
    """What `init --runtime` and `runtime adopt` give a fork."""

    extends: str | None = None
    """Another of these profiles. Its packs come first, and its config fills in what this one leaves out."""
    default_for: str | None = None
    """Without `--profile`, it is chosen for an upstream that has such a path, written as in .gitignore."""
    protocol_words: dict[str, list[str]] = {}
    """Fields of upstream's engine. To `runtime adopt`, an edit that took one away is part of the port.

    One that other code has too lists its counterparts, and counts only where the fork has one of those instead.
    """


def _read(edition: Edition, name: str) -> documents.Document:
    path = f"rules/profiles/{name}.yaml"
    return documents.parse(edition.files[path], path)


def _names(edition: Edition, folder: str = "") -> list[str]:
    paths = edition.under(f"rules/profiles/{folder}".rstrip("/"))
    return [path.removesuffix(".yaml") for path in paths if "/" not in path]


def port_profiles(edition: Edition) -> dict[str, Profile]:
    """Those for a fork that is not on the runtime."""
    profiles = {name: _read(edition, name).convert(Profile) for name in _names(edition)}
    for name, profile in profiles.items():
        profile.name = name
    return profiles


def runtime_profiles(edition: Edition) -> dict[str, RuntimeProfile]:
    """As their files have them, without what they extend."""
    names = _names(edition, RUNTIME_PROFILES)
    profiles = {name: _read(edition, RUNTIME_PROFILES + name).convert(RuntimeProfile) for name in names}
    for name, profile in profiles.items():
        profile.name = RUNTIME_PROFILES + name
    return profiles


def whole_profile(profile: RuntimeProfile, known: dict[str, RuntimeProfile]) -> RuntimeProfile:
    """With what it extends."""
    if profile.extends is None:
        return profile
    base = whole_profile(known[profile.extends], known)
    config = _overlaid(base.config, profile.config)
    packs, words = base.packs + profile.packs, base.protocol_words | profile.protocol_words
    return RuntimeProfile(version=profile.version, name=profile.name, packs=packs, config=config, protocol_words=words)


def _overlaid(below: dict[str, object], above: dict[str, object]) -> dict[str, object]:
    result = below | above
    for key in below.keys() & above.keys():
        match below[key], above[key]:
            case dict(lower), dict(upper):
                result[key] = _overlaid(lower, upper)
    return result


def all_profiles(edition: Edition) -> dict[str, Profile]:
    """Each one whole, by its `name`."""
    known = runtime_profiles(edition)
    whole = {RUNTIME_PROFILES + name: whole_profile(profile, known) for name, profile in known.items()}
    return {**port_profiles(edition), **whole}


def runtime_profile_with(packs: Sequence[str]) -> Profile | None:
    """Today's version of the runtime profile that has these packs, or had them in an earlier release."""
    today = current_edition()
    for edition in (today, *reversed(earlier_editions())):
        for name, profile in all_profiles(edition).items():
            if name.startswith(RUNTIME_PROFILES) and profile.packs == list(packs):
                return all_profiles(today).get(name)
    return None
