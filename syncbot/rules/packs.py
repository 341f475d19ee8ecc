"""The rule packs that ship with syncbot."""

from collections.abc import Sequence

from syncbot.rules.ruleset import rule_files
from syncbot.system.shipped import shipped


def pack_files(packs: Sequence[str]) -> dict[str, bytes]:
    """The files of shipped packs. Their folders are numbered, since the order of rules is that of their paths."""
    folders = list(dict.fromkeys(pack.partition("/")[0] for pack in packs))
    return {
        f"{number}-{folder}/{name}": data
        for number, folder in enumerate(folders, 1)
        for name, data in rule_files(shipped("rules", folder)).items()
        if folder in packs or f"{folder}/{name}" in packs
    }
