dict(
    host=1,
    tags=[
        0,
    ],
    port=3,
)
