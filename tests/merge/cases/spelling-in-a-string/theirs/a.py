B = "sglang"
A = 2
