"""The files under `rules/profiles/runtime/`: what `init --runtime` starts a fork with."""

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


def runtime_profile(name: str | None, upstream_paths: Collection[str]) -> RuntimeProfile:
    folder = shipped("rules", "profiles", "runtime")
    known = {path.stem: documents.load(path, RuntimeProfile) for path in sorted(folder.glob("*.yaml"))}
    if name is None:
        fitting = [_whole(each, known) for each in known.values() if _fits(each, upstream_paths)]
        return max(fitting, key=lambda profile: len(profile.packs))
    if name not in known:
        raise SyncbotError(f"there is no profile {name} for --runtime", f"Use one of {', '.join(known)}, or none.")
    return _whole(known[name], known)


def _fits(profile: RuntimeProfile, upstream_paths: Collection[str]) -> bool:
    """The profile that all others extend fits any upstream."""
    if profile.default_for is None:
        return profile.extends is None
    return any(in_scope([profile.default_for], path) for path in upstream_paths)


def _whole(profile: RuntimeProfile, known: dict[str, RuntimeProfile]) -> RuntimeProfile:
    if profile.extends is None:
        return profile
    base = _whole(known[profile.extends], known)
    config = _overlaid(base.config, profile.config)
    return RuntimeProfile(version=profile.version, packs=base.packs + profile.packs, config=config)


def _overlaid(below: dict[str, object], above: dict[str, object]) -> dict[str, object]:
    result = below | above
    for key in below.keys() & above.keys():
        match below[key], above[key]:
            case dict(lower), dict(upper):
                result[key] = _overlaid(lower, upper)
    return result
