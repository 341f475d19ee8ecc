"""A small upstream, acme on the engine oldmotor, and its fork zenith on the engine motor."""

import json

import yaml

from tests.repos import adopt

RULES = """\
version: 1
rules:
  - {id: engine-name, kind: name, reason: The engine., from: oldmotor, to: motor}
  - {id: vendor, kind: exclude, reason: Written for oldmotor., scope: [/vendor/]}
  - {id: own-readme, kind: own, reason: Our own words., scope: [/README.md]}
  - {id: engine-patches, kind: patch, reason: Judged by capability., scope: [/patches/oldmotor*.patch]}
"""
ENGINE = """\
engine:
  name: motor
  pin: {path: Dockerfile, pattern: 'motor:(\\S+)'}
  patches: [patches/motor*.patch]
"""
AWKWARD = "a | b <script>alert(1)</script> ${{ secrets.KEY }} $(touch made) `touch made` 'one' \"two\" [x](y) *z*"


def ported(folder, base, ours=None, rules=""):
    """By default the fork has what upstream has, renamed. `rules` are further list items."""
    if ours is None:
        ours = {_renamed(path): _renamed(content) for path, content in base.items()}
    upstream, fork = adopt(folder, base, ours, "--rename", "acme=zenith", rules=RULES + rules)
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + ENGINE}, "Name the engine")
    return upstream, fork


def _renamed(text):
    return text.replace("acme", "zenith") if isinstance(text, str) else text


def ledger(fork, name, **sections):
    fork.commit({f".syncbot/ledgers/{name}.yaml": yaml.safe_dump({"version": 1, **sections}, sort_keys=False)})


def snapshot(fork, release, *flags):
    program = {"release": release, "flags": {flag: {} for flag in flags}}
    surface = {"version": 1, "engine": "motor", "release": release, "programs": {"server": program}}
    fork.commit({f".syncbot/surfaces/motor-{release}.json": json.dumps(surface)})


def sync(fork):
    run = fork.syncbot("merge", "--commit", "--format", "json")
    assert run.json["state"] == "finished", run.out


def pass_over(upstream, fork):
    """Record a sync up to upstream's tip that leaves the fork's files as they are."""
    syncs = yaml.safe_load(fork.read(".syncbot/ledgers/history.yaml"))["syncs"]
    ledger(fork, "history", syncs=[*syncs, {"cutoff": upstream.head, "previous": syncs[-1]["cutoff"]}])


def result(fork, *arguments):
    run = fork.syncbot(*arguments, "--format", "json")
    assert run.status in (0, 1), run.err
    return run.json


def found(fork, *arguments):
    """Each finding of a command as its check and subject."""
    return [(each["check"], each["subject"]) for each in result(fork, *arguments)["findings"]]


def ci_list(**suites):
    """Upstream's list of tests. Each entry is a file name or a mapping."""
    entries = {
        name: [{"test_file": each} if isinstance(each, str) else each for each in tests]
        for name, tests in suites.items()
    }
    variable = "ACME_FAST: ${{ matrix.info.fast || '0' }}"
    return {".github/workflows/tests.yml.j2": f"<% set jobs = {entries!r} %>\nenv:\n  {variable}\n"}
