dict(
    tags=[
        0,
    ],
)
