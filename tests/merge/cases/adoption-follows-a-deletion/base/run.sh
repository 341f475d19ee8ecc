serve --sglang-unheard-of 1
