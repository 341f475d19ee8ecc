#!/bin/bash
SGLANG_ARGS=(
  --sglang-mem-fraction-static 0.5
  --sglang-enable-metrics
  --sglang-speculative-algorithm EAGLE
  --sglang-speculative-num-steps 2
  --sglang-speculative-eagle-topk 1
  --sglang-speculative-num-draft-tokens 3
)

echo python -m tadpole "${SGLANG_ARGS[@]}"
