"""Generated commands are run by the real shell and the real Python, before and after translation."""

import ast
import json
import shlex
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from syncbot.text.syntax_faults import is_well_formed
from tests.translate.helpers import shipped, translated

SEEDED = settings(derandomize=True, deadline=None, max_examples=120, database=None)

# Each option as upstream's arguments, and the arguments that the fork's program must receive.
OPTIONS = [
    (["--plain", "a b"], ["--plain", "a b"]),
    (["--quote", "it's"], ["--quote", "it's"]),
    (["--hash", "#1;(x)"], ["--hash", "#1;(x)"]),
    (["--sglang-dp-size", "2"], ["--vllm-data-parallel-size", "2"]),
    (["--sglang-page-size", "4"], []),
    (["--sglang-enable-metrics"], []),
    (["--sglang-ep-size", "8"], ["--vllm-enable-expert-parallel"]),
    (["--sglang-attention-backend", "triton"], ["--vllm-attention-backend", "TRITON_ATTN"]),
    (
        ["--sglang-ep-num-redundant-experts", "3"],
        ["--vllm-eplb-config", '{"num_redundant_experts":3}', "--vllm-enable-eplb"],
    ),
]
options = st.lists(st.sampled_from(OPTIONS), min_size=1, max_size=6, unique_by=str)
SHOW = "show() { printf '%s\\0' \"$@\"; }; export -f show\n"


def expected(chosen):
    return ["first", *(word for _, after in chosen for word in after)]


def joined(chosen, separators):
    return "".join(separator + shlex.join(before) for (before, _), separator in zip(chosen, separators, strict=False))


def separators(*choices):
    return st.lists(st.sampled_from(choices), min_size=6, max_size=6)


def received(script):
    done = subprocess.run(["bash", "-c", SHOW + translated("a.sh", script)], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout.split("\0")[:-1]


@SEEDED
@given(options, separators(" ", "  ", " \\\n  "), st.sampled_from(["\n", " # it's done\n", "; true\n", " | cat\n", ""]))
def test_a_command(chosen, gaps, ending):
    assert received(f"show first{joined(chosen, gaps)}{ending}") == expected(chosen)


@SEEDED
@given(options, separators(" ", "\n  ", "\n\n  # don't )\n  ", "  # so\n  "), st.sampled_from(["", "\n", " # end\n"]))
def test_an_array(chosen, gaps, ending):
    assert received(f'A=(first{joined(chosen, gaps)}{ending})\nshow "${{A[@]}}"\n') == expected(chosen)


@SEEDED
@given(options, separators(" ", " \\\n  "))
def test_a_command_inside_quotes(chosen, gaps):
    inner = joined(chosen, gaps).replace('"', '\\"')
    assert received(f'bash -c "X=1 show first{inner}"\n') == expected(chosen)


@SEEDED
@given(
    options, separators(" ", "\n    ", "  # so\n    "), st.sampled_from([json.dumps, repr, lambda text: f"f{text!r}"])
)
def test_adjacent_python_strings(chosen, gaps, literal):
    pieces = "".join(gap + literal(shlex.join(before) + " ") for (before, _), gap in zip(chosen, gaps, strict=False))
    value = eval(translated("a.py", f"A = ({pieces}\n)").removeprefix("A = "))
    assert ["first", *shlex.split(value)] == expected(chosen)


@SEEDED
@given(options, separators(", ", ",\n    ", ",  # so\n    "), st.sampled_from(["", ",", ",\n"]))
def test_a_python_list(chosen, gaps, ending):
    items = "".join(gap + ", ".join(map(json.dumps, before)) for (before, _), gap in zip(chosen, gaps, strict=False))
    assert ast.literal_eval(translated("a.py", f'["first"{items}{ending}]')) == expected(chosen)


FRAGMENTS = [
    *" \n\\\"'`()[]{}#,:;=$",
    "\r\n",
    "$(",
    "<<E\n",
    "\nE\n",
    "```\n",
    '"""',
    'f"',
    "é",
    "x",
    "1",
    "overrides:",
]
FRAGMENTS += ["\n  ep_size: 2", "pkill -9 sglang", "sglang.launch_server", "--tp 1", "/flush_cache", "get("]
FRAGMENTS += [" ".join(before) for before, _ in OPTIONS]


@settings(SEEDED, max_examples=1500)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.sampled_from(["sh", "py", "md", "yaml", "json"])
)
def test_any_text_is_translated_without_a_crash_or_a_break(text, suffix):
    result = shipped().translate(f"a.{suffix}", text.encode())

    language = {"py": "python", "sh": "shell", "md": "prose"}.get(suffix, suffix)
    assert is_well_formed(language, result.data.decode()) or not is_well_formed(language, text)
    assert result.origins is None or len(result.origins) == result.data.count(b"\n") + 1
