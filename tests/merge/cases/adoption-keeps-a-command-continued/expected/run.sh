serve --vllm-dp-size 2 \
  --vllm-page-size 4 \
  --vllm-watchdog-timeout 90
