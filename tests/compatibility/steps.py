"""Takes one step of a scenario, and says what came of it. The recorder and the tests share this, so both see alike.

A step is a mapping, whose keys take effect in this order:

    from        the state to start in; without it, an empty repository
    clone       start in another clone of that state
    write       files to write, or with null to remove
    git         git commands to run
    run         a syncbot command, which gets `--format json`
    same        the top-level keys of its JSON whose values every release must give
    keys_only   what it writes depends on what a release ships, so is not compared
"""

import re
import shlex

import yaml

_OWN = ".syncbot/"
# A merge brings the runtime of the release that runs it, with its gaps.
_BROUGHT_BY_THE_RUNTIME = ("runtime/", ".syncbot/ledgers/gaps.yaml")


def leaves(value, path="", *, numbered=True):
    """Each scalar and each empty list or mapping, with its path."""
    if value and isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}".removeprefix("."), numbered=numbered)
    elif value and isinstance(value, list):
        for number, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{number if numbered else ''}]", numbered=numbered)
    else:
        yield path, value


def json_keys(value):
    """Such as `files[].line:int`. A null says only that the key is there."""
    return {path if leaf is None else f"{path}:{type(leaf).__name__}" for path, leaf in leaves(value, numbered=False)}


def prepare(step, states, folder):
    fork = states.restore(step.get("from"), folder, as_clone=step.get("clone", False))
    fork.write(step.get("write", {}))
    for command in step.get("git", ()):
        fork.git(*shlex.split(command))
    return fork


def run(step, fork):
    """The keys of the command's JSON, and its outcome."""
    words, ignored = shlex.split(step["run"]), ()
    if (fork.root / _OWN / "runtime.json").exists():
        ignored = _BROUGHT_BY_THE_RUNTIME
    files, stored = fork.files(), _stored_values(fork, ignored)
    done = fork.syncbot(*words, *([] if "--format" in words else ["--format", "json"]))
    assert done.out, f"{step['run']}: {done.err}"
    outcome = {"json": {key: done.json.get(key, "(absent)") for key in step.get("same", ())}}
    if not step.get("keys_only"):
        written, changed = _changes(files, fork.files()), _changes(stored, _stored_values(fork, ignored))
        status = fork.git("--no-optional-locks", "status", "--porcelain").splitlines()
        outcome |= {
            "files": {path: data and data.decode() for path, data in written.items() if not path.startswith(ignored)},
            "stored": changed,
            "overwritten": sorted(changed.keys() & stored),
            "git_status": [line for line in status if not line[3:].startswith((_OWN, *ignored))],
            "commits": int(fork.git("rev-list", "--count", "HEAD")),
            "in_progress": (fork.root / _OWN / "merge.json").exists(),
        }
    return json_keys(done.json), {"status": done.status} | {key: value for key, value in outcome.items() if value}


def _changes(before, after):
    return {key: after.get(key) for key in sorted(before | after) if before.get(key) != after.get(key)}


def _stored_values(fork, ignored):
    """The values of the config and the ledgers, but for their dates."""
    folder = fork.root / _OWN
    return {
        place: value
        for file in [*folder.glob("config.yaml"), *folder.glob("ledgers/*.yaml")]
        if file.relative_to(fork.root).as_posix() not in ignored
        for place, value in leaves(yaml.load(file.read_bytes(), yaml.CBaseLoader), file.stem)
        if value and not place.endswith(".date")
    }


def says_as_much(key, other):
    """Whether a key of `json_keys` follows from another, as `files:list` does from `files[].path:str`."""
    path, _, kind = key.partition(":")
    continuations = {"": (":", ".", "[]"), "list": ("[]",), "dict": (".",)}.get(kind, ())
    return key == other or other.startswith(tuple(path + each for each in continuations))


def fullest(keys):
    return sorted(key for key in set(keys) if not any(key != other and says_as_much(key, other) for other in keys))


def format_of(path):
    """The name that `syncbot schema` has for a file of the fork, or None."""
    found = re.fullmatch(r"\.syncbot/(?:(config)|(rules)/.*|ledgers/(.*))\.yaml", path)
    return found and found[found.lastindex]
