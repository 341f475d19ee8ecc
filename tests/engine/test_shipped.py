"""The shipped vLLM snapshots and rules. Two tests use the real engine, in the interpreter that VLLM_PYTHON names."""

import os
import subprocess
from pathlib import Path

import msgspec
import pytest

from syncbot.engine.config import EngineConfig
from syncbot.engine.library import find_description, recorded_releases, snapshot_name, surface_folders
from syncbot.engine.setup import EngineSetup
from syncbot.engine.snapshot import take_snapshot
from syncbot.engine.surface import Setting, read_surface, write_surface
from syncbot.formats import documents
from syncbot.rulecheck.pinned_targets import check_targets
from syncbot.rules.ruleset import RuleSet, rule_files
from syncbot.system.shipped import shipped
from syncbot.upgrade.deriving import Derivation
from syncbot.upgrade.endpoints import Endpoints
from syncbot.upgrade.fetching import get_release
from syncbot.upgrade.guide import load_guide
from syncbot.upgrade.python_modules import PackageFiles
from syncbot.upgrade.tracing import TracedClass, Tracer
from tests.audit.helpers import tree

FOLDERS = surface_folders(None)
RELEASES = recorded_releases("vllm", FOLDERS)
GUIDE = load_guide("vllm", FOLDERS)
DEFINED_BY_VIME = ["config", "router-ip", "router-port", "server-concurrency", "enable-deterministic-inference"]


@pytest.mark.parametrize("release", sorted({*RELEASES, "0.23.0", "0.25.1", "0.28.0", "0.36.0"}))
def test_a_snapshot_is_whole_and_as_the_writer_leaves_it(release, tmp_path):
    surface = read_surface(RELEASES[release])
    server, router = surface.programs["server"], surface.programs["router"]
    assert surface.release == release
    assert server.flags["--attention-backend"].allows("flash_attn")
    assert not server.flags["--attention-backend"].allows("fa3")
    assert "num_speculative_tokens" in surface.configs[server.flags["--speculative-config"].config]
    assert {"/inference/v1/generate", "/sleep", "/start_profile"} <= set(server.routes)
    assert router.flags["--policy"].allows("consistent_hash")
    assert "/workers" in router.routes
    assert "VLLM_SERVER_DEV_MODE" in surface.variables
    assert "max_tokens" in surface.sampling_fields
    assert "AsyncEngineArgs" in surface.modules["vllm.engine.arg_utils"].split()
    write_surface(surface, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == RELEASES[release].read_bytes()


def test_a_route_in_the_source_that_is_not_mounted_is_not_recorded():
    serves = {release: read_surface(RELEASES[release]).programs["server"].routes for release in ("0.25.1", "0.28.0")}
    assert "/abort_requests" not in serves["0.25.1"]
    assert "/abort_requests" in serves["0.28.0"]


def test_the_opposite_of_a_switch_is_no_alias_of_it():
    flags = read_surface(RELEASES["0.36.0"]).programs["server"].flags
    assert flags["--enable-prefix-caching"] == Setting(takes="nothing", negatable=True)
    assert flags["--disable-prefix-caching"] == Setting(takes="nothing")
    assert flags["--device-memory-utilization"].alias_of == "--gpu-memory-utilization"


@pytest.mark.parametrize(
    ("flag", "word"), [("--kv-cache-dtype", "fp8"), ("--moe-backend", "triton"), ("--spec-method", "mtp")]
)
def test_choices_that_were_opened_to_plugins_are_still_recorded(flag, word):
    setting = read_surface(RELEASES["0.36.0"]).programs["server"].flags[flag]
    assert (setting.allows(word), setting.allows("other"), setting.extensible) == (True, False, True)


@pytest.mark.skipif(
    "VLLM_PYTHON" not in os.environ, reason="set VLLM_PYTHON to an interpreter with vLLM and its router"
)
def test_the_real_engine_gives_the_shipped_snapshot():
    surface = take_snapshot(find_description("vllm", FOLDERS), os.environ["VLLM_PYTHON"])
    assert surface == read_surface(FOLDERS[0] / snapshot_name("vllm", surface.release))


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["sglang-vllm", "slime-vime"])
def test_the_shipped_rules_write_only_what_each_release_has(name, release):
    profile = documents.read(shipped("rules", "profiles", f"{name}.yaml")).data
    config = msgspec.convert({**profile["config"]["engine"], "release": release}, EngineConfig)
    packs = {pack: rule_files(shipped("rules", pack)) for pack in profile["packs"]}
    rules = RuleSet({f"{pack}/{file}": data for pack, files in packs.items() for file, data in files.items()})
    parser = "".join(f'parser.add_argument("--vllm-{flag}")\n' for flag in DEFINED_BY_VIME)
    assert check_targets(rules, EngineSetup(config, FOLDERS), tree({"arguments.py": parser})).errors == []


@pytest.mark.skipif("VLLM_PYTHON" not in os.environ, reason="set VLLM_PYTHON to an interpreter with vLLM")
def test_the_real_engine_s_source_gives_all_that_its_snapshot_has(tmp_path):
    where = "import importlib.metadata as m; print(m.distribution('vllm').locate_file(''))"
    folder = Path(subprocess.check_output([os.environ["VLLM_PYTHON"], "-c", where], text=True).strip())
    source = get_release(GUIDE, "latest", folder, tmp_path, "--source")
    tracer = Tracer(PackageFiles(source.root, "vllm"))

    derivation = Derivation("vllm", source.release, tracer, GUIDE, ["VLLM_"])

    derived, recorded = derivation.surface, read_surface(recorded_releases("vllm", FOLDERS)[source.release])
    ours, real = derived.programs["server"], recorded.programs["server"]
    assert derivation.not_found == []
    assert (ours.flags.keys(), ours.fields.keys()) == (real.flags.keys(), real.fields.keys())
    assert (derived.variables, derived.sampling_fields) == (recorded.variables, recorded.sampling_fields)
    assert set(real.routes) <= set(ours.routes)
    assert not ours.flags["--attention-backend"].allows("fa3")
    refused = [
        (flag, value)
        for flag, each in real.flags.items()
        for value in each.choices
        if not ours.flags[flag].allows(value)
    ]
    assert [each for each in refused if each[1] != "None"] == []

    endpoints = Endpoints(tracer, GUIDE)
    assert any({"names", "shapes"} <= part.fields for part in endpoints.request_parts("/update_weights"))
    assert all(endpoints.reply_parts(route) for route in GUIDE.replies)
    assert all(isinstance(tracer.dotted(name), TracedClass) for name in (GUIDE.mixins | GUIDE.mixin_settings).values())
