"""Writes a mirror to a folder."""

import os
import tempfile
from pathlib import Path

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Notice
from syncbot.git.runner import EXECUTABLE, LINK, SUBMODULE
from syncbot.merge.notices import notices_of
from syncbot.system.encoding import encode
from syncbot.translate.mirror import Mirror


class ExportedFile(msgspec.Struct):
    path: str
    upstream_path: str
    status: str
    """`translated`, `identical`, `missing`, or the treatment for which it was left out."""
    rules: list[str]


class Export(msgspec.Struct):
    commit: str
    out: str
    files: list[ExportedFile]
    notices: list[Notice]


def export(mirror: Mirror, out: Path, everything: bool = False) -> Export:
    """Write the files that the fork should have or, with `everything`, the excluded ones too."""
    out = out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SyncbotError(f"{out} exists and is not an empty folder", "Name a new or empty folder with --out.")
    wanted = [
        path for path, file in mirror.files.items() if file.is_in_fork or (everything and file.treatment != "unsafe")
    ]
    translations = mirror.translations(wanted)
    result = Export(mirror.commit, str(out), [], [])
    for path, file in sorted(mirror.files.items()):
        translation = translations.get(path)
        if translation is None:
            status = "identical" if file.source.mode == SUBMODULE else "missing" if file.is_in_fork else file.treatment
            result.files.append(ExportedFile(path, file.upstream_path, status, [file.rule] if file.rule else []))
            if status == "missing":
                result.notices.append(
                    Notice(action="note", path=path, reason="Upstream lacks its blob, so it was left out.")
                )
            continue
        rules = sorted({firing.rule for firing in translation.firings})
        is_same = mirror.upstream.blob_id(translation.data) == file.source.oid
        result.files.append(ExportedFile(path, file.upstream_path, "identical" if is_same else "translated", rules))
        result.notices += (Notice(action="note", path=path, reason=note) for note in translation.notes)
        result.notices += notices_of(path, translation.firings, translation, translation.data, mirror.translator.rules)
    _write(mirror, {path: translation.data for path, translation in translations.items()}, out)
    return result


def _write(mirror: Mirror, contents: dict[str, bytes], out: Path) -> None:
    """Links come last, so that nothing is written through one."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as folder:
        for path in sorted(contents, key=lambda path: mirror.files[path].source.mode == LINK):
            mode, target = mirror.files[path].source.mode, Path(folder, os.fsdecode(encode(path)))
            target.parent.mkdir(parents=True, exist_ok=True)
            if mode == LINK:
                target.symlink_to(os.fsdecode(contents[path]))
            else:
                target.touch(0o777 if mode == EXECUTABLE else 0o666, exist_ok=False)
                target.write_bytes(contents[path])
        for child in Path(folder).iterdir():
            child.rename(out / child.name)
