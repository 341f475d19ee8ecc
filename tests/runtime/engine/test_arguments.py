import pytest
from rollout_runtime import EngineConfig, parse_engine_arguments
from rollout_runtime.errors import InvalidRequest


def test_engine_arguments_reach_vllms_parser_with_their_meaning():
    from vllm.entrypoints.openai.cli_args import make_arg_parser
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
    served = make_arg_parser(FlexibleArgumentParser()).parse_args(command[command.index("model") :])
    assert (served.max_model_len, served.enable_prefix_caching, served.cudagraph_capture_sizes) == (2000, False, [1, 2])
    assert (served.compilation_config.mode, served.logprobs_mode, served.dtype) == (0, "raw_logprobs", "auto")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--vllm-mem-fraction-static", "0.7"], "--vllm-mem-fraction-static is not an argument of vLLM"),
        (["--vllm-max-num-seq=4"], "Did you mean --vllm-max-num-seqs"),
        (["--vllm-port", "1"], "set by the runtime"),
        (["--vllm-dtype", "float7"], "not one of"),
        (["--vllm-max-num-seqs", "many"], "--vllm-max-num-seqs"),
    ],
)
def test_a_wrong_engine_argument_is_an_error(arguments, message):
    with pytest.raises(InvalidRequest, match=message):
        parse_engine_arguments(arguments)
