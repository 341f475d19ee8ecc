B = "vLLM"
A = B, 1
