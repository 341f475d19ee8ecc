def f(a=1, c=1):
    return a, c
