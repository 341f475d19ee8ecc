"""What a fork gets with the runtime: its source, the rules that bind upstream to it, and its gaps as a ledger."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.repository import RULES, RUNTIME_RECORD
from syncbot.formats import documents, editing
from syncbot.formats.documents import FORMAT_VERSION, JsonRecord, Record
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.system.shipped import shipped
from syncbot.translate.mirror import Mirror

FOLDER = "runtime"
BUNDLE = RUNTIME_RECORD
_NOT_SOURCE = re.compile(r"\..*|__pycache__|build|dist|.*\.egg-info")


class Bundle(JsonRecord, kw_only=True):
    """The files as they were shipped. The fork keeps this whole, as the base for merging the next release."""

    version: int
    release: str
    packs: list[str]
    files: dict[str, str]

    def is_newer_than(self, other: "Bundle") -> bool:
        mine, theirs = ([int(number) for number in re.findall(r"\d+", each.release)] for each in (self, other))
        return mine > theirs

    def require_room_beside(self, mirror: Mirror) -> None:
        for file in mirror.files.values():
            if file.is_in_fork and (file.path in self.files or file.path == FOLDER):
                raise SyncbotError(
                    f"upstream's {file.upstream_path} would take the place of the runtime's {file.path}",
                    "Move or exclude it with a rule, or with --rename when starting the fork.",
                )


class _RuntimeGap(Record, kw_only=True):
    id: str
    status: Literal["unmapped", "never-run"]
    summary: str
    instead: str = ""


class _RuntimeGaps(Record, kw_only=True):
    version: int
    gaps: list[_RuntimeGap]


def shipped_bundle(packs: Sequence[str]) -> Bundle:
    root = shipped(FOLDER)
    # A pack may have a folder of the same name, with files to add or replace, such as an image for its upstream.
    files = {
        f"{FOLDER}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for folder in (root, *(shipped("rules", pack, FOLDER) for pack in packs))
        for path in _source_files(folder)
    }
    rules = RuleSet(pack_files(packs))
    files |= {f"{RULES}/{name}": data for name, data in rules.files.items()}
    files[Gaps.FILE] = editing.dump(_gap_ledger(next(root.glob("*/gaps.yaml")), rules))
    release = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    texts = {path: data.decode() for path, data in files.items()}
    return Bundle(version=FORMAT_VERSION, release=release, packs=list(packs), files=texts)


def parse_bundle(data: bytes) -> Bundle:
    try:
        bundle = msgspec.json.decode(data, type=Bundle)
        if bundle.version != FORMAT_VERSION:
            raise ValueError(f"it has format version {bundle.version}")
    except ValueError as error:
        raise SyncbotError(
            f"the record of the shipped runtime cannot be read: {error}",
            "Restore it from the fork's history, or use the syncbot that wrote it.",
            file=BUNDLE,
        ) from None
    return bundle


def _source_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = (name for name in subfolders if not _NOT_SOURCE.fullmatch(name))
        yield from (Path(folder, name) for name in names if not _NOT_SOURCE.fullmatch(name))


def _gap_ledger(path: Path, rules: RuleSet) -> Gaps:
    """The runtime's gaps, and those that only a rule names."""
    gaps = {
        gap.id: Gap(
            id=gap.id,
            capability=gap.summary,
            status="open" if gap.status == "unmapped" else "partial",
            evidence=[f"The runtime's ledger lists it as {gap.status}. {gap.instead}".strip()],
        )
        for gap in documents.load(path, _RuntimeGaps).gaps
    }
    for rule in rules.rules:
        if rule.gap:
            gaps.setdefault(rule.gap, Gap(id=rule.gap, capability=rule.reason, evidence=[f"The rule {rule.id}."]))
    return Gaps(version=FORMAT_VERSION, gaps=list(gaps.values()))
