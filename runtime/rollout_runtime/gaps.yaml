# What the runtime does not do, and what it does but nobody has seen it do.
#   unmapped:  the call raises GapError with this id.
#   never-run: the code is there, but it needs hardware that the tests do not have.
version: 1
gaps:
  - id: disaggregation
    status: unmapped
    summary: >-
      Encoder workers are not mapped. Prefill and decode workers cannot have routing replay,
      a connector other than NIXL, sleep with mixed kinds of attention, or servers that the runtime did not start.
    instead: Use regular workers.
  - id: multimodal
    status: unmapped
    summary: Audio and video are not sent to the engine.
    instead: Send text and images only.
  - id: sampling-parameter
    status: unmapped
    summary: vLLM's token route has no counterpart for this sampling parameter.
    instead: Leave it out; for several samples, send several requests.
  - id: request-field
    status: unmapped
    summary: Batched prompts, top-k logprobs, hidden states, LoRA paths and other request fields are not mapped.
    instead: Leave the field out, and send one prompt a request.
  - id: server-argument
    status: unmapped
    summary: This SGLang server argument has no counterpart.
    instead: Set vLLM's own argument under the --vllm- prefix.
  - id: delta-weights
    status: unmapped
    summary: slime's older deltas, which its patched SGLang applied in the engine's memory, are not mapped.
    instead: Send full weights, or merge a slime that has /pull_weights.
  - id: per-rank-weights
    status: unmapped
    summary: >-
      Sending each worker only its own experts needs vLLM 0.36.0, with its default placement of experts and no rebalancing.
    instead: Use --vllm-enable-expert-parallel in place of --vllm-ep-size.
  - id: weight-checker
    status: unmapped
    summary: The pinned vLLM cannot snapshot, reset or compare its weights. vLLM 0.36.0 can.
    instead: Install that one, or compare greedy output before and after an update.
  - id: profiler-options
    status: unmapped
    summary: vLLM takes profiler options when it starts, not with each call.
    instead: Set --vllm-profiler-config and start the profiler without options.
  - id: router-metrics
    status: unmapped
    summary: vllm-router does not gather its engines' metrics on one page.
    instead: Scrape /metrics on each engine.
  - id: engine-kernels
    status: unmapped
    summary: SGLang's FP8, DeepGEMM, sparse-attention and batch-invariant kernels cannot be called from the trainer.
    instead: Train without the options that align the trainer with SGLang's kernels.
  - id: unknown-route
    status: unmapped
    summary: Neither vLLM nor the runtime has this HTTP route.
    instead: Add it to rollout_runtime/compat/routes.py.
  - id: several-gpus
    status: never-run
    summary: >-
      Two physical GPUs or hosts, pipeline or expert parallelism, and pulling weights on several workers.
      NCCL and parallelism of two ran on one GPU.
  - id: gpu-kernels
    status: never-run
    summary: >-
      FlashAttention, FlashInfer, DeepGEMM, torch.compile, batch invariance, profiling, real checkpoints, AMD GPUs,
      and the pinned torch on a GPU. Small int4 and block FP8 models ran on one H200.
  - id: megatron-training
    status: never-run
    summary: Megatron with Transformer Engine or several ranks. One rank with plain layers has trained, also offloaded.
  - id: newest-on-gpu
    status: never-run
    summary: vLLM 0.36.0 on a GPU, and so its CUDA IPC, NCCL, freeing of memory in sleep, GPU kernels and torch 2.14.
  - id: dockerfile
    status: never-run
    summary: runtime/Dockerfile was linted and its requirements resolve, but it was never built.
  - id: kv-transfer
    status: never-run
    summary: >-
      Prefill and decode workers on two GPUs, over RDMA, or with parallelism, drafts, images or mixed attention.
      NIXL has run between two engines on a CPU, and on one H200.
