"""SGLang's server commands, translated by the shipped rules and given to vLLM's own parser. No engine is started."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from forks import syncbot
from rollout_runtime import parse_engine_arguments
from rollout_runtime.arguments import engine_options

SURFACE = Path(__file__).parents[3] / "rules/surfaces/sglang-0.5.15.post1.json"
FLAGS = json.loads(SURFACE.read_text())["programs"]["server"]["flags"]
VALUES = {"--json-model-override-args": "{}", "--limit-mm-data-per-request": "{}", "--model-loader-extra-config": "{}"}
VALUES |= {"--mem-fraction-static": "0.5", "--chat-template": "template_chatml.jinja"}
USES = [
    f"--sglang-{flag[2:]} {value}"
    for flag, setting in FLAGS.items()
    for value in setting.get("choices") or ["" if setting.get("takes") == "nothing" else VALUES.get(flag, "8")]
]
SPLIT = "--tp 8 --dp 4 --enable-dp-attention"
DRAFT = "--speculative-algorithm NEXTN --speculative-num-steps 3 --speculative-eagle-topk 1"
# Upstream's flags, the GPUs that SGLang takes with them, and what vLLM must have understood.
SERVERS = [
    ("", 1, {"model_tag": "m"}),
    ("--tp 4 --pp-size 2", 8, {"pipeline_parallel_size": 2}),
    ("--tp 2 --dp 4 --max-running-requests 64", 8, {"max_num_seqs": 64}),
    (f"{SPLIT} --ep 8", 8, {"tensor_parallel_size": 2, "enable_expert_parallel": True}),
    (f"{SPLIT} --pp-size 2", 16, {"data_parallel_size": 4}),
    (
        f"{SPLIT} --max-running-requests 64 --chunked-prefill-size 8192",
        8,
        {"max_num_seqs": 16, "max_num_batched_tokens": 2048},
    ),
    (f"{SPLIT} --moe-a2a-backend deepep", 8, {"all2all_backend": "deepep_low_latency"}),
    ("--tp 8 --dcp-size 2", 8, {"decode_context_parallel_size": 2}),
    ("--tp 16 --nnodes 2 --node-rank 0 --dist-init-addr head:5000", 16, {"headless": False, "master_port": 5000}),
    ("--tp 16 --nnodes 2 --node-rank 1 --dist-init-addr head:5000", 16, {"headless": True, "master_addr": "head"}),
    (f"{DRAFT} --cuda-graph-max-bs 8", 1, {"max_cudagraph_capture_size": 32}),
    (
        "--disable-radix-cache --disable-overlap-schedule",
        1,
        {"enable_prefix_caching": False, "async_scheduling": False},
    ),
    ("--tool-call-parser gpt-oss", 1, {"tool_call_parser": "openai", "enable_auto_tool_choice": True}),
    ("--disaggregation-mode prefill --disaggregation-bootstrap-port 9", 1, {}),
]


@pytest.fixture(scope="module", params=[["--profile", "sglang-vllm"], ["--runtime"]], ids=["hand port", "runtime"])
def mirror(request, tmp_path_factory):
    """The words of each line of the two scripts."""
    upstream, fork, out = (tmp_path_factory.mktemp("commands") / name for name in ("upstream", "fork", "mirror"))
    upstream.mkdir()
    launch = "python -m sglang.launch_server --model-path m"
    (upstream / "servers.sh").write_text("".join(f"{launch} {flags}\n" for flags, _, _ in SERVERS))
    (upstream / "uses.sh").write_text("".join(f"train {use}\n" for use in USES))
    git = ["git", "-C", upstream, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--message", "Start"], ["clone", ".", fork]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    if "--runtime" in request.param:
        fork = tmp_path_factory.mktemp("empty")
    syncbot("init", "--repo", fork, "--upstream", upstream, "--at", "HEAD", *request.param, statuses=(0, 1))
    syncbot("translate", "HEAD", "--repo", fork, "--out", out, statuses=(0, 1))
    return {path.stem: list(map(shlex.split, path.read_text().splitlines())) for path in out.glob("*.sh")}


@pytest.fixture(scope="module")
def parse():
    engine_options()  # gives vLLM a device, which its parser needs
    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    parser, serve = FlexibleArgumentParser(), ServeSubcommand()
    serve.subparser_init(parser.add_subparsers(dest="subparser", required=True))

    def parse(words):
        args = parser.parse_args(words)
        serve.validate(args)
        return args

    return parse


def test_a_server_is_accepted_and_takes_as_many_gpus_as_upstreams(mirror, parse):
    from vllm.config import ParallelConfig

    for words, (flags, gpus, expected) in zip(mirror["servers"], SERVERS, strict=True):
        assert words[:4] == ["python", "-m", "vllm.entrypoints.cli.main", "serve"]
        args = parse(words[3:])
        assert {name: getattr(args, name) for name in expected} == expected, flags
        sizes = {name: size for name, size in vars(args).items() if re.fullmatch(r"\w+_parallel_size", name)}
        assert ParallelConfig(**sizes, distributed_executor_backend="mp").world_size_across_dp == gpus, flags


def test_whatever_a_flag_becomes_is_accepted(mirror, parse):
    from vllm.reasoning import ReasoningParserManager
    from vllm.tool_parsers import ToolParserManager

    own = ("--vllm-config", "--vllm-enable-d", "--vllm-disaggregation-")  # the fork defines these
    translated = [words[1:] for words in mirror["uses"] if words[1:] and not words[1].startswith(("--sglang-", *own))]
    assert len(translated) > 150
    for words in translated:
        args = parse(["serve", "m", *(re.sub(r"^(--(?:no-)?)vllm-", r"\1", word) for word in words)])
        assert args.tool_call_parser in (None, *ToolParserManager.list_registered())
        assert args.reasoning_parser in ("", *ReasoningParserManager.list_registered())


def test_the_runtime_reads_a_negated_switch_as_the_rules_write_it(mirror):
    words = mirror["uses"][USES.index("--sglang-disable-radix-cache ")]
    assert parse_engine_arguments(words[1:]) == ({"enable_prefix_caching": False}, [])
