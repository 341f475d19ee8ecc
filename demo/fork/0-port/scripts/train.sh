#!/bin/bash
VLLM_ARGS=(
  --vllm-gpu-memory-utilization 0.5
)

echo python -m newt "${VLLM_ARGS[@]}"
