# For any project that moves from SGLang to vLLM. Add --rename for the project's own name.
version: 1
packs: [sglang-vllm]
ledgers: sglang-vllm
config:
  engine:
    name: vllm
    # Add `release: 0.28.0`, or a `pin` that finds it in the fork. See docs/engine-surface.md.
    programs:
      server:
        flag_prefix: --vllm-
        commands: [vllm serve, vllm.entrypoints.openai.api_server, vllm.entrypoints.cli.main serve, vllm.launch_server]
        address: (?i)vllm
      router:
        commands: [vllm-router, vllm_router.launch_router]
        address: (?i)router
        forwards_to: server
        forwarded_routes: [/generate, /health_generate, /get_server_info, /get_model_info, /get_loads, /flush_cache]
    variable_prefixes: [VLLM_]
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
    sampling_holders: ["*.*sampling_params"]
    sampling_key: sampling_params
