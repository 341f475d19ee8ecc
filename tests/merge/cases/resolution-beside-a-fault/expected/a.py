# Sizes.
A = 2
B = 3


print(A)



print(B, OLD)
