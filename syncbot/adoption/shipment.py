"""What a profile gives a fork, by its paths there, and the fork's record of that."""

from collections.abc import Mapping, Sequence

from syncbot.fork.pack_record import PackRecord, profile_digest
from syncbot.fork.repository import CONFIG, RULES
from syncbot.formats import editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.rules.packs import Edition, current_edition
from syncbot.rules.profiles import RUNTIME_PROFILES, Profile


def shipment(edition: Edition, profile: Profile, ledgers: Mapping[str, bytes]) -> dict[str, bytes]:
    """Of the config, it has only the keys that the profile sets."""
    files = {f"{RULES}/{name}": data for name, data in edition.pack_files(profile.packs).items()}
    return {**files, **ledgers, CONFIG: editing.dump({"version": FORMAT_VERSION, **profile.config})}


def record_of(profile: Profile, ledgers: Mapping[str, bytes], earlier: Sequence[str] = ()) -> PackRecord:
    """For a fork that takes today's version of a shipped profile. `earlier` is the digests of its last record."""
    assert profile.name is not None
    edition = current_edition()
    files, digest = shipment(edition, profile, ledgers), profile_digest(edition, profile)
    if profile.name.startswith(RUNTIME_PROFILES):
        files = {CONFIG: files[CONFIG]}
    return PackRecord(
        version=FORMAT_VERSION,
        profile=profile.name,
        edition=edition.number,
        digests=[*(each for each in earlier if each != digest), digest],
        files={path: data.decode() for path, data in files.items()},
    )
