# How `syncbot engine snapshot vllm` records a vLLM installation. See docs/engine-surface.md.
version: 1
probe: vllm_probe.py
environment:
  VLLM_HOST_IP: 127.0.0.1
  VLLM_NO_USAGE_STATS: "1"
  DO_NOT_TRACK: "1"
  HF_HUB_OFFLINE: "1"
  # These two mount the control and LoRA routes, which a trainer turns on.
  VLLM_SERVER_DEV_MODE: "1"
  VLLM_ALLOW_RUNTIME_LORA_UPDATING: "1"
# Model definitions and kernels: most of the package's names, and rarely imported from outside.
modules_without_names:
  - vllm.benchmarks
  - vllm.kernels
  - vllm.lora.ops
  - vllm.model_executor.kernels
  - vllm.model_executor.models
  - vllm.models
  - vllm.third_party
  - vllm.transformers_utils.configs
  - vllm.transformers_utils.processors
  - vllm.v1.attention.ops
  - vllm.vllm_flash_attn
