# Binds SGLang's Python names to the runtime. An import that no rule here names keeps SGLang's name, and fails the audit.
version: 1
scope: "*.py"
rules:
  - id: unbound-internals
    kind: module
    reason: The runtime has nothing for this part of SGLang. Add it there, or send it to a gap, with a module rule.
    from: sglang.srt
    examples:
      - {file: pool.py, before: from sglang.srt.mem_cache import pool}

  - id: bind-server-args
    kind: module
    reason: The runtime's ServerArgs has the fields that upstream sets, and vLLM's own.
    from: sglang.srt.server_args
    to: rollout_runtime.compat.server_args
    examples:
      - file: boot.py
        before: from sglang.srt.server_args import ServerArgs
        after: from rollout_runtime.compat.server_args import ServerArgs

  - id: bind-launch-server
    kind: module
    reason: The runtime starts vLLM from the same arguments.
    from: sglang.srt.entrypoints.http_server.launch_server
    to: rollout_runtime.compat.launch.launch_server
    examples:
      - file: boot.py
        before: from sglang.srt.entrypoints.http_server import launch_server as serve
        after: from rollout_runtime.compat.launch import launch_server as serve

  - id: bind-launch-server-process
    kind: module
    reason: The runtime starts vLLM from the same arguments, and waits for it.
    from: sglang.srt.entrypoints.http_server_engine.launch_server_process
    to: rollout_runtime.compat.launch.launch_server_process
    examples:
      - file: boot.py
        before: from sglang.srt.entrypoints.http_server_engine import launch_server_process
        after: from rollout_runtime.compat.launch import launch_server_process

  - id: bind-kill-process-tree
    kind: module
    reason: The runtime has the same helper.
    from: sglang.srt.utils.kill_process_tree
    to: rollout_runtime.process.kill_process_tree
    examples:
      - file: stop.py
        before: from sglang.srt.utils import kill_process_tree
        after: from rollout_runtime.process import kill_process_tree

  - id: bind-memory-tags
    kind: module
    reason: The runtime wakes an engine's memory under the same names.
    from: sglang.srt.constants
    to: rollout_runtime.compat.memory
    examples:
      - file: wake.py
        before: from sglang.srt.constants import GPU_MEMORY_TYPE_WEIGHTS
        after: from rollout_runtime.compat.memory import GPU_MEMORY_TYPE_WEIGHTS

  - id: bind-router
    kind: module
    reason: The runtime answers the router's worker routes, and reports the version that has them.
    from: sglang_router
    to: rollout_runtime.compat.router
    examples:
      - file: routes.py
        before: "import sglang_router\nprint(sglang_router.__version__)\n"
        after: "import rollout_runtime.compat.router\nprint(rollout_runtime.compat.router.__version__)\n"

  - id: bind-router-launch
    kind: module
    reason: The runtime starts vllm-router from the same arguments.
    from: sglang_router.launch_router
    to: rollout_runtime.compat.router
    examples:
      - file: routes.py
        before: from sglang_router.launch_router import RouterArgs
        after: from rollout_runtime.compat.router import RouterArgs

  - id: bind-serializer
    kind: module
    reason: The runtime describes shared tensors in JSON, where SGLang pickles them.
    from: sglang.srt.utils.MultiprocessingSerializer
    to: rollout_runtime.compat.tensors.MultiprocessingSerializer
    examples:
      - file: send.py
        before: from sglang.srt.utils import MultiprocessingSerializer
        after: from rollout_runtime.compat.tensors import MultiprocessingSerializer

  - id: bind-bucket
    kind: module
    reason: The runtime shares a bucket of tensors with an engine on the same host.
    from: sglang.srt.weight_sync.tensor_bucket.FlattenedTensorBucket
    to: rollout_runtime.compat.tensors.FlattenedTensorBucket
    examples:
      - file: send.py
        before: from sglang.srt.weight_sync.tensor_bucket import FlattenedTensorBucket
        after: from rollout_runtime.compat.tensors import FlattenedTensorBucket

  - id: bind-old-bucket
    kind: module
    reason: Older releases of SGLang kept the bucket here.
    from: sglang.srt.model_executor.model_runner.FlattenedTensorBucket
    to: rollout_runtime.compat.tensors.FlattenedTensorBucket
    examples:
      - file: send.py
        before: from sglang.srt.model_executor.model_runner import FlattenedTensorBucket
        after: from rollout_runtime.compat.tensors import FlattenedTensorBucket

  - id: bind-torch-patch
    kind: module
    reason: The runtime's IPC handles need no patch to torch, so its function does nothing.
    from: sglang.srt.utils.patch_torch
    to: rollout_runtime.compat.tensors
    examples:
      - file: send.py
        before: from sglang.srt.utils.patch_torch import monkey_patch_torch_reductions
        after: from rollout_runtime.compat.tensors import monkey_patch_torch_reductions

  - id: bind-old-torch-patch
    kind: module
    reason: Older releases of SGLang kept the patch here.
    from: sglang.srt.patch_torch
    to: rollout_runtime.compat.tensors
    examples:
      - file: send.py
        before: from sglang.srt.patch_torch import monkey_patch_torch_reductions
        after: from rollout_runtime.compat.tensors import monkey_patch_torch_reductions
