ARGS=(
  --size 1
  --rate 3
)
