"""Formats the two mirrors of a conflicted file as the fork formats its own, where layout is part of the conflict."""

import shlex
import subprocess

from syncbot.fork.merge_report import Notice
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import Merged
from syncbot.merge.resolvers.formatting import skeleton
from syncbot.merge.sides import Sides
from syncbot.rules.fields import listed
from syncbot.rules.scope import in_scope
from syncbot.system.encoding import decode
from syncbot.system.parallel import parallel_map
from syncbot.text.conflict_blocks import Block

_TIMEOUT_SECONDS = 60


def reformat_mirrors(fork: Fork, store: BlobStore, sides: Sides, merged: Merged, notices: list[Notice]) -> list[str]:
    """Change `sides`, and return the paths that are worth merging again."""
    commands = {
        path: command
        for path, conflict in merged.unmerged.items()
        if path in sides.base and path in sides.theirs and (command := formatter_command(fork, path))
        if any(map(_is_laid_out_anew, conflict.blocks))
    }
    # Nothing is cached: there is no telling which program and settings a command reads.
    jobs = [(commands[path], store.read(side[path])) for path in commands for side in (sides.base, sides.theirs)]
    results = list(parallel_map(lambda job: _formatted(job[0], fork, job[1]), jobs, are_long=True))
    done = []
    for path, base, theirs in zip(commands, results[::2], results[1::2], strict=True):
        if isinstance(base, bytes) and isinstance(theirs, bytes):
            sides.base[path] = store.add(sides.base[path].mode, base)
            sides.theirs[path] = store.add(sides.theirs[path].mode, theirs)
            done.append(path)
        else:
            detail = next(each for each in (base, theirs) if isinstance(each, str))
            notices.append(Notice(action="note", path=path, reason="The fork's formatter did not run.", detail=detail))
    return done


def _formatted(command: list[str], fork: Fork, data: bytes) -> bytes | str:
    """Text says why there is no result."""
    try:
        return run_formatter(command, fork, data)
    except (OSError, subprocess.SubprocessError) as error:
        return decode(getattr(error, "stderr", None) or b"").strip()[-200:] or str(error)


def _is_laid_out_anew(block: Block) -> bool:
    """Whether the fork has a line of the base in another layout. Only then is a slow formatter worth its time."""
    kept, whole = {line.strip() for line in block.ours}, skeleton(block.ours)
    return any(line.strip() not in kept and skeleton([line]) in whole for line in block.base if len(line.strip()) > 2)


def formatter_command(fork: Fork, path: str) -> list[str] | None:
    formatter = next((each for each in fork.config.merge.formatters if in_scope(listed(each.scope), path)), None)
    return [word.replace("{path}", f"./{path}") for word in shlex.split(formatter.run)] if formatter else None


def run_formatter(command: list[str], fork: Fork, data: bytes) -> bytes:
    done = subprocess.run(command, input=data, cwd=fork.root, capture_output=True, check=True, timeout=_TIMEOUT_SECONDS)
    if data.strip() and not done.stdout.strip():
        raise subprocess.SubprocessError("it wrote nothing to standard output")
    return done.stdout
