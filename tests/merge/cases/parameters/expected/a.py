def f(
    a=1,
<<<<<<< ours
    b=1,
||||||| base
=======
    c=1,
>>>>>>> theirs
):
    return a
