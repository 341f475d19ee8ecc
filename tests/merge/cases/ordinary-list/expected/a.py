STEPS = [
    "a",
<<<<<<< ours
    "c",
||||||| base
=======
    "b",
>>>>>>> theirs
]
