# In a string, the spelling may be what a program compares.
init: --profile sglang-vllm
statuses:
  a.py: conflict
