from lib import f

f(
    a=1,
)
