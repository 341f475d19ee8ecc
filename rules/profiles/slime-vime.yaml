# What `syncbot init --profile slime-vime` writes: these rule packs, these ledgers, and this config.
version: 1
packs: [sglang-vllm, slime-vime]
ledgers: slime-vime
config:
  name: vime
  upstream:
    name: slime
    url: https://github.com/THUDM/slime
  merge:
    formatters:
      - scope: "*.py"
        run: black --quiet --stdin-filename {path} -
        setup: [pip install black==24.3.0]  # the version of vime's pre-commit hook
  audit:
    # The engines' names, and the words of SGLang's requests, responses and settings that a port must replace.
    engine_words: [vllm, sglang, sgl_, sgl-, meta_info, output_token_logprobs, return_logprob, x-smg-, disaggregation_]
    copied_folders: {_examples_synced: examples}
    idioms:
      - pattern: >-
          (?:pkill|killall)(?: -\w+)* (?:["']?vllm["']?(?= *(?:$|[;&|"')]))|["']vllm serve["'])
        reason: >-
          this misses the workers, which rename themselves to VLLM::something and keep their GPU memory;
          use pkill -9 -f '[v]llm serve|VLL[M]::'
        severity: warning
  ci:
    upstream_list: .github/workflows/pr-test.yml.j2
    keys: {suites: jobs, test: test_file, gpus: num_gpus, arguments: test_args}
  engine:
    name: vllm
    pin:
      path: docker/Dockerfile
      pattern: '(?:vllm-openai:v|vllm==|VLLM_VERSION=v?)(\d+\.\d+\.\d+)'
    patches: [docker/patch/latest/vllm*.patch]
    programs:
      server:
        flag_prefix: --vllm-
        # The last one is what a word swap makes of SGLang's launcher: its flags need checking as well.
        commands: [vllm serve, vllm.entrypoints.openai.api_server, vllm.entrypoints.cli.main serve, vllm.launch_server]
        withheld:
          - model
          - seed
          - trust_remote_code
          - tensor_parallel_size
          - nnodes
          - node_rank
          - master_addr
          - master_port
          - host
          - port
          - data_parallel_backend
          - distributed_executor_backend
          - enable_return_routed_experts
        withheld_lists: [skipped_args, SKIPPED_DESTS]
        overrides:
          - {key: overrides, beside: worker_type}
        holders: ["*server_args*.kwargs", "*make_group.overrides", "*.overrides_extra", "*.vllm_overrides"]
        own_fields: [model_path]
        address: (?i)server_(host|port)|worker_url|vllm|engine
      router:
        flag_prefix: --router-
        commands: [vllm-router, vllm_router.launch_router]
        holders: ["*.router_args"]
        address: (?i)router
        forwards_to: server
        forwarded_routes: [/generate, /health_generate, /get_server_info, /get_model_info, /get_loads, /flush_cache]
    variable_prefixes: [VLLM_]
    plugin_variable_prefixes: [VLLM_ASCEND_]
    upstream_headers: [X-SMG-*]
    upstream_routes:
      - /get_load
      - /get_model_info
      - /get_weight_version
      - /get_weights_by_name
      - /load_lora_adapter
      - /model_info
      - /set_internal_state
      - /slow_down
      - /unload_lora_adapter
      - /update_weight_version
      - /update_weights_from_ipc
    request_helpers: [_make_request]
    sampling_holders: ["*.*sampling_params", "*.sampling_defaults", "*sampling_params.sp"]
    sampling_key: sampling_params
