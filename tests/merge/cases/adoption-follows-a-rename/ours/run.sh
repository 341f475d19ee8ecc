prepare
serve --vllm-unheard-of 1
wait
report
