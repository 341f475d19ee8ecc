ARGS=(
  --fast
  --name a

  # memory
  --size 8
)
