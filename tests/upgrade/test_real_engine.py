"""The source of real vLLM, from the interpreter that VLLM_PYTHON names. It is read, and not imported."""

import os
import subprocess
from pathlib import Path

import pytest

from syncbot.engine.library import recorded_releases, surface_folders
from syncbot.engine.surface import read_surface
from syncbot.upgrade.deriving import Derivation
from syncbot.upgrade.endpoints import Endpoints
from syncbot.upgrade.fetching import get_release
from syncbot.upgrade.guide import load_guide
from syncbot.upgrade.python_modules import PackageFiles
from syncbot.upgrade.tracing import TracedClass, Tracer

FOLDERS = surface_folders(None)
GUIDE = load_guide("vllm", FOLDERS)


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
    assert all(isinstance(tracer.dotted(name), TracedClass) for name in GUIDE.mixins.values())
