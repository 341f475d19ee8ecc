SGLANG_CONTEXT_LENGTH=9
start
serve --sglang-dp-size 2
