serve --vllm-unheard-of 1
