OLD = 0


# Sizes.
A = 1
B = 1


print(A)



print(B)
