print(0)
print(
    "acme",
    1,
)
print(2)
