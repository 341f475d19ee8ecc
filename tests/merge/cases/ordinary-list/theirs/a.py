STEPS = [
    "a",
    "b",
]
