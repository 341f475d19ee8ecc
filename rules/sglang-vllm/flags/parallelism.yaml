# GPUs and hosts. vLLM takes tensor x data x pipeline parallel GPUs. So does SGLang, unless it has DP attention: then its
# data-parallel ranks are among the tensor-parallel GPUs.
version: 1
rules:
  - id: tensor-parallel-size
    kind: flag
    reason: vLLM spells it out, and counts the GPUs of one data-parallel rank. With DP attention, SGLang counts those of all.
    from: [tp, tp-size, tensor-parallel-size]
    to: tensor-parallel-size
    places: [server, key]
    reads: {ranks: [dp-size, dp, data-parallel-size], split: enable-dp-attention}
    adjust:
      - {when: {split: .+, ranks: "(?!1$).+"}, number: value // ranks}
    examples:
      - {file: engines.py, before: 'overrides = {"tp_size": 2}', after: 'overrides = {"tensor_parallel_size": 2}'}
      - file: run.sh
        before: python -m sglang.launch_server --tp 8 --dp 4 --enable-dp-attention
        after: python -m vllm.entrypoints.cli.main serve --tensor-parallel-size 2 --data-parallel-size 4

  - id: data-parallel
    kind: flag
    reason: vLLM spells it out.
    from: [dp, dp-size]
    to: data-parallel-size
    alias: true
    adjust:
      - {places: [key], ask: "vLLM multiplies the GPUs by it, so the launcher must divide this group's tensor-parallel size"}
    examples:
      - {file: run.sh, before: serve --sglang-dp-size 2, after: serve --vllm-data-parallel-size 2}
      - {file: plan.py, before: ranks = args.sglang_dp_size, after: ranks = args.vllm_dp_size}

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

  - id: pipeline-parallel
    kind: flag
    reason: vLLM spells it out.
    from: pp-size
    to: pipeline-parallel-size
    alias: true
    examples:
      - {file: run.sh, before: serve --sglang-pp-size 2, after: serve --vllm-pipeline-parallel-size 2}

  - id: decode-context-parallel
    kind: flag
    reason: Both spread a request's KV cache over GPUs that are among the tensor-parallel ones.
    from: [dcp-size, decode-context-parallel-size]
    to: decode-context-parallel-size
    examples:
      - {file: run.sh, before: serve --sglang-dcp-size 2, after: serve --vllm-decode-context-parallel-size 2}

  - id: prefill-context-parallel
    kind: flag
    reason: >-
      SGLang takes these ranks from its tensor-parallel GPUs, while --prefill-context-parallel-size multiplies the GPUs and
      has no choice of layout. If your model supports it, set it and divide the tensor-parallel size.
    gap: server-argument
    review: true
    from:
      [attention-context-parallel-size, attn-cp-size, cp-strategy, dsa-prefill-cp-mode, enable-dsa-prefill-context-parallel,
       enable-nsa-prefill-context-parallel, enable-prefill-context-parallel, enable-prefill-cp, nsa-prefill-cp-mode,
       prefill-cp-mode]
    examples:
      - {file: run.sh, before: serve --sglang-attn-cp-size 2}

  - id: node-rank
    kind: flag
    reason: Only the first host of an engine serves HTTP. SGLang knows that by the rank, and vLLM must be told.
    from: node-rank
    places: [server, key]
    adjust:
      - when: {value: "0"}
      - {places: [server], when: {value: '\d+'}, add: [headless]}
      - ask: every host but the first needs --headless
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --nnodes 2 --node-rank 1
        after: python -m vllm.entrypoints.cli.main serve --nnodes 2 --node-rank 1 --headless

  - id: first-host
    kind: flag
    reason: vLLM takes the first host's address and port apart, as --master-addr and --master-port.
    from: [dist-init-addr, nccl-init-addr]
    places: [server]
    cases:
      - when: {dist-init-addr: '(?P<address>[\w.-]+|\$\w+|\$\{\w+\}):(?P<number>\d+|\$\w+|\$\{\w+\})', nccl-init-addr: ""}
        emit: [master-addr <address>, master-port <number>]
      - when: {nccl-init-addr: '(?P<address>[\w.-]+|\$\w+|\$\{\w+\}):(?P<number>\d+|\$\w+|\$\{\w+\})', dist-init-addr: ""}
        emit: [master-addr <address>, master-port <number>]
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --dist-init-addr head:5000
        after: python -m vllm.entrypoints.cli.main serve --master-addr head --master-port 5000

  - id: first-host-key
    kind: flag
    reason: vLLM takes the first host's address and port apart, as master_addr and master_port.
    gap: server-argument
    from: dist-init-addr
    places: [key]
    review: true
    examples:
      - {file: engines.yaml, before: "overrides: {dist_init_addr: head:5000}"}

  - id: distributed-timeout
    kind: flag
    reason: Both give the seconds that torch.distributed waits.
    from: dist-timeout
    to: distributed-timeout-seconds
    examples:
      - {file: run.sh, before: serve --sglang-dist-timeout 90, after: serve --vllm-distributed-timeout-seconds 90}

  - id: device
    kind: flag
    reason: vLLM runs on the kind of device that it was built for. Any other than CUDA needs another build.
    from: device
    cases:
      - {when: {device: cuda}, emit: []}
    examples:
      - {file: run.sh, before: serve --sglang-device cuda --tag a, after: serve --tag a}

  - id: placement
    kind: flag
    reason: This says where or how the engine's processes run, which vLLM is told in another way.
    gap: server-argument
    review: true
    from:
      base-gpu-id: list the engine's GPUs in CUDA_VISIBLE_DEVICES
      gpu-id-step: list the engine's GPUs in CUDA_VISIBLE_DEVICES
      nccl-port: on one host vLLM finds a free port, from VLLM_PORT upwards if that is set
      numa-node: give --numa-bind and --numa-bind-nodes, with one node for each visible GPU
      gc-threshold: vLLM has no flag for Python's garbage collector
      use-ray: see --distributed-executor-backend
      tokenizer-worker-num: vLLM tokenizes in its API processes; see --api-server-count
      detokenizer-worker-num: vLLM detokenizes in its API processes; see --api-server-count
    examples:
      - {file: run.sh, before: serve --sglang-base-gpu-id 4}

  - id: collectives
    kind: flag
    reason: This picks how the GPUs talk to each other, which a cluster may depend on. vLLM has variables for that.
    gap: server-argument
    review: true
    from:
      enable-nccl-nvls: set NCCL_NVLS_ENABLE=1
      enable-p2p-check: vLLM checks unless VLLM_SKIP_P2P_CHECK is 1
      enable-symm-mem: set VLLM_USE_NCCL_SYMM_MEM=1
      enable-torch-symm-mem: see VLLM_ALLREDUCE_USE_SYMM_MEM
    examples:
      - {file: run.sh, before: serve --sglang-enable-symm-mem}
