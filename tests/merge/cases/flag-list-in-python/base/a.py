ARGS = (
    "--first "
)
