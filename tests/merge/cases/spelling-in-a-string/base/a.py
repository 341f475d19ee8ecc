B = "sglang"
A = B, 1
