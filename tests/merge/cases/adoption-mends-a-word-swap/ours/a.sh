A=(
  --vllm-mem-fraction-static 0.5
  --vllm-max-num-seqs 9
)
