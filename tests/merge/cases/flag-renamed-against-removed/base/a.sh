ARGS=(
  --size 1
)
