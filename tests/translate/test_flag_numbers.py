"""A number whose meaning differs in the fork is converted or listed, and never copied in silence."""

import pytest

from syncbot.errors import SyncbotError
from tests.translate.helpers import asked, custom, translated

SERVER = "python -m sglang.launch_server --host h --port 1"
SERVE = "python -m vllm.entrypoints.cli.main serve --host h --port 1"
SPLIT = "--sglang-enable-dp-attention --sglang-dp-size"
DRAFT = "--sglang-speculative-algorithm NEXTN --sglang-speculative-num-steps 3"
DRAFTED = """--vllm-speculative-config '{"method":"mtp","num_speculative_tokens":3}'"""

CERTAIN = {
    "DP attention takes its ranks from the GPUs": (
        f"{SERVER} --tp 8 --dp 4 --enable-dp-attention",
        f"{SERVE} --tensor-parallel-size 2 --data-parallel-size 4",
    ),
    "replicas do not": (
        f"{SERVER} --tp 8 --dp 4 --max-running-requests 64",
        f"{SERVE} --tensor-parallel-size 8 --data-parallel-size 4 --max-num-seqs 64",
    ),
    "values after =": (
        f"{SERVER} --tensor-parallel-size=8 --data-parallel-size=8 --enable-dp-attention",
        f"{SERVE} --tensor-parallel-size=1 --data-parallel-size=8",
    ),
    "another server of the file has DP attention": (
        f"{SERVER} --tp 8 --dp 2\n{SERVER} --enable-dp-attention",
        f"{SERVE} --tensor-parallel-size 8 --data-parallel-size 2\n{SERVE}",
    ),
    "limits are shared out, and rounded down": (
        f'run {SPLIT} 64 --sglang-max-running-requests "520" --sglang-chunked-prefill-size 131072',
        'run --vllm-data-parallel-size 64 --vllm-max-num-seqs "8" --vllm-max-num-batched-tokens 2048',
    ),
    "the later of two sizes counts": (
        f"run {SPLIT} 2 --sglang-dp-size 4 --sglang-max-running-requests 8",
        "run --vllm-data-parallel-size 2 --vllm-data-parallel-size 4 --vllm-max-num-seqs 2",
    ),
    "one rank": (
        f"run {SPLIT} 1 --sglang-max-running-requests $N",
        "run --vllm-data-parallel-size 1 --vllm-max-num-seqs $N",
    ),
    "the first host": (f"{SERVER} --node-rank 0", f"{SERVE} --node-rank 0"),
    "another host": (
        f"{SERVER} --node-rank 1 --dist-init-addr 10.0.0.1:5000",
        f"{SERVE} --node-rank 1 --headless --master-addr 10.0.0.1 --master-port 5000",
    ),
    "a server's tool parser is turned on": (
        f"{SERVER} --tool-call-parser qwen25",
        f"{SERVE} --tool-call-parser hermes --enable-auto-tool-choice",
    ),
    "experts on all GPUs": (f"{SERVER} --tp 8 --ep 8", f"{SERVE} --tensor-parallel-size 8 --enable-expert-parallel"),
    "experts on all of a trainer's engine": (
        "run --rollout-num-gpus-per-engine 8 --sglang-ep-size 8",
        "run --rollout-num-gpus-per-engine 8 --vllm-enable-expert-parallel",
    ),
    "no redundant experts": ("run --sglang-ep-num-redundant-experts 0 --a", "run --a"),
    "redundant experts that upstream balances too": (
        "run --sglang-enable-eplb --sglang-ep-num-redundant-experts 2",
        """run --vllm-enable-eplb --vllm-eplb-config '{"num_redundant_experts":2}'""",
    ),
    "an opposite switch": (f"{SERVER} --disable-radix-cache", f"{SERVE} --no-enable-prefix-caching"),
    "no graphs in either phase": (
        "run --sglang-disable-prefill-cuda-graph --sglang-disable-decode-cuda-graph",
        "run --vllm-enforce-eager",
    ),
}

