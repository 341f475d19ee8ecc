from lib import f

f(
    a=1,
    c=3,
)
