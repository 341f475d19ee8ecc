serve --tag a \
  --sglang-watchdog-timeout 60
echo done
