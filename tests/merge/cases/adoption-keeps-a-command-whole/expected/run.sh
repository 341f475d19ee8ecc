serve --tag a \
  --own-flag \
  --vllm-watchdog-timeout 60
echo done
