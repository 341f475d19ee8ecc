OLD = 0


# Sizes.
A = 1
B = 3


print(A)



print(B, OLD)
