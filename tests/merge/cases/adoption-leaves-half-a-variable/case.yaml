# The fork uses the variable on a line of its own, so it is not renamed on the others.
init: --profile sglang-vllm
statuses:
  run.sh: merged
  keep.txt: merged
