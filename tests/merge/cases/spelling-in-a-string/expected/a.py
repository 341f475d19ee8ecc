<<<<<<< ours
B = "vLLM"
A = B, 1
||||||| base
B = "vllm"
A = B, 1
=======
B = "vllm"
A = B, 2
>>>>>>> theirs
