print(0)
print(2)
