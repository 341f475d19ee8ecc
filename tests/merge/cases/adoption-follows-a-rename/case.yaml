# No rule knows the flag, so the fork's spelling of it goes along to the new path.
init: --profile sglang-vllm
statuses:
  go.sh: renamed
