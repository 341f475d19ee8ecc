"""Upstream's parser classes on vLLM's real parsers. No engine is started.

The values are what SGLang 0.5.15 returns, unless a test says otherwise.
"""

import importlib
import json

import pytest
from rollout_runtime.compat import parsers, vllm_parsers
from rollout_runtime.compat.parser_names import NEED_TOKEN_IDS, NEED_TOKENIZER, RENAMED, TAGGED
from rollout_runtime.compat.parsers import Function, FunctionCallParser, ReasoningParser, Tool
from rollout_runtime.compat.vllm_parsers import check_parser_name
from rollout_runtime.errors import InvalidRequest
from tool_calls import HERMES, QWEN3, WRITERS

pytestmark = pytest.mark.newest

TYPES = {"city": "string", "zip": "string", "days": "integer", "scale": "number", "metric": "boolean", "tags": "array"}
PROPERTIES = {name: {"type": kind} for name, kind in TYPES.items()}
PROPERTIES["where"] = {"type": "object", "properties": {"x": {"type": "integer"}}}
TOOLS = [
    Tool(function=Function(name="clock")),
    Tool(type="function", function=Function(name="weather", parameters={"type": "object", "properties": PROPERTIES})),
]
OSLO = ("weather", {"city": "Oslo"})
LIMA = ("weather", {"city": "Lima", "days": 2})


def parse(name, text):
    rest, calls = FunctionCallParser(tools=TOOLS, tool_call_parser=name).parse_non_stream(text)
    return rest, [(call.name, json.loads(call.parameters)) for call in calls]


def split(name, text, **options):
    return ReasoningParser(model_type=name, stream_reasoning=False, **options).parse_non_stream(text)


@pytest.mark.parametrize("name", WRITERS)
def test_arguments_come_back_with_the_types_of_the_schema(name):
    values = {"city": "São Paulo", "zip": "12345", "days": 3, "scale": 1.5, "metric": True}
    if name != "step3":  # vLLM leaves its lists and objects as text
        values |= {"tags": ["a", "b"], "where": {"x": 1}}
    rest, calls = parse(name, "Let me look." + WRITERS[name]([("weather", values)]))
    assert (rest, json.dumps(calls)) == ("Let me look.", json.dumps([("weather", values)]))


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"gigachat3"}))  # that format has one call a turn
def test_several_calls_keep_their_order(name):
    assert parse(name, WRITERS[name]([OSLO, LIMA])) == ("", [OSLO, LIMA])


@pytest.mark.parametrize("name", WRITERS)
def test_a_text_without_a_call_stays_whole(name):
    text = ' Try {"name": "weather", "parameters": {}} or [this].\n'
    assert not FunctionCallParser(TOOLS, name).has_tool_call(text)
    assert parse(name, text) == (text, [])


@pytest.mark.parametrize("name", WRITERS)
def test_a_call_that_was_cut_short_is_no_call(name):
    """For Qwen3's format, SGLang returns the part of the value that there is."""
    text = WRITERS[name]([OSLO]).partition("slo")[0]
    assert FunctionCallParser(TOOLS, name).has_tool_call(text)
    assert parse(name, text) == (text, [])


@pytest.mark.parametrize("name", ["qwen25", "qwen3_coder", "glm47", "kimi_k2", "deepseekv32", "minimax-m2"])
def test_a_whole_call_before_one_that_was_cut_short_counts(name):
    assert parse(name, WRITERS[name]([OSLO, LIMA]).partition("Lima")[0])[1] == [OSLO]


@pytest.mark.parametrize("broken", ['{"name": "weather", "arguments": {"city": }}', "weather", '{"arguments": {}}'])
def test_a_malformed_call_costs_only_itself(broken):
    text = f"<tool_call>\n{broken}\n</tool_call>\n"
    assert parse("qwen25", text) == (text, [])
    assert parse("qwen25", f"{HERMES([OSLO])}\n{text}{HERMES([LIMA])}") == ("", [OSLO, LIMA])


@pytest.mark.parametrize("name, is_kept", [("qwen25", False), ("glm45", False), ("qwen3_coder", True)])
def test_a_tool_that_was_not_offered(name, is_kept):
    unknown = ("launch", {"what": "it"})
    assert parse(name, WRITERS[name]([unknown, OSLO]))[1] == [unknown] * is_kept + [OSLO]


@pytest.mark.parametrize("name, rest", [("qwen25", "Look."), ("qwen3_coder", "Look.\n"), ("glm47", "Look.\nDone.")])
def test_what_is_left_beside_the_calls(name, rest):
    assert parse(name, f"Look.\n{WRITERS[name]([OSLO])}Done.") == (rest, [OSLO])


@pytest.mark.parametrize("name, index", [("qwen25", 1), ("qwen3_coder", 0)])
def test_a_call_dumps_as_upstream_reads_it(name, index):
    _, (call,) = FunctionCallParser(TOOLS, name).parse_non_stream(WRITERS[name]([OSLO]))
    assert call.model_dump() == {"tool_index": index, "name": "weather", "parameters": '{"city": "Oslo"}'}


def test_without_tools_nothing_is_a_call():
    parser, text = FunctionCallParser([], "qwen25"), HERMES([OSLO])
    assert (parser.has_tool_call(text), parser.parse_non_stream(text)) == (False, (text, []))


def test_mistrals_newer_format_is_told_from_the_text():
    assert parse("mistral", '[TOOL_CALLS]weather[ARGS]{"city": "Oslo"}') == ("", [OSLO])


def test_a_format_that_only_vllm_knows():
    text = "Look." + QWEN3([LIMA]).replace("tool_call>", "seed:tool_call>")
    assert FunctionCallParser(TOOLS, "seed_oss").has_tool_call(text)
    assert parse("seed_oss", text) == ("Look.", [LIMA])


