A = dict(
    a=2,
    b=1,
)
