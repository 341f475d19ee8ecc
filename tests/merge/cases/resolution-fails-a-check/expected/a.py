from lib import f

f(
    a=1,
<<<<<<< ours
    b=2,
||||||| base
=======
    c=3,
>>>>>>> theirs
)
