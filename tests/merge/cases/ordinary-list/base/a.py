STEPS = [
    "a",
]
