# Dropping the last flag would take the backslash from the line above the fork's own flag.
init: --profile sglang-vllm
statuses:
  keep.txt: merged
