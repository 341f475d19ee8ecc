ARGS = (
    "--first "
    "--size 2 "
)
