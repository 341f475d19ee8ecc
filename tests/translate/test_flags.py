"""Flags are translated wherever they sit, in the quoting of that place."""

import pytest

from tests.translate.helpers import asked, custom, shipped, translated

FOLD = "--sglang-ep-num-redundant-experts"
JSON = '{"num_redundant_experts":8}'
DROP = "--sglang-page-size 4"

CASES = {
    "array line": ("a.sh", f"A=(\n  --a\n  {DROP}  # why\n  --b\n)\n", "A=(\n  --a\n  --b\n)\n"),
    "array on one line": ("a.sh", f"A=({DROP} --b)\n", "A=(--b)\n"),
    "a switch does not swallow an expansion": ("a.sh", 'run --sglang-enable-metrics "${B[@]}"\n', 'run "${B[@]}"\n'),
    "middle of a continued command": ("a.sh", f"run \\\n  {DROP} \\\n  --b\n", "run \\\n  --b\n"),
    "end of a continued command": ("a.sh", f"run \\\n  {DROP} \\\n  --sglang-enable-metrics\nnext\n", "run\nnext\n"),
    "before a redirection": ("a.sh", f"run {DROP} > log &\n", "run > log &\n"),
    "value on the next line": ("a.sh", "run --sglang-page-size \\\n  4 --b\n", "run --b\n"),
    "value after =": (
        "a.sh",
        "run --sglang-page-size=4 --sglang-attention-backend=fa3\n",
        "run --vllm-attention-backend=FLASH_ATTN\n",
    ),
    "quoted items": ("a.sh", 'A=("--sglang-page-size" "4" "--b")\n', 'A=("--b")\n'),
    "crlf": (
        "a.sh",
        f"A=(\r\n  {FOLD} 8\r\n  {DROP}\r\n)\r\n",
        f"A=(\r\n  --vllm-eplb-config '{JSON}'\r\n  --vllm-enable-eplb\r\n)\r\n",
    ),
    "inside ssh": (
        "a.sh",
        f'ssh n "python t.py {FOLD} 8"\n',
        'ssh n "python t.py --vllm-eplb-config \'{\\"num_redundant_experts\\":8}\' --vllm-enable-eplb"\n',
    ),
    "in a variable": (
        "a.sh",
        f'A="{FOLD} $N"\n',
        'A="--vllm-eplb-config {\\"num_redundant_experts\\":$N} --vllm-enable-eplb"\n',
    ),
    "commented out": (
        "a.sh",
        f"A=(\n  # {FOLD} 8\n)\n",
        f"A=(\n  # --vllm-eplb-config '{JSON}'\n  # --vllm-enable-eplb\n)\n",
    ),
    "one switch for two rules": (
        "a.sh",
        "run --sglang-ep-size 4 --sglang-deepep-mode normal\n",
        "run --vllm-enable-expert-parallel --vllm-all2all-backend deepep_high_throughput\n",
    ),
    "a here-document": (
        "a.sh",
        "cat <<E\noverrides:\n  ep_size: 4\n  dp_size: $N\nE\n",
        "cat <<E\noverrides:\n  enable_expert_parallel: true\n  data_parallel_size: $N\nE\n",
    ),
    "a false switch": ("a.yaml", "overrides:\n  disable_piecewise_cuda_graph: false\n  x: 1\n", "overrides:\n  x: 1\n"),
    "another program's keys": ("a.yaml", "overrides:\n  lr: 1\npage_size: 2\n", "overrides:\n  lr: 1\npage_size: 2\n"),
    "adjacent strings": ("a.py", f'A = "--a " "{DROP} " "--b "\n', 'A = "--a " "--b "\n'),
    "the only string": ("a.py", f'A += "{DROP} "\n', 'A += ""\n'),
    "a string that separates": ("a.py", f'A += " {DROP} "\n', 'A += " "\n'),
    "single quotes": ("a.py", f"A = '{FOLD} 8'\n", f"A = '--vllm-eplb-config \\'{JSON}\\' --vllm-enable-eplb'\n"),
    "an f-string": (
        "a.py",
        f'A = f"{FOLD} {{n + 1}} "\n',
        'A = f"--vllm-eplb-config \'{{\\"num_redundant_experts\\":{n + 1}}}\' --vllm-enable-eplb "\n',
    ),
    "an f-string that loses its field": (
        "a.py",
        'A = f"--sglang-ep-size {n} " f"--b {n}" f"--c"\n',
        'A = "--vllm-enable-expert-parallel " f"--b {n}" f"--c"\n',
    ),
    "a string that is split at spaces": (
        "a.py",
        f'A = "{FOLD} 8".split()\n',
        'A = "--vllm-eplb-config {\\"num_redundant_experts\\":8} --vllm-enable-eplb".split()\n',
    ),
    "a shell variable is no field": ("a.py", 'A = "--sglang-page-size ${N} --b"\n', 'A = "--b"\n'),
    "a list": (
        "a.py",
        f'A = ["{FOLD}", "8", "--b"]\n',
        f'A = ["--vllm-eplb-config", \'{JSON}\', "--vllm-enable-eplb", "--b"]\n',
    ),
    "a list with an expression": (
        "a.py",
        f'A = ["{FOLD}", str(n)]\n',
        'A = ["--vllm-eplb-config", f\'{{"num_redundant_experts":{str(n)}}}\', "--vllm-enable-eplb"]\n',
    ),
    "a tuple stays one": ("a.py", 'A = ("--b", "--sglang-enable-metrics")\n', 'A = ("--b", )\n'),
    "a dict": (
        "a.py",
        'A = {"overrides": {"ep_size": 2, "page_size": 1}}\n',
        'A = {"overrides": {"enable_expert_parallel": True}}\n',
    ),
    "a definition and its attribute": (
        "a.py",
        'p.add_argument("--sglang-context-length")\ngetattr(args, "sglang_context_length")\n',
        'p.add_argument("--vllm-max-model-len")\ngetattr(args, "vllm_max_model_len")\n',
    ),
    "a listing": (
        "a.md",
        "```\n--sglang-moe-a2a-backend deepep\n--sglang-deepep-mode normal\n```\n",
        "```\n--vllm-all2all-backend deepep_high_throughput\n--vllm-enable-expert-parallel\n```\n",
    ),
    "a code span": ("a.md", "Don't forget `--sglang-ep-size 4`.", "Don't forget `--vllm-enable-expert-parallel`."),
    "a server's bare flags": (
        "a.md",
        "    python -m sglang.launch_server --tp 2 \\\n      --page-size 4\n",
        "    python -m vllm.entrypoints.cli.main serve --tensor-parallel-size 2\n",
    ),
    "bare flags of another command": ("a.sh", "other --page-size 4 --tp 2\n", "other --page-size 4 --tp 2\n"),
}

