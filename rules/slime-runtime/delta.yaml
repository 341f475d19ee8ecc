# The types of a delta update, which slime imports from its patched SGLang.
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
