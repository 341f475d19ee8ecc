A=(
  --vllm-unheard-of 1
  --b
)
