# The fork edited the last of two flags that are dropped, so the command must go on to reach it.
init: --profile sglang-vllm
statuses:
  keep.txt: merged
