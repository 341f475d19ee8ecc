ARGS=(
  --size 2
  --rate 3
)
