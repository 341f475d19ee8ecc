"""The files under `rules/profiles/runtime/`: what `init --runtime` and `runtime adopt` give a fork."""

from collections.abc import Collection

from syncbot.adoption.existing_fork import Profile
from syncbot.errors import SyncbotError
from syncbot.formats import documents
from syncbot.rules.scope import in_scope
from syncbot.system.shipped import shipped


class RuntimeProfile(Profile, kw_only=True):
    extends: str | None = None
    """Another of these profiles. Its packs come first, and its config fills in what this one leaves out."""
    default_for: str | None = None
    """Without `--profile`, it is chosen for an upstream that has such a path, written as in .gitignore."""
    protocol_words: dict[str, list[str]] = {}
    """Fields of upstream's engine. To `runtime adopt`, an edit that took one away is part of the port.

    One that other code has too lists its counterparts, and counts only where the fork has one of those instead.
    """


def runtime_profile(name: str | None, upstream_paths: Collection[str], packs: Collection[str] = ()) -> RuntimeProfile:
    """`packs` is the folders of the packs that a fork has already. A profile that adds only those fits it too."""
    folder = shipped("rules", "profiles", "runtime")
    known = {path.stem: documents.load(path, RuntimeProfile) for path in sorted(folder.glob("*.yaml"))}
    if name is None:
        fitting = [_whole(each, known) for each in known.values() if _fits(each, upstream_paths) or _adds(each, packs)]
        return max(fitting, key=lambda profile: len(profile.packs))
    if name not in known:
        raise SyncbotError(f"there is no profile {name} for --runtime", f"Use one of {', '.join(known)}, or none.")
    return _whole(known[name], known)


def _fits(profile: RuntimeProfile, upstream_paths: Collection[str]) -> bool:
    """The profile that all others extend fits any upstream."""
    if profile.default_for is None:
        return profile.extends is None
    return any(in_scope([profile.default_for], path) for path in upstream_paths)


def _adds(profile: RuntimeProfile, packs: Collection[str]) -> bool:
    return all(pack.partition("/")[0] in packs for pack in profile.packs)


def _whole(profile: RuntimeProfile, known: dict[str, RuntimeProfile]) -> RuntimeProfile:
    if profile.extends is None:
        return profile
    base = _whole(known[profile.extends], known)
    config = _overlaid(base.config, profile.config)
    packs, words = base.packs + profile.packs, base.protocol_words | profile.protocol_words
    return RuntimeProfile(version=profile.version, packs=packs, config=config, protocol_words=words)


def _overlaid(below: dict[str, object], above: dict[str, object]) -> dict[str, object]:
    result = below | above
    for key in below.keys() & above.keys():
        match below[key], above[key]:
            case dict(lower), dict(upper):
                result[key] = _overlaid(lower, upper)
    return result