LEFT_FOR_REVIEW = {
    "a case pattern": ("a.sh", "case $1 in\n  --sglang-enable-metrics) on=1 ;;\nesac\n"),
    "a test": ("a.sh", 'if [[ $1 == "--sglang-enable-metrics" ]]; then :; fi\n'),
    "a comparison": ("a.py", 'assert "--sglang-enable-metrics" in argv\n'),
    "a message": ("a.py", 'raise E("--sglang-enable-metrics is required")\n'),
    "a sentence": ("a.md", "Turn on `--sglang-enable-metrics` first."),
    "a format template": ("a.py", 'A = "--sglang-page-size {} --b {}".format(1, 2)\n'),
    "a template's field in a fold": ("a.py", 'A = "--sglang-ep-size %d --b %d" % (1, 2)\n'),
    "a template that is filled in later": ("a.py", 'A = "--sglang-page-size {} --b {}"\n'),
    "JSON in a template": ("a.py", 'A = "--sglang-disable-piecewise-cuda-graph --b {b}"\n'),
    "a raw string": ("a.py", f'A = r"{FOLD} 8"\n'),
    "half a fold": ("a.sh", "a --sglang-speculative-algorithm EAGLE\nb --sglang-speculative-num-steps 2\n"),
    "an attribute of a dropped flag": ("a.py", "size = args.sglang_page_size\n"),
    "an unknown flag": ("a.sh", "run --sglang-page-sizes 4\n"),
}


@pytest.mark.parametrize(("path", "before", "after"), CASES.values(), ids=CASES)
def test_translated(path, before, after):
    assert translated(path, before) == after


@pytest.mark.parametrize(("path", "text"), LEFT_FOR_REVIEW.values(), ids=LEFT_FOR_REVIEW)
def test_left_for_review(path, text):
    assert translated(path, text) == text
    assert asked(path, text)


def test_whole_flags_need_no_family():
    rules = custom("kind: flag, from: --old-size, to: --size", "kind: flag, from: --gone, drop: true, takes: none")

    assert translated("a.py", 'A = f"--gone --old-size {args.old_size}"\n', rules) == 'A = f"--size {args.size}"\n'


def test_each_line_knows_its_upstream_line():
    result = shipped().translate("a.sh", f"A=(\n  {DROP}\n  {FOLD} 8\n  --sglang-config x\n)\n".encode())

    assert [result.upstream_line(line) for line in range(1, 6)] == [1, 3, 3, 4, 5]
    assert [(firing.line, firing.action) for firing in result.firings] == [
        (2, "dropped"),
        (3, "review"),
        (4, "changed"),
    ]
