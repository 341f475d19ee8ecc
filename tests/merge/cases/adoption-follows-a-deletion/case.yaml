# The fork only swapped the words, so it has not edited the file, though no rule knows the flag.
init: --profile sglang-vllm
statuses:
  run.sh: deleted
