ARGS=(
  --width 1
)
