"""Which of vLLM's parsers stands for each of SGLang's, and what SGLang does with the same format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal["reasoning", "tool-call"]


@dataclass(frozen=True)
class CallFormat:
    opening: str
    """A regular expression for where the calls begin."""
    closing: str = ""
    """One for where a call ends. Many of vLLM's parsers return a call that was cut short, less some arguments."""
    checks_names: bool = True
    """A call to a tool that was not offered is left out."""
    numbers_calls: bool = False
    """`tool_index` counts the calls. Otherwise it is the tool's place among those offered."""
    strips_text: bool = True
    keeps_text_after: bool = False


# The names that differ. The others are the same in both.
RENAMED: Mapping[Kind, Mapping[str, str]] = {
    "reasoning": {
        "deepseek-r1": "deepseek_r1",
        "deepseek-v3": "deepseek_v3",
        "deepseek-v4": "deepseek_v4",
        "hunyuan": "hy_v3",
        "interns1": "qwen3",
        "minimax": "minimax_m2",
        "minimax-append-think": "minimax_m2_append_think",
        "nemotron_3": "nemotron_v3",
        "qwen3-thinking": "qwen3",
    },
    "tool-call": {
        "apertus2509": "apertus",
        "deepseekv3": "deepseek_v3",
        "deepseekv31": "deepseek_v31",
        "deepseekv32": "deepseek_v32",
        "deepseekv4": "deepseek_v4",
        "glm": "glm45",
        "hunyuan": "hy_v3",
        "interns1": "internlm",
        "llama3": "llama3_json",
        "minimax-m2": "minimax_m2",
        "qwen": "hermes",
        "qwen25": "hermes",
    },
}
# vLLM has these, but they cannot work on text.
NEED_TOKEN_IDS = frozenset({"gpt-oss", "openai", "openai_gptoss"})
# These read the format from the model's own tokenizer, which upstream does not hand to a parser.
NEED_TOKENIZER = frozenset({"beam", "hf"})

# vLLM's parsers for reasoning between two tags.
TAGGED = frozenset(
    {"deepseek_r1", "deepseek_v3", "deepseek_v4", "gemma4", "glm45", "glm47", "hy_v3", "kimi_k2", "mimo", "minimax_m2"}
    | {"ling3", "minimax_m3", "mistral", "nemotron_v3", "poolside_v1", "qwen3", "seed_oss", "step3", "step3p5"}
)
# Under these names the prompt always ends with the opening tag.
OPENED_BY_PROMPT = frozenset(
    {"deepseek-r1", "deepseek_r1", "minimax", "minimax_m2", "qwen3-thinking", "step3", "step3p5"}
)

_QWEN3_XML = CallFormat("<tool_call>", "</function>", checks_names=False, numbers_calls=True, strips_text=False)
# By vLLM's name. In DeepSeek's and Step's markers, a dot stands for a full-width bar.
CALL_FORMATS: Mapping[str, CallFormat] = {
    "apertus": CallFormat(r"<\|tools_prefix\|>", r"<\|tools_suffix\|>", numbers_calls=True, keeps_text_after=True),
    "deepseek_v3": CallFormat("<.tool▁calls▁begin.>"),
    "deepseek_v31": CallFormat("<.tool▁calls▁begin.>"),
    "deepseek_v32": CallFormat("<.DSML.function_calls>", "</.DSML.invoke>"),
    "deepseek_v4": CallFormat("<.DSML.tool_calls>", "</.DSML.invoke>"),
    "gemma4": CallFormat(r"<\|tool_call>", r"<tool_call\|>", checks_names=False, strips_text=False),
    "gigachat3": CallFormat(
        r"(<\|message_sep\|>\n\n)?function call<\|role_sep\|>\n|<\|function_call\|>", strips_text=False
    ),
    "glm45": CallFormat("<tool_call>", "</tool_call>"),
    "glm47": CallFormat("<tool_call>", "</tool_call>", keeps_text_after=True),
    "hermes": CallFormat("<tool_call>"),
    "hy_v3": CallFormat("<tool_calls>", "</tool_calls?>"),
    "kimi_k2": CallFormat(
        r"<\|tool_calls_section_begin\|>",
        r"<\|tool_call_end\|>",
        checks_names=False,
        numbers_calls=True,
        strips_text=False,
    ),
    "lfm2": CallFormat(r"<\|tool_call_start\|>", numbers_calls=True),
    "llama3_json": CallFormat(r"<\|python_tag\|>|\A\{", strips_text=False),
    "mimo": CallFormat("<tool_call>", "</function>", strips_text=False),
    "minicpm5": CallFormat("<function", "</function>", strips_text=False, keeps_text_after=True),
    "minimax_m2": CallFormat(
        "<minimax:tool_call>", "</invoke>|</minimax:tool_call>", strips_text=False, keeps_text_after=True
    ),
    "mistral": CallFormat(r"\[TOOL_CALLS\]"),
    "poolside_v1": CallFormat("<tool_call>", strips_text=False),
    "pythonic": CallFormat(
        r"\[[a-zA-Z]\w*\(", r"\)\s*\]", numbers_calls=True, strips_text=False, keeps_text_after=True
    ),
    "qwen3_coder": _QWEN3_XML,
    "qwen3_xml": _QWEN3_XML,
    "step3": CallFormat("<.tool_calls_begin.>", "<.tool_calls_end.>", strips_text=False, keeps_text_after=True),
    "step3p5": _QWEN3_XML,
}
