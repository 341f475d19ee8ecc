# How `syncbot engine upgrade` reads vLLM's source, without running it. See docs/engine-upgrade.md.
version: 1
python: "3.12"
images: [vllm-openai, vllm-openai-*, vllm-cpu-release-repo, vllm-tpu]
argument_classes: [FrontendArgs, AsyncEngineArgs]
parser_functions: [make_arg_parser]
field_classes: {speculative_config: SpeculativeConfig}
registries:
  quantization: QuantizationMethods
  reasoning_parser: _REASONING_PARSERS_TO_REGISTER
  tool_call_parser: _TOOL_PARSERS_TO_REGISTER
pluggable_fields: [communicator, indexer_kv_dtype, kv_cache_dtype, method, moe_backend, policy]
extra_choices: {AttentionBackendEnum: [auto]}
opposite_switches: {EnableDisableAction: [--enable-, --disable-]}
sampling_class: SamplingParams
variable_table: environment_variables
build_variables: [VLLM_BUILD_*, VLLM_DOCKER_*, VLLM_IMAGE_TAG, VLLM_MAIN_CUDA_VERSION, VLLM_*PRECOMPILED*, VLLM_TARGET_DEVICE]
unserved_modules: [vllm.entrypoints.api_server, vllm.benchmarks.*, vllm.distributed.*, "*dp_supervisor*"]
framework_routes: [/adapters, "/adapters/{adapter_name}", /docs, /docs/oauth2-redirect, /openapi.json, /redoc]
route_switches:
  --enable-scale-out: [/inference/v1/generate, /v1/*/render, /v1/*/derender]
request_parts:
  init_info: "*WeightTransferInitInfo"
  update_info: "*WeightTransferUpdateInfo"
replies:
  /inference/v1/generate: [GenerateResponse, GenerateStreamResponse]
  /v1/chat/completions: [ChatCompletionResponse, ChatCompletionStreamResponse]
  /v1/completions: [CompletionResponse, CompletionStreamResponse]
remote_calls: {/collective_rpc: vllm.v1.worker.gpu_worker.Worker}
mixins: {"*Worker*Extension*": vllm.v1.worker.gpu_worker.Worker}
mixin_settings: {worker_extension_cls: vllm.v1.worker.gpu_worker.Worker}
