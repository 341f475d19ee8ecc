VLLM_CONTEXT_LENGTH=9
start
echo "$VLLM_CONTEXT_LENGTH"
serve --vllm-data-parallel-size 2
