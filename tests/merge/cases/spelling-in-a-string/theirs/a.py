B = "sglang"
A = B, 2
