dict(
<<<<<<< ours
    host=1,
||||||| base
=======
    port=2,
>>>>>>> theirs
    tags=[
        0,
    ],
    port=3,
)
