VLLM_CONTEXT_LENGTH=9
start
echo "$VLLM_CONTEXT_LENGTH"
serve --vllm-dp-size 2
