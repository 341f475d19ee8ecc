"""Each folder of `cases/` is one merge: upstream's `base` and `theirs`, the fork's `ours`, and `expected`.

`case.yaml` gives the status of every reported path and, where needed, the options of `init`, the resolvers that act
and the exit status. Under `next` are the resolvers that would answer in place of the first.
`rules.yaml` holds the fork's own rules.
"""

import re
from pathlib import Path

import pytest
import yaml

from tests.repos import adopt

CASES = sorted(Path(__file__).with_name("cases").iterdir())


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def prepare(case, tmp_path):
    settings = yaml.safe_load((case / "case.yaml").read_text())
    base, rules = files(case / "base"), case / "rules.yaml"
    options = settings.get("init", "").split()
    upstream, fork = adopt(tmp_path, base, files(case / "ours"), *options, rules=rules.exists() and rules.read_text())
    upstream.commit(dict.fromkeys(base) | files(case / "theirs"))
    return settings, fork


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    settings, fork = prepare(case, tmp_path)
    before = fork.state()

    run = fork.syncbot("merge", "--format", "json")

    assert run.statuses == settings["statuses"]
    conflicted = {path for path, status in run.statuses.items() if status == "conflict"}
    assert run.status == settings.get("exit", 1 if conflicted else 0)
    assert set(fork.git("diff", "--name-only", "--diff-filter=U").splitlines()) == conflicted
    used = [resolution["resolver"] for file in run.json["files"] for resolution in file["resolutions"]]
    assert used == settings.get("resolvers", [])
    label = rb"(?m)^([<|>]{7}) .* \((ours|base|theirs)\)$"
    assert {path: re.sub(label, rb"\1 \2", data) for path, data in fork.files().items()} == files(case / "expected")
    assert fork.syncbot("merge", "--abort").status == 0
    assert fork.state() == before


@pytest.mark.parametrize(
    "case", [case for case in CASES if "resolvers" in (case / "case.yaml").read_text()], ids=lambda case: case.name
)
def test_each_resolver_has_a_switch(case, tmp_path):
    settings, fork = prepare(case, tmp_path)

    switches = (f"--without={name}" for name in (settings["resolvers"][0], *settings.get("next", ())))
    run = fork.syncbot("merge", "--dry-run", *switches, "--format", "json")

    assert set(run.statuses.values()) == {"conflict"}
