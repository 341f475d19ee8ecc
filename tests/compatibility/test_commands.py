"""Each command that a release ran is run again, in the checkout that the release had left, and must do the same."""

import re

import pytest

from tests.compatibility import steps
from tests.compatibility.releases import SCENARIOS, lost, recorded

COMMANDS = [(*each, command) for each in SCENARIOS for command in recorded(*each)["commands"]]
CORRECTED = {
    # The release swapped the name in NOTICE, which is legal text.
    ("e3411aa", "ported", "translate"): [
        r"`translate v2 --out ../mirror` in ready: json.files\[0\].status was 'translated', and is 'identical'"
    ],
    # It said that #7 waits after the fork had taken it.
    ("e3411aa", "ported", "status"): [
        r"`status` in picked: json.waiting was .*'pr': 7.*, and is (?:.*'pr': [1-6]){6}(?!.*'pr').*"
    ],
    # It merged #5, which waits on a gap. #6 builds on that, and so is a conflict.
    ("e3411aa", "ported", "merge"): [
        r"`merge v2` in ready: git_status was \[(.*)'A  elm/warmup.py'(.*), and is \[\1'DU elm/warmup.py'\2",
        r"`merge v2 --commit` in ready: git_status was \[(.*)\], and is \[\1, 'DU elm/warmup.py'\]",
        r"`merge v2` in remembered: git_status was \[(.*)'A  elm/warmup.py'(.*), and is \[\1'DU elm/warmup.py'\2",
    ],
}
"""Where a release gave a wrong result, a pattern for each difference that must show."""


@pytest.mark.parametrize(("release", "scenario", "command"), COMMANDS)
def test_a_command_does_what_it_did_and_prints_every_json_key(release, scenario, command, states_of, tmp_path):
    released, keys, faults = recorded(release, scenario)["commands"][command], set(), []

    for number, step in enumerate(released["steps"]):
        fork = steps.prepare(step, states_of(release, scenario), tmp_path / str(number))
        printed, outcome = steps.run(step, fork)
        keys |= printed
        faults += [f"`{step['run']}` in {step.get('from')}: {each}" for each in _differences(step["outcome"], outcome)]

    corrected = CORRECTED.get((release, scenario, command), [])
    assert len(faults) == len(corrected), faults
    assert all(map(re.fullmatch, corrected, faults)), faults
    assert [key for key in released["keys"] if not any(steps.says_as_much(key, other) for other in keys)] == []


def _differences(released, today):
    """A command may print and store more than it did. All else is exact."""
    for name in released | today:
        before, now = released.get(name), today.get(name)
        if name in ("json", "stored"):
            yield from lost(before or {}, now or {}, name)
        elif before != now:
            yield f"{name} was {before!r}, and is {now!r}"
