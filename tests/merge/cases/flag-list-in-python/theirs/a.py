ARGS = (
    "--first "
    "--rate 3 "
)
