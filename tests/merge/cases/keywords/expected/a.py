A = dict(
    a=2,
    b=max(1, 2),
)
