from lib import f

f(
    a=1,
    b=2,
)
