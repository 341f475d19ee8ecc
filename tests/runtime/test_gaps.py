import importlib
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
import rollout_runtime
from rollout_runtime.compat import requests_client
from rollout_runtime.compat.routes import GAP_ROUTES
from rollout_runtime.gaps import GapError, gaps

SOURCE = "\n".join(path.read_text() for path in Path(rollout_runtime.__file__).parent.rglob("*.py"))
DOCS = Path(__file__).parents[2] / "docs/runtime.md"


def test_the_code_raises_every_unmapped_gap_and_no_other():
    unmapped = {gap.id for gap in gaps().values() if gap.status == "unmapped"}
    assert {gap for gap in unmapped if f'"{gap}"' not in SOURCE} == set()
    assert set(re.findall(r'Gap\w*Error\("([\w-]+)"', SOURCE)) <= unmapped


def test_the_docs_list_every_gap_with_its_status():
    listed = set(re.findall(r"^\| `([\w-]+)` \| (unmapped|never-run) \|", DOCS.read_text(), re.MULTILINE))
    assert listed == {(gap.id, gap.status) for gap in gaps().values()}


@pytest.mark.parametrize("route, gap", GAP_ROUTES.items())
def test_an_unmapped_route_names_its_gap_and_sends_nothing(scripted, route, gap):
    scripted.on("/v1/models", {"data": [{"owned_by": "vllm"}]})
    with pytest.raises(GapError, match=f"{route}.*'{gap}'"):
        requests_client.post(scripted.url + route, json={})
    assert route not in scripted.order


@pytest.mark.parametrize("module", ["delta_weights", "disaggregation", "engine_kernels"])
def test_an_unmapped_import_is_an_import_error_that_names_its_gap(module):
    with pytest.raises(ImportError, match=module.replace("_", "-")):
        importlib.import_module(f"rollout_runtime.compat.unmapped.{module}")


def test_a_gap_error_survives_the_trip_out_of_a_ray_actor():
    error = GapError("multimodal", "An image")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_client_imports_nothing_heavy_and_the_runtime_nothing_of_syncbots():
    code = "import sys, rollout_runtime.compat.httpx_client; print(*{'torch', 'vllm', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    assert not re.search(r"(import|from) syncbot", SOURCE)
