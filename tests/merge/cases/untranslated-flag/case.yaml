# The fork only swapped the prefix of a flag that no rule knows, and upstream removed the flag.
init: --profile sglang-vllm
resolvers: [untranslated]
statuses:
  run.sh: resolved
next: [removed]
