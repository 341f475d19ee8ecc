"""`.syncbot/packs.json`: what the fork last took of the shipped packs, ledgers and config, as a base for updates."""

import re

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME, RULES, Fork
from syncbot.formats.documents import FORMAT_VERSION, JsonRecord, decode_document
from syncbot.rules.packs import Edition, current_edition
from syncbot.rules.profiles import Profile, all_profiles
from syncbot.system.cache import digest

PACK_RECORD = f"{HOME}/packs.json"


class PackRecord(JsonRecord, kw_only=True):
    version: int
    profile: str
    edition: int
    digests: list[str]
    """Of each version of the profile that the fork has taken, oldest first. They order builds of one edition."""
    files: dict[str, str]
    """As they were shipped, by their paths in the fork. Those that the runtime's record has are left out."""

    def is_later_than(self, edition: Edition) -> bool:
        if self.edition != edition.number:
            return self.edition > edition.number
        profile = all_profiles(edition).get(self.profile)
        return profile is None or profile_digest(edition, profile) in set(self.digests) - set(self.digests[-1:])


def parse_pack_record(data: bytes) -> PackRecord:
    try:
        record = msgspec.json.decode(decode_document(data, PACK_RECORD), type=PackRecord)
        if record.version != FORMAT_VERSION:
            raise ValueError(f"it has format version {record.version}")
    except ValueError as error:
        raise SyncbotError(
            f"the record of the shipped packs cannot be read: {error}",
            "Restore it from the fork's history, or use the syncbot that wrote it.",
            file=PACK_RECORD,
        ) from None
    return record


def read_pack_record(fork: Fork) -> PackRecord | None:
    path = fork.root / PACK_RECORD
    return parse_pack_record(path.read_bytes()) if path.is_file() else None


def ledger_folders(profile: Profile) -> list[str]:
    """The profile's own ledgers come first. From those of its packs, it gets the gaps that their rules point to."""
    names = [profile.ledgers, *(pack.partition("/")[0] for pack in profile.packs)] if profile.ledgers else []
    return [f"ledgers/{name}" for name in dict.fromkeys(names)]


def profile_digest(edition: Edition, profile: Profile) -> str:
    folders = [edition.pack_files(profile.packs), *map(edition.under, ledger_folders(profile))]
    return digest(
        msgspec.json.encode(profile.config), *(part for it in folders for file in it.items() for part in file)
    )


def pack_name(folder: str) -> str | None:
    """For a folder among a fork's rules, the name that follows its number."""
    match = re.fullmatch(r"\d+-(.+)", folder)
    return match[1] if match else None


def update_is_available(fork: Fork) -> bool:
    """Whether this syncbot ships something other than what the fork last took, and is not the older of the two."""
    edition = current_edition()
    try:
        record = read_pack_record(fork)
    except SyncbotError:
        return True  # `rules update` says what is wrong.
    if record is None:
        names = (pack_name(path.name) for path in (fork.root / RULES).glob("*"))
        return any(edition.under(f"rules/{name}") for name in names if name)
    profile = all_profiles(edition).get(record.profile)
    if profile is None or record.is_later_than(edition):
        return False
    return [profile_digest(edition, profile)] != record.digests[-1:]