LISTED = {
    "graphs count tokens": (
        f"run --sglang-cuda-graph-bs 1 2 8 --sglang-cuda-graph-max-bs-decode 8 {DRAFT}",
        f"run --vllm-cudagraph-capture-sizes 4 8 32 --vllm-max-cudagraph-capture-size 32 {DRAFTED}",
        "--sglang-speculative-algorithm",
    ),
    "a limit that is not the largest of the sizes": (
        "run --sglang-cuda-graph-max-bs 8 --sglang-cuda-graph-bs 1 2 4",
        "run --vllm-max-cudagraph-capture-size 8 --vllm-cudagraph-capture-sizes 1 2 4",
        "refuses any limit",
    ),
    "a list that the shell makes": (
        f"run --sglang-cuda-graph-bs 1 $(seq 2 4) {DRAFT}",
        f"run --vllm-cudagraph-capture-sizes 1 $(seq 2 4) {DRAFTED}",
        "it must be `value * (steps + 1)`, with steps = 3",
    ),
    "ranks in a variable": (
        f"{SERVER} --tp 8 --dp $N --enable-dp-attention",
        f"{SERVE} --tensor-parallel-size 8 --data-parallel-size $N",
        "--tp the number was not converted",
    ),
    "less than one for each rank": (
        f"run {SPLIT} 8 --sglang-max-running-requests 4",
        "run --vllm-data-parallel-size 8 --vllm-max-num-seqs 4",
        "with ranks = 8",
    ),
    "ranks that are added later": (
        f"A=(--sglang-max-running-requests 64)\nA+=({SPLIT} 8 --a)",
        "A=(--vllm-max-num-seqs 64)\nA+=(--vllm-data-parallel-size 8 --a)",
        "may be set somewhere else",
    ),
    "ranks that are changed later": (
        f"A=({SPLIT} 8 --sglang-max-running-requests 64)\nA+=(--sglang-dp-size 2)",
        "A=(--vllm-data-parallel-size 8 --vllm-max-num-seqs 8)\nA+=(--vllm-data-parallel-size 2)",
        "also sets to another value",
    ),
    "ranks after a redirection": (
        f"{SERVER} --tp 8 > log --dp 4 --enable-dp-attention",
        f"{SERVE} --tensor-parallel-size 8 > log --dp 4 --enable-dp-attention",
        "may be set somewhere else",
    ),
    "ranks that a group overrides": (
        f"run {SPLIT} 8 --sglang-max-running-requests 64\ncat <<E\noverrides:\n  dp_size: 4\nE",
        "run --vllm-data-parallel-size 8 --vllm-max-num-seqs 8\ncat <<E\noverrides:\n  data_parallel_size: 4\nE",
        "also sets to another value",
    ),
    "an override, whose command line is not at hand": (
        "cat <<E\noverrides:\n  max_running_requests: 64\nE",
        "cat <<E\noverrides:\n  max_num_seqs: 64\nE",
        "may be set somewhere else",
    ),
    "an override that two flags bear on": (
        "cat <<E\noverrides:\n  cuda_graph_max_bs: 6\nE",
        "cat <<E\noverrides:\n  max_cudagraph_capture_size: 6\nE",
        "the number was not converted: it depends on `cuda-graph-bs` and `speculative-algorithm`",
    ),
    "the share of memory": (
        "run --sglang-mem-fraction-static 0.7",
        "run --vllm-gpu-memory-utilization 0.7",
        "smaller KV cache",
    ),
    "a suffix": ("run --sglang-context-length 1M", "run --vllm-max-model-len 1M", "power of two"),
    "a rank in a variable": (f"{SERVER} --node-rank $R", f"{SERVE} --node-rank $R", "needs --headless"),
    "an address in a variable": (
        f"{SERVER} --dist-init-addr ${{HEAD}}:5000",
        f'{SERVE} --master-addr "${{HEAD}}" --master-port 5000',
        "known only at run time",
    ),
    "an address that cannot be parted": (f"{SERVER} --dist-init-addr $A", f"{SERVE} --dist-init-addr $A", "no case"),
    "no port": (
        "python -m sglang.launch_server --model-path m",
        "python -m vllm.entrypoints.cli.main serve --model m",
        "SGLang listens on 30000",
    ),
    "experts on half of the GPUs": (
        f"{SERVER} --tp 8 --ep 4",
        f"{SERVE} --tensor-parallel-size 8 --enable-expert-parallel",
        "--ep 4",
    ),
    "experts in each replica": (
        f"{SERVER} --tp 4 --dp 2 --ep 4",
        f"{SERVE} --tensor-parallel-size 4 --data-parallel-size 2 --enable-expert-parallel",
        "--ep 4",
    ),
    "redundant experts that upstream leaves in place": (
        "run --sglang-ep-num-redundant-experts 2",
        """run --vllm-eplb-config '{"num_redundant_experts":2}' --vllm-enable-eplb""",
        "--sglang-ep-num-redundant-experts 2",
    ),
    "DeepEP's automatic mode keeps its graphs": (
        f"run {SPLIT} 8 --sglang-moe-a2a-backend deepep",
        "run --vllm-data-parallel-size 8 --vllm-all2all-backend deepep_low_latency --vllm-enable-expert-parallel",
        "--sglang-moe-a2a-backend deepep",
    ),
    "a flag's own remark": ("run --sglang-base-gpu-id 4", "run --sglang-base-gpu-id 4", "in CUDA_VISIBLE_DEVICES"),
}


@pytest.mark.parametrize(("before", "after"), CERTAIN.values(), ids=CERTAIN)
def test_converted_without_review(before, after):
    assert translated("a.sh", f"{before}\n") == f"{after}\n"
    assert asked("a.sh", f"{before}\n") == []


