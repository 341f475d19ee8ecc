# Sizes.
A = 2
B = 1


print(A)



print(B)