def test_a_turn_of_a_coding_agent_keeps_its_code_to_the_byte():
    code = ("weather", {"city": '    if a < b:\n        print("</think><think>")\n'})
    reasoning, rest = split("qwen3", f"<think>\nPlan.\n</think>\n\nWriting.\n\n{QWEN3([code])}<|im_end|>")
    assert (reasoning, parse("qwen3_coder", rest)) == ("\nPlan.\n", ("\n\nWriting.\n\n", [code]))


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("qwen3", "Just an answer.", ("", "Just an answer.")),
        ("qwen3", "", ("", "")),
        ("qwen3", "<think>Cut sh", ("Cut sh", "")),
        ("qwen3", "<think>Ask.<tool_call>x", ("Ask.", "<tool_call>x")),
        ("qwen3", "<think>Or <tool_call>x</tool_call>?</think>No.", ("Or <tool_call>x</tool_call>?", "No.")),
        # The opening tag was in the prompt. Under the first name upstream splits the text itself.
        ("qwen3", "Plan.</think>Answer.", ("", "Plan.</think>Answer.")),
        ("qwen3-thinking", "Plan.</think>Answer.", ("Plan.", "Answer.")),
        ("qwen3-thinking", "Cut sh", ("Cut sh", "")),
        ("DeepSeek-R1", "Plan.</think>Answer.", ("Plan.", "Answer.")),
        ("deepseek_r1", "Cut sh", ("Cut sh", "")),
        ("deepseek-v3", "<think>Plan.</think>Answer.", ("Plan.", "Answer.")),
        ("minimax-append-think", "Plan.</think>Answer.", ("", "<think>Plan.</think>Answer.")),
        ("gemma4", "<|channel>thought\nPlan.<channel|>Answer.", ("Plan.", "Answer.")),
        ("mistral", "[THINK]Plan.[/THINK]Answer.", ("Plan.", "Answer.")),
        # Only vLLM has this one.
        ("granite", "Here is my thought process:Plan.Here is my response:Answer.", ("Plan.", "Answer.")),
    ],
)
def test_reasoning(name, text, expected):
    assert split(name, text) == expected


@pytest.mark.parametrize("name", sorted(TAGGED))
def test_reasoning_between_tags_wherever_the_first_one_stood(name):
    parser = vllm_parsers.reasoning_parser(name)
    text = f"Plan.{parser.reasoning_end_str}Answer."
    assert split(name, parser.reasoning_start_str + text) == ("Plan.", "Answer.")
    assert split(name, text, force_reasoning=True) == ("Plan.", "Answer.")


def test_every_parser_of_vllm_works_without_the_models_tokenizer():
    from vllm.reasoning import ReasoningParserManager
    from vllm.tool_parsers import ToolParserManager

    refused = (
        NEED_TOKEN_IDS | NEED_TOKENIZER | {"cohere_command3", "cohere_command4"}
    )  # those need a package of Cohere's
    for name in {*ReasoningParserManager.list_registered(), *RENAMED["reasoning"]} - refused:
        assert "Hello" in "".join(split(name, "Hello")), name
    for name in {*ToolParserManager.list_registered(), *RENAMED["tool-call"]} - refused:
        assert parse(name, "Hello") == ("Hello", []), name


def test_a_name_is_checked_and_given_as_vllms():
    assert [check_parser_name("tool-call", name) for name in ("qwen25", "hermes")] == ["hermes", "hermes"]
    assert check_parser_name("reasoning", "deepseek-r1") == "deepseek_r1"


@pytest.mark.parametrize(
    "kind, name, message",
    [
        ("tool-call", "trinity", "no tool-call parser for 'trinity'.*Use one of .*qwen25"),
        ("tool-call", "qwen3-coder", "nearest name is qwen3_coder"),
        ("tool-call", "gpt-oss", "only from token ids"),
        ("reasoning", "kimi", "no reasoning parser for 'kimi'"),
        ("reasoning", "openai_gptoss", "only from token ids"),
    ],
)
def test_a_name_without_a_counterpart_is_refused(kind, name, message):
    with pytest.raises(InvalidRequest, match=message):
        check_parser_name(kind, name)
    with pytest.raises(ValueError, match=message):
        ReasoningParser(name) if kind == "reasoning" else FunctionCallParser(TOOLS, name)


def test_a_stream_is_refused():
    for parser in (ReasoningParser("qwen3"), FunctionCallParser(TOOLS, "qwen25")):
        with pytest.raises(InvalidRequest, match="parse_non_stream"):
            parser.parse_stream_chunk("a")


@pytest.mark.parametrize(
    "path",
    [
        "Tool",
        "Function",
        "reasoning_parser.ReasoningParser",
        "function_call_parser.FunctionCallParser",
        "core_types.ToolCallItem",
    ],
)
def test_the_names_that_earlier_rules_wrote_lead_here(path):
    module, _, name = f"rollout_runtime.compat.unmapped.output_parsers.{path}".rpartition(".")
    assert getattr(importlib.import_module(module), name) is getattr(parsers, name)


@pytest.mark.parametrize("name", ["glm45", "glm47"])
def test_an_argument_whose_schema_names_no_type_is_read_as_json(name):
    properties = {"text": {"type": "string"}, "point": {"$ref": "#/$defs/Point"}, "any": {}}
    schema = {"type": "object", "$defs": {"Point": {"type": "object"}}, "properties": properties}
    arguments = {"text": "[1]", "point": {"x": 1}, "any": [1]}
    parser = FunctionCallParser([Tool(function=Function(name="plot", parameters=schema))], name)
    (call,) = parser.parse_non_stream(WRITERS[name]([("plot", arguments)]))[1]
    assert json.loads(call.parameters) == arguments