@pytest.mark.parametrize(("before", "after", "remark"), LISTED.values(), ids=LISTED)
def test_listed(before, after, remark):
    assert translated("a.sh", f"{before}\n") == f"{after}\n"
    assert any(remark in each for each in asked("a.sh", f"{before}\n"))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            'a = ["--sglang-enable-dp-attention", "--sglang-dp-size", "4", "--sglang-max-running-requests", "16"]',
            'a = ["--vllm-data-parallel-size", "4", "--vllm-max-num-seqs", "4"]',
        ),
        (
            "a.py",
            f'a = ("{SPLIT} 4 " "--sglang-max-running-requests 16 ")',
            'a = ("--vllm-data-parallel-size 4 " "--vllm-max-num-seqs 4 ")',
        ),
        (
            "a.py",
            'overrides = {"tp_size": 8, "dp_size": 4, "enable_dp_attention": True, "disable_radix_cache": False}',
            'overrides = {"tensor_parallel_size": 2, "data_parallel_size": 4, "enable_prefix_caching": True}',
        ),
        (
            "a.yaml",
            "overrides: {tp_size: 8, dp_size: 4, enable_dp_attention: false}",
            "overrides: {tensor_parallel_size: 8, data_parallel_size: 4}",
        ),
        ("a.md", "Use `--sglang-disable-radix-cache` here.", "Use `--no-vllm-enable-prefix-caching` here."),
        ("a.md", "Then --sglang-max-running-requests limits it.", "Then --vllm-max-num-seqs limits it."),
    ],
)
def test_in_each_syntax(path, before, after):
    assert translated(path, f"{before}\n") == f"{after}\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'a.append("--sglang-max-running-requests")\n'),
        ("a.py", "n = args.sglang_max_running_requests\n"),
        ("a.toml", 'a = ["--sglang-cuda-graph-max-bs", "8"]\n'),
        ("a.py", 'a.append("--sglang-mem-fraction-static")\n'),
    ],
)
def test_a_number_that_no_command_shows_is_listed(path, text):
    assert asked(path, text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("python -m M --port 1", "python -m N serve --port 1"),
        ('python -m "M" --port 1', 'python -m "N" "serve" --port 1'),
        ("python -m \\\n  M\nserver_is_up", "python -m \\\n  N \\\n  serve\nserver_is_up"),
        ('CMD ["python", "-m", "M"]', 'CMD ["python", "-m", "N", "serve"]'),
        ("python -m N bench latency", "python -m N bench latency"),
    ],
)
def test_the_server_gets_its_subcommand(before, after):
    before, after = (
        text.replace("-m M", "-m sglang.launch_server")
        .replace('"M"', '"sglang.launch_server"')
        .replace(" M\n", " sglang.launch_server\n")
        .replace("N", "vllm.entrypoints.cli.main")
        for text in (before, after)
    )
    assert translated("a.sh", f"{before}\n") == f"{after}\n"


START = 'def start():\n    cmd = ["python", "-m", "sglang.launch_server", "--port", "1"]\n'


@pytest.mark.parametrize(
    ("more", "is_followed"),
    [
        ('\n    # size\n    if big:\n        cmd += ["--tp", "2"]\n', True),
        ('    cmd.extend(["--tp", "2"])\n', True),
        ('    other += ["--tp", "2"]\n', False),
        ('    cmd = ["bench"]\n    cmd += ["--tp", "2"]\n', False),
        ('    for cmd in others:\n        cmd += ["--tp", "2"]\n', False),
        ('def measure(cmd):\n    cmd += ["--tp", "2"]\n', False),
    ],
)
def test_a_list_that_is_added_to_a_servers_is_translated_with_it(more, is_followed):
    assert ("--tensor-parallel-size" in translated("a.py", START + more)) == is_followed
    assert any("not all written in one command" in each for each in asked("a.py", START + more))


@pytest.mark.parametrize(("use", "is_written"), [("Popen(cmd)", True), ('Popen(cmd); system(" ".join(cmd))', False)])
def test_json_goes_into_a_list_that_is_only_run(use, is_written):
    source = f'{START}    cmd += ["--grammar-backend", "outlines"]\n    {use}\n    print(" ".join(names))\n'
    assert ("--structured-outputs-config" in translated("a.py", source)) == is_written


def test_a_formula_needs_no_family():
    rules = custom(
        "kind: flag, from: --minutes, to: --seconds, reads: {extra: --grace}, adjust: [{number: value * 60 + extra}]"
    )
    assert translated("a.sh", "run --minutes 2 --grace 5\n", rules) == "run --seconds 125 --grace 5\n"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("adjust: [{number: value / 2}]", "is not a formula"),
        ("adjust: [{number: 'exit()'}]", "is not a formula"),
        ("adjust: [{number: 2 ** value}]", "is not a formula"),
        ("adjust: [{number: value // ranks}]", "uses `ranks`, which the rule does not read"),
        ("adjust: [{when: {ranks: .+}}]", "uses `ranks`, which the rule does not read"),
        ("adjust: [{when: {value: '('}}]", "not a regular expression"),
        ("drop: true, adjust: [{ask: why}]", "two actions"),
        ("takes: none, adjust: [{ask: why}]", "keeps its value"),
        ("reads: {value: --b}", "cannot stand under `reads`"),
        ("negate: true, to: --b", "turns one switch into another"),
        ("cases: [{when: {--a: <other>}}]", "uses `other`"),
    ],
)
def test_a_wrong_rule_is_refused(entry, message):
    with pytest.raises(SyncbotError, match=message):
        custom(f"kind: flag, from: --a, {entry}")
