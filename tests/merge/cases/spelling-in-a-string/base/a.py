B = "sglang"
A = 1
