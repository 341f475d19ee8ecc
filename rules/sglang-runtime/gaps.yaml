# Imports that the runtime has no counterpart for. Each is sent to a module that raises an ImportError naming its gap.
version: 1
scope: "*.py"
rules:
  - id: gap-layers
    kind: module
    reason: The trainer cannot call SGLang's layers and their kernels.
    from: sglang.srt.layers
    to: rollout_runtime.compat.unmapped.engine_kernels
    gap: engine-kernels
    review: true
    examples:
      - file: train.py
        before: from sglang.srt.layers import deep_gemm_wrapper
        after: from rollout_runtime.compat.unmapped.engine_kernels import deep_gemm_wrapper

  - id: gap-batch-invariance
    kind: module
    reason: The trainer cannot call SGLang's batch-invariant kernels.
    from: sglang.srt.batch_invariant_ops
    to: rollout_runtime.compat.unmapped.engine_kernels
    gap: engine-kernels
    review: true
    examples:
      - file: train.py
        before: from sglang.srt.batch_invariant_ops import matmul
        after: from rollout_runtime.compat.unmapped.engine_kernels import matmul

  - id: gap-requantizing
    kind: module
    reason: The trainer cannot ask SGLang how it would requantize a weight.
    from: sglang.srt.model_loader.utils
    to: rollout_runtime.compat.unmapped.engine_kernels
    gap: engine-kernels
    review: true
    examples:
      - file: train.py
        before: from sglang.srt.model_loader.utils import should_requant
        after: from rollout_runtime.compat.unmapped.engine_kernels import should_requant

  - id: gap-jit-kernels
    kind: module
    reason: The trainer cannot call SGLang's compiled kernels.
    from: sglang.jit_kernel
    to: rollout_runtime.compat.unmapped.engine_kernels
    gap: engine-kernels
    review: true
    examples:
      - file: train.py
        before: from sglang.jit_kernel import rope
        after: from rollout_runtime.compat.unmapped.engine_kernels import rope

  - id: gap-sgl-kernel
    kind: module
    reason: Only SGLang's images have this package.
    from: sgl_kernel
    to: rollout_runtime.compat.unmapped.engine_kernels
    gap: engine-kernels
    review: true
    examples:
      - file: train.py
        before: from sgl_kernel import rmsnorm
        after: from rollout_runtime.compat.unmapped.engine_kernels import rmsnorm

  - id: gap-disaggregation
    kind: module
    reason: The runtime starts no encoder servers, and its prefill and decode servers have none of SGLang's insides.
    from: sglang.srt.disaggregation
    to: rollout_runtime.compat.unmapped.disaggregation
    gap: disaggregation
    review: true
    examples:
      - file: boot.py
        before: from sglang.srt.disaggregation import encode_server
        after: from rollout_runtime.compat.unmapped.disaggregation import encode_server
