"""A fork that a release started on the runtime takes today's runtime in its next merge."""

import pytest

from tests.compatibility.releases import HERE, RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_the_next_merge_brings_todays_runtime_and_keeps_the_forks_own_file(release, states_of, tmp_path):
    fork = states_of(release, "shipped").restore("runtime", tmp_path)
    ours = {"ours.py": fork.read("runtime/rollout_runtime/ours.py").encode()}

    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert (run.status, run.json["state"]) == (0, "finished")
    assert _sources(fork.root) == _sources(HERE.parents[1]) | ours


def _sources(root):
    package = root / "runtime/rollout_runtime"
    return {path.relative_to(package).as_posix(): path.read_bytes() for path in package.rglob("*.py")}
