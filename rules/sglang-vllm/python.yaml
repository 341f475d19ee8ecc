# SGLang's modules and constructors.
version: 1
rules:
  - id: sglang-internals
    kind: module
    reason: vLLM has no counterpart of this part of SGLang; there is no vllm.srt.
    from: sglang.srt
    examples:
      - {file: pool.py, before: from sglang.srt.mem_cache import pool}

  - id: sglang-kernels
    kind: module
    reason: vLLM does not have SGLang's kernels.
    from: sglang.jit_kernel
    examples:
      - {file: rope.py, before: import sglang.jit_kernel.rope}

  - id: sgl-kernel
    kind: module
    reason: Only SGLang's images have this package.
    from: sgl_kernel
    examples:
      - {file: mlp.py, before: import sgl_kernel}

  - id: server-module
    kind: module
    reason: This module is vLLM's command line, whose subcommand serve starts a server.
    from: sglang.launch_server
    to: vllm.entrypoints.cli.main
    examples:
      - {before: python -m sglang.launch_server, after: python -m vllm.entrypoints.cli.main serve}

  - id: server-args-module
    kind: module
    reason: vLLM's engine arguments live here. Of the module's names, only ServerArgs has a counterpart.
    from: sglang.srt.server_args
    to: vllm.engine.arg_utils
    review: true
    examples:
      - file: boot.py
        before: from sglang.srt.server_args import ServerArgs
        after: from vllm.engine.arg_utils import AsyncEngineArgs

  - id: kill-process-tree
    kind: module
    reason: vLLM has the same helper.
    from: sglang.srt.utils.kill_process_tree
    to: vllm.utils.system_utils.kill_process_tree
    examples:
      - file: stop.py
        before: "from sglang.srt.utils import get_ip, kill_process_tree as end\n"
        after: "from sglang.srt.utils import get_ip\nfrom vllm.utils.system_utils import kill_process_tree as end\n"

  - id: reasoning-parser
    kind: module
    reason: Use vllm.reasoning.ReasoningParserManager; its parsers need a tokenizer.
    from: sglang.srt.parser.reasoning_parser
    examples:
      - {file: parse.py, before: import sglang.srt.parser.reasoning_parser}

  - id: tool-parser
    kind: module
    reason: Use vllm.tool_parsers.ToolParserManager; its parsers need a tokenizer.
    from: sglang.srt.function_call
    examples:
      - {file: parse.py, before: import sglang.srt.function_call.function_call_parser}

  - id: server-args-call
    kind: call
    reason: >-
      vLLM's engine arguments have other names; check any that this rule does not know. No number is converted here: with
      DP attention, divide tp_size, max_running_requests and chunked_prefill_size by dp_size.
    callee: sglang.srt.server_args.ServerArgs
    keywords:
      chunked_prefill_size: max_num_batched_tokens
      context_length: max_model_len
      disable_cuda_graph: enforce_eager
      dp_size: data_parallel_size
      enable_memory_saver: enable_sleep_mode
      max_running_requests: max_num_seqs
      mem_fraction_static: gpu_memory_utilization
      model_path: model
      pp_size: pipeline_parallel_size
      random_seed: seed
      tp_size: tensor_parallel_size
    drop_keywords: [enable_metrics, skip_server_warmup]
    review: true
    examples:
      - file: boot.py
        before: "from sglang.srt import server_args as sa\nsa.ServerArgs(model_path=folder, enable_metrics=True)\n"
        after: "from vllm.engine import arg_utils as sa\nsa.AsyncEngineArgs(model=folder)\n"
