# The types of slime's older delta update, which its patched SGLang applied to the weights in the engine's memory.
version: 1
scope: "*.py"
rules:
  - id: gap-delta-encoding
    kind: module
    reason: Only slime's patched SGLang has this part of a delta update.
    from: sglang.srt.managers.io_struct.DeltaEncoding
    to: rollout_runtime.compat.unmapped.delta_weights.DeltaEncoding
    gap: delta-weights
    review: true
    examples:
      - file: send.py
        before: from sglang.srt.managers.io_struct import DeltaEncoding
        after: from rollout_runtime.compat.unmapped.delta_weights import DeltaEncoding

  - id: gap-delta-param
    kind: module
    reason: Only slime's patched SGLang has this part of a delta update.
    from: sglang.srt.managers.io_struct.DeltaParam
    to: rollout_runtime.compat.unmapped.delta_weights.DeltaParam
    gap: delta-weights
    review: true
    examples:
      - file: send.py
        before: from sglang.srt.managers.io_struct import DeltaParam
        after: from rollout_runtime.compat.unmapped.delta_weights import DeltaParam

  - id: gap-delta-spec
    kind: module
    reason: Only slime's patched SGLang has this part of a delta update.
    from: sglang.srt.managers.io_struct.DeltaSpec
    to: rollout_runtime.compat.unmapped.delta_weights.DeltaSpec
    gap: delta-weights
    review: true
    examples:
      - file: send.py
        before: from sglang.srt.managers.io_struct import DeltaSpec
        after: from rollout_runtime.compat.unmapped.delta_weights import DeltaSpec

  - id: pull-hook
    kind: flag
    reason: The runtime defines this option of slime's patched SGLang.
    scope: "**"
    from: custom-pull-weights-pre-read-hook
    examples:
      - file: run.sh
        before: serve --sglang-custom-pull-weights-pre-read-hook mounts.refresh
        after: serve --vllm-custom-pull-weights-pre-read-hook mounts.refresh
