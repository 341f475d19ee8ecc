# the sglang queue
A = 1
