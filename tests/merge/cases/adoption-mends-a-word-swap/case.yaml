# A line that is only the word swap of the base gets the rule; one that the fork wrote stays.
init: --profile sglang-vllm
statuses:
  a.sh: merged
  keep.txt: merged
