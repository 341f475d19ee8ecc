# The fork edited one flag of a fold, so none of them is touched.
init: --profile sglang-vllm
statuses:
  keep.txt: merged
