A=(
  --sglang-speculative-algorithm EAGLE
  --sglang-speculative-num-steps 2
)
