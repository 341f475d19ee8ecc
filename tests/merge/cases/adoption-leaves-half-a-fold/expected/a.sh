A=(
  --vllm-speculative-algorithm EAGLE
  --vllm-speculative-num-steps 5
)
