A = 2
B = A
