# What shows that a GPU test will stop at one of the runtime's gaps, so that `ci matrix` leaves it out.
# A sign counts only while the fork's ledger has that gap open. The patterns are searched in the test's arguments and
# strings, which are joined with spaces. The runtime's compat/preflight.py refuses the same things when a run starts,
# and tests/runtime/engine/test_gap_signs.py compares the two. The sign of per-rank-weights is the wider one: it also
# fits a run that sends weights by disk, has pipeline stages, or is of an upstream that sends every worker all experts.
version: 1
signs:
  - gap: engine-kernels
    all_of: ['--megatron-deepgemm-(?:moe-)?forward-layers\b']
  - gap: engine-kernels
    all_of: ['\bMEGATRON_USE_(?:SGLANG|VLLM)_\w+[= ]1\b']
  - gap: weight-checker
    all_of: ['--check-weight-update-equal\b']
  - gap: per-rank-weights
    all_of: ['--vllm-(?:ep|expert-parallel)-size[= ]+(?!1\b)\d+', '--colocate\b']
  # Prefill and decode workers with routing replay, or asleep with a model that mixes kinds of attention.
  - gap: disaggregation
    all_of: ['--prefill-num-servers\b|worker_type\W+prefill\b', '--use-rollout-routing-replay\b']
  - gap: disaggregation
    all_of: ['--prefill-num-servers\b|worker_type\W+prefill\b', '--colocate\b|--offload-rollout\b', '(?i)qwen3(?:\.[56]|-next)']
  - gap: disaggregation
    all_of: ['worker_type\W+encoder\b']
