# SGLang's server flags, for a project that passes them through under a prefix. Where two rules name one flag,
# the later counts.
version: 1
rules:
  - id: engine-flags
    kind: flag-family
    reason: >-
      No rule says what this flag is in vLLM, and a swapped prefix could name one that does not exist.
      Add a flag rule for it.
    from: --sglang-
    to: --vllm-
    keys: [overrides]
    commands: [sglang.launch_server]
    examples:
      - {file: run.sh, before: serve --sglang-unheard-of 3}
      - {before: "Engine options start with `--sglang-`.", after: "Engine options start with `--vllm-`."}

  - id: same-in-vllm
    kind: flag
    reason: vLLM has a flag of the same name and meaning.
    from:
      - chat-template
      - cpu-offload-gb
      - data-parallel-size
      - disable-custom-all-reduce
      - download-dir
      - dtype
      - enable-eplb
      - enable-lora
      - load-format
      - max-lora-rank
      - model-impl
      - model-loader-extra-config
      - pipeline-parallel-size
      - quantization
      - revision
      - served-model-name
      - skip-tokenizer-init
      - stream-interval
      - tokenizer-mode
    examples:
      - {file: run.sh, before: serve --sglang-dtype half, after: serve --vllm-dtype half}

  - id: cache-dtype
    kind: flag
    reason: vLLM has the same flag, but spells bfloat16 out.
    from: kv-cache-dtype
    values: {bf16: bfloat16}
    other_values: keep
    examples:
      - {file: run.sh, before: serve --sglang-kv-cache-dtype bf16, after: serve --vllm-kv-cache-dtype bfloat16}
      - {file: run.sh, before: serve --sglang-kv-cache-dtype fp8_e5m2, after: serve --vllm-kv-cache-dtype fp8_e5m2}

  - id: tool-parser-flag
    kind: flag
    reason: vLLM has the same flag, but other names for some parsers.
    from: tool-call-parser
    values:
      deepseekv3: deepseek_v3
      deepseekv31: deepseek_v31
      deepseekv32: deepseek_v32
      deepseekv4: deepseek_v4
      glm: glm45
      hunyuan: hy_v3
      llama3: llama3_json
      minimax-m2: minimax_m2
      qwen: hermes
      qwen25: hermes
    other_values: keep
    examples:
      - {file: run.sh, before: serve --sglang-tool-call-parser qwen25, after: serve --vllm-tool-call-parser hermes}

  - id: reasoning-parser-flag
    kind: flag
    reason: vLLM has the same flag, but other names for some parsers.
    from: reasoning-parser
    values:
      deepseek-r1: deepseek_r1
      deepseek-v3: deepseek_v3
      deepseek-v4: deepseek_v4
      hunyuan: hy_v3
      minimax: minimax_m2
      minimax-append-think: minimax_m2_append_think
      nemotron_3: nemotron_v3
    other_values: keep
    examples:
      - file: run.sh
        before: serve --sglang-reasoning-parser deepseek-r1
        after: serve --vllm-reasoning-parser deepseek_r1

  - id: same-on-a-server
    kind: flag
    reason: vLLM's server has a flag of the same name and meaning.
    from: [api-key, enable-return-routed-experts, host, model, nnodes, node-rank, port, trust-remote-code]
    places: [server, key]
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --host 127.0.0.1 --port 9000
        after: python -m vllm.entrypoints.openai.api_server --host 127.0.0.1 --port 9000

  - id: model-path
    kind: flag
    reason: vLLM calls the checkpoint the model.
    from: model-path
    to: model
    places: [server, key]
    examples:
      - file: launch.py
        before: 'run(["python", "-m", "sglang.launch_server", "--model-path", folder])'
        after: 'run(["python", "-m", "vllm.entrypoints.openai.api_server", "--model", folder])'

  - id: random-seed
    kind: flag
    reason: vLLM calls it the seed.
    from: random-seed
    to: seed
    places: [server, key]
    examples:
      - {file: engines.yaml, before: "overrides: {random_seed: 7}", after: "overrides: {seed: 7}"}

  - id: tensor-parallel-size
    kind: flag
    reason: vLLM spells it out.
    from: [tp, tp-size, tensor-parallel-size]
    to: tensor-parallel-size
    places: [server, key]
    examples:
      - {file: engines.py, before: 'overrides = {"tp_size": 2}', after: 'overrides = {"tensor_parallel_size": 2}'}

  - id: memory-saver
    kind: flag
    reason: vLLM gives up its memory by sleeping.
    from: enable-memory-saver
    to: enable-sleep-mode
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-enable-memory-saver, after: serve --vllm-enable-sleep-mode}

  - id: memory-fraction
    kind: flag
    reason: Both set the share of the GPU's memory that the engine takes.
    from: mem-fraction-static
    to: gpu-memory-utilization
    examples:
      - file: run.sh
        before: serve --sglang-mem-fraction-static=${SGLANG_MEM_FRACTION_STATIC}
        after: serve --vllm-gpu-memory-utilization=${VLLM_GPU_MEMORY_UTILIZATION}
      - {file: plan.py, before: share = args.sglang_mem_fraction_static, after: share = args.vllm_gpu_memory_utilization}

  - id: running-requests
    kind: flag
    reason: Both limit the requests in a batch.
    from: max-running-requests
    to: max-num-seqs
    examples:
      - {file: run.sh, before: serve --sglang-max-running-requests 24, after: serve --vllm-max-num-seqs 24}

  - id: graph-limit
    kind: flag
    reason: Both give the largest batch that is captured as a CUDA graph.
    from: cuda-graph-max-bs
    to: max-cudagraph-capture-size
    examples:
      - {file: run.sh, before: serve --sglang-cuda-graph-max-bs 4, after: serve --vllm-max-cudagraph-capture-size 4}

  - id: graph-sizes
    kind: flag
    reason: Both list the batch sizes that are captured as CUDA graphs.
    from: cuda-graph-bs
    to: cudagraph-capture-sizes
    takes: many
    examples:
      - {file: run.sh, before: serve --sglang-cuda-graph-bs 1 3 9, after: serve --vllm-cudagraph-capture-sizes 1 3 9}

  - id: data-parallel
    kind: flag
    reason: vLLM spells it out.
    from: [dp, dp-size]
    to: data-parallel-size
    alias: true
    examples:
      - {file: run.sh, before: serve --sglang-dp-size 2, after: serve --vllm-data-parallel-size 2}
      - {file: plan.py, before: ranks = args.sglang_dp_size, after: ranks = args.vllm_dp_size}

  - id: pipeline-parallel
    kind: flag
    reason: vLLM spells it out.
    from: pp-size
    to: pipeline-parallel-size
    alias: true
    examples:
      - {file: run.sh, before: serve --sglang-pp-size 2, after: serve --vllm-pipeline-parallel-size 2}

  - id: context-length
    kind: flag
    reason: Both limit the prompt and the output together.
    from: context-length
    to: max-model-len
    examples:
      - {before: "Raise `--sglang-context-length`.", after: "Raise `--vllm-max-model-len`."}

  - id: prefill-chunk
    kind: flag
    reason: >-
      vLLM cuts a prefill to its budget of tokens for one step. That must be positive; to turn chunks off, use
      --no-enable-chunked-prefill.
    from: chunked-prefill-size
    to: max-num-batched-tokens
    unless: '-\d+|0'
    examples:
      - file: engines.yaml
        before: "overrides:\n  chunked_prefill_size: 2048  # small steps\n"
        after: "overrides:\n  max_num_batched_tokens: 2048  # small steps\n"

  - id: distributed-timeout
    kind: flag
    reason: Both give the seconds that torch.distributed waits.
    from: dist-timeout
    to: distributed-timeout-seconds
    examples:
      - {file: run.sh, before: serve --sglang-dist-timeout 90, after: serve --vllm-distributed-timeout-seconds 90}

  - id: eager
    kind: flag
    reason: Both turn CUDA graphs off.
    from: disable-cuda-graph
    to: enforce-eager
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-disable-cuda-graph, after: serve --vllm-enforce-eager}

  - id: no-piecewise-graphs
    kind: flag
    reason: vLLM chooses the kind of graph in its compilation config.
    from: disable-piecewise-cuda-graph
    takes: none
    cases:
      - emit: ['compilation-config {"cudagraph_mode":"FULL_DECODE_ONLY"}']
    examples:
      - file: run.py
        before: flags = "--sglang-disable-piecewise-cuda-graph "
        after: flags = "--vllm-compilation-config '{\"cudagraph_mode\":\"FULL_DECODE_ONLY\"}' "

  - id: expert-parallel
    kind: flag
    reason: vLLM takes no size for expert parallelism. Its group is data x prefill-context x tensor parallel.
    from: [ep, ep-size, expert-parallel-size]
    cases:
      - {when: {ep: "1?", ep-size: "1?", expert-parallel-size: "1?"}, emit: []}
      - emit: [enable-expert-parallel]
    examples:
      - {file: run.sh, before: serve --sglang-ep-size $RANKS --tag a, after: serve --vllm-enable-expert-parallel --tag a}
      - {file: run.sh, before: serve --sglang-ep-size 1 --tag a, after: serve --tag a}

  - id: expert-parallel-switch
    kind: flag
    reason: Both turn expert parallelism on.
    from: enable-ep-moe
    to: enable-expert-parallel
    takes: none
    alias: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-ep-moe, after: serve --vllm-enable-expert-parallel}

  - id: redundant-experts
    kind: flag
    reason: vLLM has redundant experts only as part of its expert load balancer.
    from: ep-num-redundant-experts
    cases:
      - emit: ['eplb-config {"num_redundant_experts":<ep-num-redundant-experts>}', enable-eplb]
    examples:
      - file: run.sh
        before: "serve \\\n  --sglang-ep-num-redundant-experts $SPARE\n"
        after: "serve \\\n  --vllm-eplb-config \"{\\\"num_redundant_experts\\\":$SPARE}\" \\\n  --vllm-enable-eplb\n"

  - id: deepep
    kind: flag
    reason: >-
      vLLM has one back end for each DeepEP mode, and needs expert parallelism on. It cannot switch between them as
      SGLang's default, auto, does: check that high throughput suits this engine.
    gap: deepep-auto
    from: [moe-a2a-backend, deepep-mode]
    cases:
      - when: {moe-a2a-backend: "deepep|", deepep-mode: normal}
        emit: [all2all-backend deepep_high_throughput, enable-expert-parallel]
      - when: {moe-a2a-backend: "deepep|", deepep-mode: low_latency}
        emit: [all2all-backend deepep_low_latency, enable-expert-parallel]
      - when: {moe-a2a-backend: "deepep|", deepep-mode: "auto|"}
        emit: [all2all-backend deepep_high_throughput, enable-expert-parallel]
        review: true
    examples:
      - file: run.sh
        before: "MOE=(\n  --sglang-moe-a2a-backend deepep\n  --sglang-deepep-mode low_latency\n)\n"
        after: "MOE=(\n  --vllm-all2all-backend deepep_low_latency\n  --vllm-enable-expert-parallel\n)\n"
      - {file: run.sh, before: serve --sglang-moe-a2a-backend mooncake}

  - id: speculative
    kind: flag
    reason: >-
      vLLM takes speculative decoding as one JSON option. With top-k 1 it drafts one token for each step, by the draft
      model if there is one and else by the model's own MTP layer: check the method. It has no trees.
    from:
      - speculative-algorithm
      - speculative-num-steps
      - speculative-eagle-topk
      - speculative-num-draft-tokens
      - speculative-draft-model-path
    review: true
    attributes: {speculative-algorithm: speculative-config}
    cases:
      - when: {speculative-algorithm: EAGLE, speculative-eagle-topk: "1?"}
        emit:
          - speculative-config {"method":"eagle","model":"<speculative-draft-model-path>","num_speculative_tokens":<speculative-num-steps>}
      - when: {speculative-algorithm: EAGLE3, speculative-eagle-topk: "1?"}
        emit:
          - speculative-config {"method":"eagle3","model":"<speculative-draft-model-path>","num_speculative_tokens":<speculative-num-steps>}
      - when: {speculative-algorithm: EAGLE|NEXTN, speculative-eagle-topk: "1?", speculative-draft-model-path: ""}
        emit:
          - speculative-config {"method":"mtp","num_speculative_tokens":<speculative-num-steps>}
    examples:
      - file: run.sh
        before: serve --sglang-speculative-algorithm NEXTN --sglang-speculative-num-steps 2 --sglang-speculative-num-draft-tokens 3
        after: serve --vllm-speculative-config '{"method":"mtp","num_speculative_tokens":2}'
      - file: run.sh
        before: serve --sglang-speculative-algorithm EAGLE --sglang-speculative-num-steps 2 --sglang-speculative-eagle-topk 4
      - {file: plan.py, before: drafts = args.sglang_speculative_algorithm, after: drafts = args.vllm_speculative_config}

  - id: attention-backend
    kind: flag
    reason: The value must name one of vLLM's attention back ends.
    from: attention-backend
    values:
      fa3: FLASH_ATTN
      flashinfer: FLASHINFER
      triton: TRITON_ATTN
      flashmla: FLASHMLA
      nsa: FLASHMLA_SPARSE
      dsa: FLASHMLA_SPARSE
      cutlass_mla: CUTLASS_MLA
      flex_attention: FLEX_ATTENTION
    examples:
      - {file: run.sh, before: serve --sglang-attention-backend triton, after: serve --vllm-attention-backend TRITON_ATTN}
      - {file: run.sh, before: serve --sglang-attention-backend wave}

  - id: encoder-attention-backend
    kind: flag
    reason: The value must name one of vLLM's attention back ends.
    from: mm-attention-backend
    to: mm-encoder-attn-backend
    values: {sdpa: TORCH_SDPA, fa3: FLASH_ATTN, triton_attn: TRITON_ATTN}
    examples:
      - {before: "Pass `--sglang-mm-attention-backend sdpa`.", after: "Pass `--vllm-mm-encoder-attn-backend TORCH_SDPA`."}

  - id: moe-kernels
    kind: flag
    reason: The value must name one of vLLM's MoE back ends.
    from: moe-runner-backend
    to: moe-backend
    values: {auto: auto, cutlass: cutlass, deep_gemm: deep_gemm, marlin: marlin, triton: triton}
    examples:
      - {file: run.sh, before: serve --sglang-moe-runner-backend marlin, after: serve --vllm-moe-backend marlin}

  - id: watchdog
    kind: flag
    reason: vLLM has no scheduler watchdog. VLLM_ENGINE_ITERATION_TIMEOUT_S is declared, but nothing reads it.
    gap: scheduler-watchdog
    from: watchdog-timeout
    drop: true
    examples:
      - {file: run.sh, before: "serve --tag a \\\n  --sglang-watchdog-timeout 60\n", after: "serve --tag a\n"}

  - id: disaggregation-transport
    kind: flag
    reason: vLLM moves the KV cache by a kv_transfer_config, which the engine's launcher builds.
    from: [disaggregation-transfer-backend, disaggregation-ib-device]
    places: [prefixed, key]
    drop: true
    examples:
      - {file: run.sh, before: 'serve --sglang-disaggregation-ib-device "a,b" --tag a', after: serve --tag a}

  - id: dp-attention
    kind: flag
    reason: With data parallelism, vLLM always runs attention and the output head on each rank by itself.
    from: [enable-dp-attention, enable-dp-lm-head]
    takes: none
    drop: true
    examples:
      - file: run.py
        before: "flags = (\n    \"--tag a \"\n    \"--sglang-enable-dp-attention \"\n)\n"
        after: "flags = (\n    \"--tag a \"\n)\n"

  - id: metrics
    kind: flag
    reason: vLLM always serves its metrics.
    from: enable-metrics
    takes: none
    drop: true
    examples:
      - {file: run.py, before: 'argv = ["--sglang-enable-metrics", "--tag", "a"]', after: 'argv = ["--tag", "a"]'}

  - id: scheduler-switches
    kind: flag
    reason: >-
      These tune SGLang's own scheduler and cache. If the run depends on one, see vLLM's --no-async-scheduling,
      --no-enable-prefix-caching and --all2all-backend.
    from: [disable-overlap-schedule, disable-radix-cache, enable-deepep-moe]
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: "# --sglang-disable-radix-cache\nserve\n", after: "serve\n"}

  - id: kernel-settings
    kind: flag
    reason: >-
      These tune SGLang's own kernels, scheduler and memory pool, and vLLM chooses for itself. If the run depends on
      one, see vLLM's --block-size and --num-gpu-blocks-override.
    from:
      - device
      - dsa-decode-backend
      - dsa-prefill-backend
      - load-balance-method
      - mamba-scheduler-strategy
      - max-prefill-tokens
      - max-total-tokens
      - moe-dense-tp-size
      - nsa-decode-backend
      - nsa-prefill-backend
      - page-size
      - speculative-draft-attention-backend
    drop: true
    examples:
      - {file: engines.yaml, before: "overrides:\n  page_size: 32\nname: a\n", after: "overrides: {}\nname: a\n"}

  - id: log-level
    kind: flag
    reason: vLLM takes its log level from the variable VLLM_LOGGING_LEVEL, not from a flag.
    from: log-level
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-log-level debug}
