"""A run that would meet a gap is refused from its arguments. No engine starts here, but vLLM's parser is read."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import yaml
from on_release import IS_PINNED, only_newer, only_pinned
from rollout_runtime import GapError
from rollout_runtime.compat.preflight import refuse_gaps
from rollout_runtime.compat.server_args import ServerArgs
from rollout_runtime.errors import InvalidRequest

pytestmark = pytest.mark.newest
PLAIN = {"rollout_num_gpus_per_engine": 4, "num_gpus_per_node": 8, "colocate": True, "vllm_ep_size": 1}
SPREAD = {"vllm_ep_size": 4, "vllm_expert_placement_strategy": "round_robin"}


@pytest.fixture
def check(tmp_path):
    def run(groups=None, routes_experts=True, **given):
        if routes_experts:
            (folder := tmp_path / "backends/megatron_utils/update_weight").mkdir(parents=True, exist_ok=True)
            (folder / "expert_routing.py").touch()
        if groups:
            given["vllm_config"] = tmp_path / "engines.yaml"
            given["vllm_config"].write_text(yaml.safe_dump({"vllm": [{"name": "actor", "server_groups": groups}]}))
        refuse_gaps(Namespace(**PLAIN | given), str(tmp_path / "utils/arguments.py"))

    return run


@pytest.mark.parametrize(
    "refused, way_out, gap",
    [
        ({"megatron_deepgemm_forward_layers": [0]}, {"megatron_deepgemm_forward_layers": None}, "engine-kernels"),
        (
            {"train_env_vars": {"MEGATRON_USE_VLLM_ROPE": 1}},
            {"train_env_vars": {"MEGATRON_USE_VLLM_ROPE": 0}},
            "engine-kernels",
        ),
        (
            {"update_weight_mode": "delta"},
            {"update_weight_mode": "delta", "update_weight_local_checkpoint_dir": "/local"},
            "delta-weights",
        ),
        (
            {"eval_datasets": [SimpleNamespace(name="sums", repetition_penalty=1.1)]},
            {"eval_datasets": [SimpleNamespace(name="sums", repetition_penalty=1)]},
            "sampling-parameter",
        ),
        ({"vllm_ep_size": 2, "colocate": False}, {"vllm_ep_size": 4, "colocate": False}, "server-argument"),
        (SPREAD, {"vllm_enable_expert_parallel": True}, "per-rank-weights"),
        (SPREAD, SPREAD | {"update_weight_transport": "disk"}, "per-rank-weights"),
        (SPREAD, SPREAD | {"vllm_ep_size": 2, "vllm_pp_size": 2}, "per-rank-weights"),
        ({"prefill_num_servers": 1, "use_rollout_routing_replay": True}, {"prefill_num_servers": 1}, "disaggregation"),
        ({"groups": [{"worker_type": "encoder"}]}, {"groups": [{"worker_type": "placeholder"}]}, "disaggregation"),
        (
            {"groups": [{"worker_type": "regular", "overrides": {"data_parallel_size": 2}}]},
            {"groups": [{"worker_type": "regular", "overrides": {"dp-size": 2}}]},
            "server-argument",
        ),
    ],
)
def test_a_run_is_refused_with_its_gap_and_the_way_out_is_not(check, refused, way_out, gap):
    with pytest.raises(GapError) as raised:
        check(**refused)
    assert raised.value.gap.id == gap
    check(**way_out)


@only_newer
def test_a_newer_vllm_checks_weights_and_takes_each_workers_own_experts(check):
    check(check_weight_update_equal=True, vllm_ep_size=4)
    check(vllm_ep_size=4, vllm_enable_eplb=True)  # upstream then sends every worker all of them
    with pytest.raises(GapError, match="per-rank-weights"):
        check(vllm_ep_size=4, **overriding(enable_eplb=True))


@only_pinned
def test_the_pinned_vllm_cannot_check_weights(check):
    with pytest.raises(GapError, match="weight-checker"):
        check(check_weight_update_equal=True)


@only_pinned
def test_only_an_upstream_that_sends_each_worker_its_own_experts_meets_that_gap(check):
    check(routes_experts=False, vllm_ep_size=4)
    with pytest.raises(GapError, match="per-rank-weights"):
        check(vllm_ep_size=4)


def test_a_parser_that_vllm_lacks_is_refused_and_one_under_sglangs_name_reaches_the_server(check):
    with pytest.raises(InvalidRequest, match="trinity"):
        check(vllm_tool_call_parser="trinity")
    options = ServerArgs(reasoning_parser="qwen3-thinking", tool_call_parser="qwen25").engine_config().options
    assert (options["reasoning_parser"], options["tool_call_parser"]) == ("qwen3", "hermes")


def overriding(**overrides):
    return {"groups": [{"worker_type": "regular", "overrides": overrides}]}


@pytest.mark.parametrize(
    "given, way_out",
    [
        ({"use_rollout_routing_replay": True, "vllm_pp_size": 2}, "Set pp_size to 1"),
        ({"use_rollout_routing_replay": True, "vllm_prefill_context_parallel_size": 2}, "context_parallel_size to 1"),
        ({"vllm_logprobs_mode": "raw_logprobs", "rollout_temperature": 0.7}, "Take that option out"),
        ({"rollout_temperature": 0.002}, "Use it, or 0"),
        ({"vllm_max_model_len": 100, "rollout_max_response_len": 200}, "Raise max_model_len"),
        (overriding(seed=5), "Override random_seed"),
        (overriding(max_num_batched_tokens=-1), "enable_chunked_prefill"),
        (overriding(dtype="bf16"), "one of auto, .*bfloat16"),
    ],
)
def test_a_run_that_cannot_work_is_refused_with_the_way_out(check, given, way_out):
    with pytest.raises(InvalidRequest, match=way_out):
        check(**given)


@pytest.mark.parametrize(
    "given, way_out, is_refused",
    [
        ({"vllm_enable_prefix_caching": False}, "only with its prefix cache", not IS_PINNED),
        (overriding(disable_radix_cache=True), "only with its prefix cache", not IS_PINNED),
        ({"vllm_decode_context_parallel_size": 2}, "decode_context_parallel_size to 1", IS_PINNED),
        (overriding(kv_transfer_config={"kv_connector": "NixlConnector"}), "Take out kv_transfer_config", IS_PINNED),
    ],
)
def test_routing_replay_is_refused_where_the_installed_vllm_would_refuse_it(check, given, way_out, is_refused):
    check(**given)
    with pytest.raises(InvalidRequest, match=way_out) if is_refused else nullcontext():
        check(use_rollout_routing_replay=True, **given)


def test_a_flag_that_the_trainer_sets_itself_points_to_the_trainers_own(capsys):
    parser = ArgumentParser()
    ServerArgs.add_cli_args(parser)
    with pytest.raises(SystemExit):
        parser.parse_known_args(["--vllm-tensor-parallel-size=2"])
    assert "--rollout-num-gpus-per-engine" in capsys.readouterr().err
