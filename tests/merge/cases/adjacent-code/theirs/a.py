A = 1
B = -A
