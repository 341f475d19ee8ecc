# the vLLM queue
A = 2
