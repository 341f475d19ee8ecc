dict(
    port=2,
    tags=[
        0,
    ],
)
