"""The Dockerfiles that a fork gets. scripts/check-dockerfile has the checks that need a package registry."""

import re
import tomllib

import pytest

from syncbot.audit.patches.dockerfile import Dockerfile
from syncbot.system.shipped import shipped
from tests.repos import Repo, syncbot

PLAIN = shipped("runtime/Dockerfile")
TRAINER = shipped("rules/slime-runtime/runtime/Dockerfile")
ENGINE = tomllib.loads(shipped("runtime/pyproject.toml").read_text())["project"]["optional-dependencies"]["engine"]
PINS = dict(pin.split("==") for pin in ENGINE if "==" in pin)
# What each release of torch requires as `cuda-toolkit`.
CUDA_OF_TORCH = {"2.13.0": "13.0.3"}


@pytest.mark.parametrize("path", [PLAIN, TRAINER], ids=["plain", "trainer"])
def test_the_engine_is_the_one_that_the_runtime_pins(path):
    text = path.read_text()
    assert "--requirements runtime/pyproject.toml --extra engine" in text
    assert re.findall(r"(?m)^FROM nvidia/cuda:([\d.]+)-devel", text) == [CUDA_OF_TORCH[PINS["torch"]]]
    text += TRAINER.with_name("trainer-requirements.txt").read_text()
    assert not PINS.keys() & re.findall(r"([\w-]+)[=<>~]=\d", text)


def test_the_extensions_are_compiled_for_the_pinned_torch():
    assert f"ARG TORCH_VERSION={PINS['torch']}\n" in TRAINER.read_text()
    assert f"TMS_CUDA_MAJOR={CUDA_OF_TORCH[PINS['torch']].partition('.')[0]} " in TRAINER.read_text()


@pytest.mark.parametrize("profile, expected", [("sglang-vllm", PLAIN), ("slime", TRAINER), ("slime-vime", TRAINER)])
def test_a_fork_gets_its_profiles_file_and_has_all_that_it_copies(upstream, tmp_path, profile, expected):
    upstream.commit({"Dockerfile": "FROM ours\n", "requirements.txt": "", "docker/patch/latest/megatron.patch": ""})
    run = syncbot("init", "--runtime", "--upstream", upstream.root, "--profile", profile, "--repo", "new", cwd=tmp_path)
    fork = Repo(tmp_path / "new")

    assert run.status == 0
    assert (fork.read("runtime/Dockerfile"), fork.read("Dockerfile")) == (expected.read_text(), "FROM ours\n")
    sources = [copy.pattern for copy in Dockerfile(expected.read_text()).copies if copy.pattern != "."]
    assert sources and [each for each in sources if not any(fork.root.glob(each))] == []


def test_a_merge_brings_a_packs_newer_file_and_keeps_the_forks_edit(fork, next_release):
    fork.commit({"runtime/Dockerfile": fork.read("runtime/Dockerfile").replace("MAX_JOBS=16", "MAX_JOBS=2")})
    newer = re.sub(r"MEGATRON_COMMIT=\w+", "MEGATRON_COMMIT=next", TRAINER.read_text())
    (next_release / "rules/slime-runtime/runtime/Dockerfile").write_text(newer)

    assert fork.syncbot("merge", "--commit").status == 0
    assert fork.read("runtime/Dockerfile") == newer.replace("MAX_JOBS=16", "MAX_JOBS=2")
