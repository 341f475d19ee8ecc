"""Flag rules in the corners of the shell's syntax."""

import pytest

from tests.translate.helpers import asked, translated

DROPPED = "--sglang-page-size 4"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run --sglang-cuda-graph-bs 1 2 2>&1\n", "run --vllm-cudagraph-capture-sizes 1 2 2>&1\n"),
        ("run --sglang-enable-metrics 2>log\n", "run 2>log\n"),
        (f'A="$(run {DROPPED} --b)"\n', 'A="$(run --b)"\n'),
        (f"A=$(\n  # it's )\n  run {DROPPED} --b\n)\n", "A=$(\n  # it's )\n  run --b\n)\n"),
        (f"cat <(run {DROPPED} --b)\n", "cat <(run --b)\n"),
        (f"run {DROPPED}\\\n2 --b\n", "run --b\n"),
    ],
)
def test_a_flag_is_rewritten(before, after):
    assert translated("a.sh", before) == after


@pytest.mark.parametrize(
    "text",
    ["[[ -n $a || $b == --sglang-enable-metrics ]]\n", "case $1 in\n  a|--sglang-enable-metrics) b ;;\nesac\n"],
)
def test_a_flag_that_is_only_compared_is_not_dropped(text):
    assert "-enable-metrics" in translated("a.sh", text)
    assert asked("a.sh", text)


def test_json_of_several_lines_goes_with_its_flag():
    page = "```bash\nrun --a \\\n  --sglang-page-size '{\n    \"b\": 1\n  }' \\\n  --c\n```\n"
    assert translated("a.md", page) == "```bash\nrun --a \\\n  --c\n```\n"
