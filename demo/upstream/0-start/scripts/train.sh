#!/bin/bash
SGLANG_ARGS=(
  --sglang-mem-fraction-static 0.5
)

echo python -m tadpole "${SGLANG_ARGS[@]}"
