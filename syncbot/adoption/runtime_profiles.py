"""Chooses the profile that `init --runtime` and `runtime adopt` give a fork."""

from collections.abc import Collection

from syncbot.errors import SyncbotError
from syncbot.rules.packs import current_edition
from syncbot.rules.profiles import RuntimeProfile, runtime_profiles, whole_profile
from syncbot.rules.scope import in_scope


def runtime_profile(name: str | None, upstream_paths: Collection[str], packs: Collection[str] = ()) -> RuntimeProfile:
    """`packs` is the folders of the packs that a fork has already. A profile that adds only those fits it too."""
    known = runtime_profiles(current_edition())
    if name is None:
        fitting = (each for each in known.values() if _fits(each, upstream_paths) or _adds(each, packs))
        return max((whole_profile(each, known) for each in fitting), key=lambda profile: len(profile.packs))
    if name not in known:
        raise SyncbotError(f"there is no profile {name} for --runtime", f"Use one of {', '.join(known)}, or none.")
    return whole_profile(known[name], known)


def _fits(profile: RuntimeProfile, upstream_paths: Collection[str]) -> bool:
    """The profile that all others extend fits any upstream."""
    if profile.default_for is None:
        return profile.extends is None
    return any(in_scope([profile.default_for], path) for path in upstream_paths)


def _adds(profile: RuntimeProfile, packs: Collection[str]) -> bool:
    return all(pack.partition("/")[0] in packs for pack in profile.packs)
