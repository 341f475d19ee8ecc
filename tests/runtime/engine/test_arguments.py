import argparse

import pytest
from on_release import only_newer
from rollout_runtime import EngineConfig, GapError, parse_engine_arguments, releases
from rollout_runtime.compat.server_args import ServerArgs
from rollout_runtime.errors import InvalidRequest

pytestmark = pytest.mark.newest


def test_engine_arguments_reach_vllms_parser_with_their_meaning():
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    options, rest = parse_engine_arguments(
        [
            *("--lr", "1e-6", "--vllm-max-model-len=2k", "--vllm-no-enable-prefix-caching"),
            *("--vllm-cudagraph-capture-sizes", "1", "2", "--vllm-compilation-config", '{"mode": 0}'),
            *("--vllm-logprobs-mode", "raw_logprobs", "--vllm-dtype", "auto"),
        ]
    )
    assert rest == ["--lr", "1e-6"]
    assert len(options) == 6
    command = EngineConfig("model", options).command(1234)
    served = releases.make_server_parser(FlexibleArgumentParser()).parse_args(command[command.index("model") :])
    assert (served.max_model_len, served.enable_prefix_caching, served.cudagraph_capture_sizes) == (2000, False, [1, 2])
    assert (served.compilation_config.mode, served.logprobs_mode, served.dtype) == (0, "raw_logprobs", "auto")


@pytest.mark.parametrize(("flag", "value"), [("--vllm-async-scheduling", True), ("--no-vllm-async-scheduling", False)])
def test_a_switch_is_also_negated_as_argparse_does_it(flag, value):
    assert parse_engine_arguments([flag]) == ({"async_scheduling": value}, [])
    parser = argparse.ArgumentParser()
    add = parser.add_argument
    parser.add_argument = lambda *flags, **rest: add(*(f"--vllm-{each[2:]}" for each in flags), **rest)  # as slime does
    ServerArgs.add_cli_args(parser)
    assert parser.parse_known_args([flag])[0].async_scheduling is value


def test_a_negated_flag_of_sglangs_is_refused():
    with pytest.raises(GapError, match="--no-sglang-enable-metrics"):
        parse_engine_arguments(["--no-sglang-enable-metrics"])


def test_numbers_under_sglangs_names_are_converted_and_those_under_vllms_are_not():
    both = {"tp_size": 4, "dp_size": 4, "speculative_config": {"method": "mtp", "num_speculative_tokens": 2}}
    sglangs = {
        "max_running_requests": 64,
        "chunked_prefill_size": 8192,
        "cuda_graph_max_bs": 16,
        "cuda_graph_bs": [1, 8],
    }
    vllms = {"max_num_seqs": 16, "max_num_batched_tokens": 2048}
    vllms |= {"max_cudagraph_capture_size": 48, "cudagraph_capture_sizes": [3, 24]}
    for given in (sglangs, vllms):
        assert ServerArgs(**both, **given).engine_config().options.items() >= vllms.items()
    options = ServerArgs(chunked_prefill_size=-1).engine_config().options
    assert (options["enable_chunked_prefill"], options.get("max_num_batched_tokens")) == (False, None)


@only_newer
@pytest.mark.parametrize("flag", ["--vllm-disable-prefix-caching", "--vllm-no-enable-prefix-caching"])
def test_the_opposite_of_a_switch_turns_it_off(flag):
    assert parse_engine_arguments([flag]) == ({"enable_prefix_caching": False}, [])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--vllm-mem-fraction-static", "0.7"], "--vllm-mem-fraction-static is not an argument of vLLM"),
        (["--vllm-max-num-seq=4"], "Did you mean --vllm-max-num-seqs"),
        (["--no-vllm-enable-prefix-cache"], "Did you mean --no-vllm-enable-prefix-caching"),
        (["--vllm-port", "1"], "set by the runtime"),
        (["--vllm-dtype", "float7"], "not one of"),
        (["--vllm-max-num-seqs", "many"], "--vllm-max-num-seqs"),
    ],
)
def test_a_wrong_engine_argument_is_an_error(arguments, message):
    with pytest.raises(InvalidRequest, match=message):
        parse_engine_arguments(arguments)
