ARGS=(
  --size 1
  --rate 1
)
