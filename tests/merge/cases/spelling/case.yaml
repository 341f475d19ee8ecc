# The fork only spelt the engine's name properly in a comment.
init: --profile sglang-vllm
statuses:
  a.py: resolved
resolvers: [spelling]
next: [comments]
