A=(
  --sglang-unheard-of 1
  --b
)
