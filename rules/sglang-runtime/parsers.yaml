# SGLang's reasoning and tool-call parsers. Their other parts, such as each format's detector, stay unbound.
version: 1
scope: "*.py"
rules:
  - id: bind-reasoning-parser
    kind: module
    reason: The runtime runs vLLM's reasoning parsers behind the same class.
    from: sglang.srt.parser.reasoning_parser
    to: rollout_runtime.compat.parsers
    examples:
      - file: parse.py
        before: from sglang.srt.parser.reasoning_parser import ReasoningParser
        after: from rollout_runtime.compat.parsers import ReasoningParser

  - id: bind-tool-parser
    kind: module
    reason: The runtime runs vLLM's tool parsers behind the same class.
    from: sglang.srt.function_call.function_call_parser
    to: rollout_runtime.compat.parsers
    examples:
      - file: parse.py
        before: from sglang.srt.function_call.function_call_parser import FunctionCallParser
        after: from rollout_runtime.compat.parsers import FunctionCallParser

  - id: bind-tool-call-type
    kind: module
    reason: The runtime's tool parser returns this type.
    from: sglang.srt.function_call.core_types.ToolCallItem
    to: rollout_runtime.compat.parsers.ToolCallItem
    examples:
      - file: parse.py
        before: from sglang.srt.function_call.core_types import ToolCallItem
        after: from rollout_runtime.compat.parsers import ToolCallItem

  - id: bind-tool-type
    kind: module
    reason: The runtime's tool parser takes this type.
    from: sglang.srt.entrypoints.openai.protocol.Tool
    to: rollout_runtime.compat.parsers.Tool
    examples:
      - file: parse.py
        before: from sglang.srt.entrypoints.openai.protocol import Tool
        after: from rollout_runtime.compat.parsers import Tool

  - id: bind-function-type
    kind: module
    reason: The runtime's tool parser takes this type.
    from: sglang.srt.entrypoints.openai.protocol.Function
    to: rollout_runtime.compat.parsers.Function
    examples:
      - file: parse.py
        before: from sglang.srt.entrypoints.openai.protocol import Function
        after: from rollout_runtime.compat.parsers import Function

  - id: bind-old-tool-type
    kind: module
    reason: Older releases of SGLang kept this input of the tool parser here.
    from: sglang.srt.managers.io_struct.Tool
    to: rollout_runtime.compat.parsers.Tool
    examples:
      - file: parse.py
        before: from sglang.srt.managers.io_struct import Tool
        after: from rollout_runtime.compat.parsers import Tool

  - id: bind-old-function-type
    kind: module
    reason: Older releases of SGLang kept this input of the tool parser here.
    from: sglang.srt.managers.io_struct.Function
    to: rollout_runtime.compat.parsers.Function
    examples:
      - file: parse.py
        before: from sglang.srt.managers.io_struct import Function
        after: from rollout_runtime.compat.parsers import Function
