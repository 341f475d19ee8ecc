def f(
    a=1,
    b=1,
):
    return a
