A = dict(
    a=1,
    b=max(1, 2),
)
