# SGLang's reasoning and tool-call parsers.
version: 1
scope: "*.py"
rules:
  - id: gap-reasoning-parser
    kind: module
    reason: vLLM's reasoning parsers need a tokenizer and a chat request.
    from: sglang.srt.parser
    to: rollout_runtime.compat.unmapped.output_parsers
    gap: output-parsers
    review: true
    examples:
      - file: parse.py
        before: from sglang.srt.parser import reasoning_parser
        after: from rollout_runtime.compat.unmapped.output_parsers import reasoning_parser

  - id: gap-tool-parser
    kind: module
    reason: vLLM's tool parsers need a tokenizer and a chat request.
    from: sglang.srt.function_call
    to: rollout_runtime.compat.unmapped.output_parsers
    gap: output-parsers
    review: true
    examples:
      - file: parse.py
        before: from sglang.srt.function_call import utils
        after: from rollout_runtime.compat.unmapped.output_parsers import utils

  - id: gap-tool-types
    kind: module
    reason: These types feed SGLang's tool parser.
    from: sglang.srt.entrypoints.openai.protocol
    to: rollout_runtime.compat.unmapped.output_parsers
    gap: output-parsers
    review: true
    examples:
      - file: parse.py
        before: from sglang.srt.entrypoints.openai.protocol import Tool
        after: from rollout_runtime.compat.unmapped.output_parsers import Tool

  - id: gap-old-tool-type
    kind: module
    reason: Older releases of SGLang kept this input of the tool parser here.
    from: sglang.srt.managers.io_struct.Tool
    to: rollout_runtime.compat.unmapped.output_parsers.Tool
    gap: output-parsers
    review: true
    examples:
      - file: parse.py
        before: from sglang.srt.managers.io_struct import Tool
        after: from rollout_runtime.compat.unmapped.output_parsers import Tool

  - id: gap-old-function-type
    kind: module
    reason: Older releases of SGLang kept this input of the tool parser here.
    from: sglang.srt.managers.io_struct.Function
    to: rollout_runtime.compat.unmapped.output_parsers.Function
    gap: output-parsers
    review: true
    examples:
      - file: parse.py
        before: from sglang.srt.managers.io_struct import Function
        after: from rollout_runtime.compat.unmapped.output_parsers import Function
