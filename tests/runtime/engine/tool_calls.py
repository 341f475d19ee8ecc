"""Writes tool calls as each family of models does. The keys of `WRITERS` are SGLang's names for their parsers."""

import json

BAR = "\N{FULLWIDTH VERTICAL LINE}"


def plain(value):
    return value if isinstance(value, str) else json.dumps(value)


def writer(call, argument=None, around="%s", between=""):
    """`call` is a template with NAME, NUMBER, and either JSON or ARGUMENTS. `argument` writes one of the latter."""

    def write(calls):
        texts = []
        for number, (name, values) in enumerate(calls):
            text = call.replace("NAME", name).replace("NUMBER", str(number)).replace("JSON", json.dumps(values))
            texts.append(text.replace("ARGUMENTS", argument(values)) if argument else text)
        return around % between.join(texts)

    return write


def each(template):
    return lambda values: "".join(template % (key, plain(value)) for key, value in values.items())


def keywords(values):
    return ", ".join(f"{key}={value!r}" for key, value in values.items())


def deepseek(text):
    return text.replace("|", BAR).replace("_", "\N{LOWER ONE EIGHTH BLOCK}")


def dsml(block):
    def arguments(values):
        template = f'<{BAR}DSML{BAR}parameter name="%s" string="%s">%s</{BAR}DSML{BAR}parameter>\n'
        return "".join(template % (key, plain(isinstance(value, str)), plain(value)) for key, value in values.items())

    call = '<|DSML|invoke name="NAME">\nARGUMENTS</|DSML|invoke>\n'
    return writer(call.replace("|", BAR), arguments, f"<|DSML|{block}>\n%s</|DSML|{block}>".replace("|", BAR))


def gemma(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{gemma(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(gemma, value))}]"
    return f'<|"|>{value}<|"|>' if isinstance(value, str) else json.dumps(value)


OBJECT = '{"name": "NAME", "arguments": JSON}'
HERMES = writer(f"<tool_call>\n{OBJECT}\n</tool_call>", between="\n")
QWEN3_CALL = "<tool_call>\n<function=NAME>\nARGUMENTS</function>\n</tool_call>"
QWEN3 = writer(QWEN3_CALL, each("<parameter=%s>\n%s\n</parameter>\n"), between="\n")
KEY_AND_VALUE = each("<arg_key>%s</arg_key>\n<arg_value>%s</arg_value>\n")
GLM = writer("<tool_call>NAME\nARGUMENTS</tool_call>", KEY_AND_VALUE, between="\n")
DEEPSEEK_CALLS = deepseek("<|tool_calls_begin|>%s<|tool_calls_end|>")

WRITERS = {
    "apertus2509": writer('{"NAME": JSON}', around="<|tools_prefix|>[%s]<|tools_suffix|>", between=", "),
    "deepseekv3": writer(
        deepseek("<|tool_call_begin|>function<|tool_sep|>NAME\n```json\nJSON\n```<|tool_call_end|>"),
        around=DEEPSEEK_CALLS,
        between="\n",
    ),
    "deepseekv31": writer(deepseek("<|tool_call_begin|>NAME<|tool_sep|>JSON<|tool_call_end|>"), around=DEEPSEEK_CALLS),
    "deepseekv32": dsml("function_calls"),
    "deepseekv4": dsml("tool_calls"),
    "gemma4": writer("<|tool_call>call:NAMEARGUMENTS<tool_call|>", gemma),
    "gigachat3": writer(f"<|function_call|>{OBJECT}"),
    "glm": GLM,
    "glm45": GLM,
    "glm47": writer("<tool_call>NAMEARGUMENTS</tool_call>", each("<arg_key>%s</arg_key><arg_value>%s</arg_value>")),
    "hermes": HERMES,
    "hunyuan": writer(
        "<tool_call>NAME<tool_sep>\nARGUMENTS</tool_call>\n", KEY_AND_VALUE, around="<tool_calls>\n%s</tool_calls>"
    ),
    "kimi_k2": writer(
        "<|tool_call_begin|>functions.NAME:NUMBER<|tool_call_argument_begin|>JSON<|tool_call_end|>",
        around="<|tool_calls_section_begin|>%s<|tool_calls_section_end|>",
    ),
    "lfm2": writer("NAME(ARGUMENTS)", keywords, "<|tool_call_start|>[%s]<|tool_call_end|>", ", "),
    "llama3": writer('{"name": "NAME", "parameters": JSON}', around="<|python_tag|>%s", between=";"),
    "mimo": writer(QWEN3_CALL, each("<parameter=%s>%s</parameter>\n"), between="\n"),
    "minicpm5": writer('<function name="NAME">ARGUMENTS</function>', each('<param name="%s">%s</param>')),
    "minimax-m2": writer(
        '<invoke name="NAME">\nARGUMENTS</invoke>\n',
        each('<parameter name="%s">%s</parameter>\n'),
        "<minimax:tool_call>\n%s</minimax:tool_call>",
    ),
    "mistral": writer(OBJECT, around="[TOOL_CALLS] [%s]", between=", "),
    "poolside_v1": GLM,
    "pythonic": writer("NAME(ARGUMENTS)", keywords, "[%s]", ", "),
    "qwen": HERMES,
    "qwen25": HERMES,
    "qwen3_coder": QWEN3,
    "step3": writer(
        '<|tool_call_begin|>function<|tool_sep|><steptml:invoke name="NAME">ARGUMENTS</steptml:invoke>'
        "<|tool_call_end|>".replace("|", BAR),
        each('<steptml:parameter name="%s">%s</steptml:parameter>'),
        "<|tool_calls_begin|>%s<|tool_calls_end|>".replace("|", BAR),
    ),
    "step3p5": QWEN3,
}
