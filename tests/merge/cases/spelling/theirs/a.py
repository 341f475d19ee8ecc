# the sglang queue
A = 2
