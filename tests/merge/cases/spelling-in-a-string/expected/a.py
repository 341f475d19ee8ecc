<<<<<<< ours
B = "vLLM"
A = 1
||||||| base
B = "vllm"
A = 1
=======
B = "vllm"
A = 2
>>>>>>> theirs
