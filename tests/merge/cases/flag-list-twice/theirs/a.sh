ARGS=(
  --size 2
  --name a

  # memory
)
