A=(
  --sglang-mem-fraction-static 0.5
  --sglang-max-running-requests 4
)
