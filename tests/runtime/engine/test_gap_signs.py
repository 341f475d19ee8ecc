"""`ci matrix` leaves a test out for the signs in gap-signs.yaml. They must name what the runtime refuses."""

import argparse
import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from on_release import only_pinned
from rollout_runtime import GapError
from rollout_runtime.compat import preflight

pytestmark = only_pinned  # A newer vLLM closes some of these gaps.
SIGNS = yaml.safe_load((Path(__file__).parents[3] / "rules/implied/gap-signs.yaml").read_text())["signs"]
HYBRID = "--hf-checkpoint Qwen3.5-4B"
RUNS = {
    "--colocate": None,
    **{f"--{name.replace('_', '-')} 0": gap for name, gap in preflight._OPTIONS_UNDER_GAPS.items()},
    **{f"{start}ROPE=1": "engine-kernels" for start in preflight._KERNEL_SWITCHES},
    **{f"{start}ROPE=0": None for start in preflight._KERNEL_SWITCHES},
    "--check-weight-update-equal": "weight-checker",
    "--vllm-ep-size 4 --colocate": "per-rank-weights",
    "--vllm-expert-parallel-size 4 --colocate": "per-rank-weights",
    "--vllm-ep-size 4": None,
    "--vllm-ep-size 1 --colocate": None,
    "--vllm-enable-expert-parallel --colocate": None,
    "--prefill-num-servers 1 --use-rollout-routing-replay": "disaggregation",
    "--vllm-config 'worker_type: prefill' --use-rollout-routing-replay": "disaggregation",
    "--prefill-num-servers 1": None,
    "--use-rollout-routing-replay": None,
    f"--prefill-num-servers 1 --offload-rollout {HYBRID}": "disaggregation",
    f"--prefill-num-servers 1 --colocate {HYBRID}": "disaggregation",
    f"--prefill-num-servers 1 {HYBRID}": None,
    f"--colocate {HYBRID}": None,
    "--prefill-num-servers 1 --colocate --hf-checkpoint Qwen3-4B": None,
    "--vllm-config 'worker_type: encoder'": "disaggregation",
    "--vllm-config 'worker_type: regular'": None,
}


def fits(sign, run):
    return all(re.search(pattern, run) for pattern in sign["all_of"])


def parsed_like_slime(run):
    parser = argparse.ArgumentParser()
    parser.add_argument("--vllm-ep-size", "--vllm-expert-parallel-size", type=int, default=1)
    parser.add_argument("--vllm-enable-expert-parallel", action="store_true")
    for name in ("colocate", "offload-rollout", "use-rollout-routing-replay", "check-weight-update-equal"):
        parser.add_argument(f"--{name}", action="store_true")
    for name in ("hf_checkpoint", "vllm_config", "prefill_num_servers", *preflight._OPTIONS_UNDER_GAPS):
        parser.add_argument(f"--{name.replace('_', '-')}")
    parser.add_argument("variables", nargs="*")
    parser.set_defaults(rollout_num_gpus_per_engine=4, num_gpus_per_node=8)
    args = parser.parse_args(shlex.split(run))
    args.train_env_vars = dict(each.split("=") for each in args.variables)
    args.offload_rollout |= args.colocate
    return args


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "backends/megatron_utils/update_weight/expert_routing.py": "",
        "Qwen3.5-4B/config.json": json.dumps({"layer_types": ["linear_attention", "full_attention"]}),
        "Qwen3-4B/config.json": json.dumps({"layer_types": ["full_attention"]}),
    }
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True)
        Path(path).write_text(text)

    def gap_of(run):
        args = parsed_like_slime(run)
        if group := args.vllm_config:
            args.vllm_config = Path("engines.yaml")
            args.vllm_config.write_text(f"vllm: [{{server_groups: [{{{group}}}]}}]")
        try:
            preflight.refuse_gaps(args, str(tmp_path / "utils/arguments.py"))
        except GapError as error:
            return error.gap.id
        return None

    return gap_of


@pytest.mark.parametrize("run", RUNS)
def test_the_signs_and_the_runtime_name_the_same_gap(refusal, run):
    assert (next((sign["gap"] for sign in SIGNS if fits(sign, run)), None), refusal(run)) == (RUNS[run], RUNS[run])


def test_every_sign_is_tried():
    assert [sign for sign in SIGNS if not any(fits(sign, run) for run in RUNS)] == []
