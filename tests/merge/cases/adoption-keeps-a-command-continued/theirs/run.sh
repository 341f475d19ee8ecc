serve --sglang-dp-size 2 \
  --sglang-page-size 4 \
  --sglang-watchdog-timeout 60
