A=(
  --vllm-gpu-memory-utilization 0.5
  --vllm-max-num-seqs 9
)
