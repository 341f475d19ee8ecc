B = "vLLM"
A = 1
