# the vLLM queue
A = 1
