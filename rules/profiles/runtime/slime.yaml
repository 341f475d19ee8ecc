# `syncbot init --runtime` for slime and projects derived from it. The project keeps its name.
version: 1
extends: sglang-vllm
default_for: "/*/backends/sglang_utils/"
packs: [slime-runtime]
config:
  ci:
    upstream_list: .github/workflows/pr-test.yml.j2
    keys: {suites: jobs, test: test_file, gpus: num_gpus, arguments: test_args}
  audit:
    copied_folders: {_examples_synced: examples}
  engine:
    request_helpers: [_make_request]
    programs:
      server:
        withheld:
          - enable_return_routed_experts
          - enable_sleep_mode
          - host
          - model
          - nnodes
          - node_rank
          - port
          - seed
          - tensor_parallel_size
          - trust_remote_code
        overrides:
          - {key: overrides, beside: worker_type}
        holders: ["*server_args*.kwargs", "*make_group.overrides", "*.overrides_extra", "*.vllm_overrides"]
      router:
        flag_prefix: --router-
        holders: ["*.router_args"]
