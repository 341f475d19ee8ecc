# `syncbot init --runtime` for any project on SGLang. Add --rename for the project's own name.
version: 1
packs: [sglang-vllm/environment.yaml, sglang-vllm/flags.yaml, sglang-vllm/names.yaml, sglang-runtime]
# To `runtime adopt`, an edit that took one of these away is part of the port. With a list, only if one of those is used.
protocol_words:
  X-SMG-Routing-Key: []
  input_ids: [token_ids, prompt_token_ids]
  input_token_logprobs: []
  logprob_start_len: []
  max_new_tokens: [max_tokens]
  meta_info: []
  output_token_logprobs: []
  return_logprob: []
  sampling_seed: []
  serialized_named_tensors: []
config:
  audit:
    engine_words: [vllm, sglang]
    skip_paths: [/runtime/]
  engine:
    name: vllm
    pin: {path: runtime/pyproject.toml, pattern: '"vllm==(\d+\.\d+\.\d+)"'}
    programs:
      server:
        flag_prefix: --vllm-
        commands: [vllm serve, vllm.entrypoints.openai.api_server, vllm.entrypoints.cli.main serve]
        address: (?i)server_(host|port)|worker_url|vllm|engine
        classes: [ServerArgs]
        overrides:
          - {key: server_args, beside: server_args}
        # SGLang's flags that the runtime defines beside vLLM's own.
        own_flags:
          - --vllm-custom-pull-weights-pre-read-hook
          - --vllm-disaggregation-ib-device
          - --vllm-disaggregation-transfer-backend
          - --vllm-dp-size
          - --vllm-enable-deterministic-inference
          - --vllm-enable-dp-attention
          - --vllm-ep-size
          - --vllm-expert-parallel-size
          - --vllm-pp-size
        # vLLM's fields that the runtime works out from SGLang's.
        refused_fields:
          data_parallel_size: dp_size
          headless: node_rank
          master_addr: dist_init_addr
          master_port: dist_init_addr
          pipeline_parallel_size: pp_size
          tensor_parallel_size: tp_size
        # SGLang's names that the runtime's ServerArgs takes beside vLLM's own.
        own_fields:
          - base_gpu_id
          - chunked_prefill_size
          - context_length
          - cuda_graph_backend_prefill
          - cuda_graph_bs
          - cuda_graph_max_bs
          - custom_pull_weights_pre_read_hook
          - disable_cuda_graph
          - disable_radix_cache
          - disaggregation_bootstrap_port
          - disaggregation_ib_device
          - disaggregation_mode
          - disaggregation_transfer_backend
          - dist_init_addr
          - dp_size
          - enable_deterministic_inference
          - enable_dp_attention
          - enable_draft_weights_cpu_backup
          - enable_memory_saver
          - enable_metrics
          - enable_weights_cpu_backup
          - encoder_only
          - encoder_urls
          - ep_size
          - gpu_id_step
          - language_only
          - load_balance_method
          - log_level
          - max_running_requests
          - mem_fraction_static
          - model_path
          - nccl_port
          - pp_size
          - prefill_round_robin_balance
          - random_seed
          - skip_server_warmup
          - tp_size
      router:
        commands: [vllm-router, vllm_router.launch_router]
        address: (?i)router
        classes: [RouterArgs]
        own_fields: [disable_health_check, pd_disaggregation]
        forwards_to: server
        forwarded_routes: [/generate, /health_generate, /get_server_info, /get_model_info, /get_loads, /flush_cache]
    variable_prefixes: [VLLM_]
    upstream_routes:
      - /get_load
      - /get_model_info
      - /get_weights_by_name
      - /load_lora_adapter
      - /model_info
      - /set_internal_state
      - /slow_down
      - /unload_lora_adapter
      - /update_weights_from_ipc
    binding:
      source_root: runtime
      upstream_modules: [sglang, sglang_router, sgl_kernel]
      # The runtime refuses any other field in a request to these routes.
      request_fields:
        /abort_request: [abort_all, rid]
        /init_weights_update_group: [backend, group_name, master_address, master_port, rank_offset, world_size]
        /generate: [image_data, input_ids, logprob_start_len, return_logprob, return_routed_experts, rid, sampling_params, stream, text]
        /pause_generation: []
        /release_memory_occupation: [tags]
        /resume_memory_occupation: [tags]
        /update_weights_from_disk: [flush_cache, load_format, model_path, weight_version]
        /update_weights_from_distributed: [dtypes, flush_cache, group_name, load_format, names, shapes, weight_version]
        /update_weights_from_tensor: [flush_cache, load_format, serialized_named_tensors, weight_version]
      plain_clients:
        - aiohttp.ClientSession
        - aiohttp.request
        - http.client.*
        - httpx.*Client
        - httpx.[a-z]*
        - requests.Session
        - requests.[a-z]*
        - subprocess.*
        - urllib.request.*
        - urllib3.*
