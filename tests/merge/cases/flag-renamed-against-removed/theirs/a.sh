ARGS=(
)
