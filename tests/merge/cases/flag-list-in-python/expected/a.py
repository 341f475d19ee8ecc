ARGS = (
    "--first "
    "--rate 3 "
    "--size 2 "
)
