ARGS=(
  --name a

  # memory
)
