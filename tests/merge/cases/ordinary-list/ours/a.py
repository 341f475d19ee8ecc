STEPS = [
    "a",
    "c",
]
