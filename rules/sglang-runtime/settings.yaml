# Where the runtime takes SGLang's own name for a setting, the pack sglang-vllm must leave it.
version: 1
disable: [disaggregation-transport, dp-attention, expert-parallel, memory-saver, random-seed, server-args-name, tensor-parallel-size]
rules:
  - id: placement-keys
    kind: flag
    reason: Upstream sets and reads these keys itself, and the runtime's ServerArgs takes them as they are.
    from:
      [base-gpu-id, disaggregation-bootstrap-port, disaggregation-mode, dp-size, enable-deterministic-inference,
       enable-draft-weights-cpu-backup, enable-memory-saver, enable-weights-cpu-backup, ep-size, gpu-id-step, log-level,
       model-path, nccl-port, node-rank, pp-size, random-seed, tp-size]
    places: [key]
    examples:
      - {file: engines.yaml, before: "overrides: {tp_size: 2, context_length: 9}", after: "overrides: {tp_size: 2, max_model_len: 9}"}

  - id: server-seed
    kind: flag
    reason: vLLM calls it the seed.
    from: random-seed
    to: seed
    places: [server]
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --random-seed 7
        after: python -m vllm.entrypoints.cli.main serve --seed 7

  - id: server-tensor-parallel-size
    kind: flag
    reason: vLLM spells it out, and counts the GPUs of one data-parallel rank. With DP attention, SGLang counts those of all.
    from: [tp, tp-size, tensor-parallel-size]
    to: tensor-parallel-size
    places: [server]
    reads: {ranks: [dp-size, dp, data-parallel-size], split: enable-dp-attention}
    adjust:
      - {when: {split: .+, ranks: "(?!1$).+"}, number: value // ranks}
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --tp 2
        after: python -m vllm.entrypoints.cli.main serve --tensor-parallel-size 2

  - id: server-memory-saver
    kind: flag
    reason: vLLM gives up its memory by sleeping.
    from: enable-memory-saver
    to: enable-sleep-mode
    takes: none
    places: [server]
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --enable-memory-saver
        after: python -m vllm.entrypoints.cli.main serve --enable-sleep-mode

  - id: sleep-by-the-trainer
    kind: flag
    reason: The trainer turns sleep on when it offloads the engines, so the runtime has no flag for it.
    gap: server-argument
    from: enable-memory-saver
    places: [prefixed]
    alias: true
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-memory-saver}

  - id: weights-kept-asleep
    kind: flag
    reason: The runtime's engines sleep at level 1, which keeps all their weights on the host.
    from: [enable-draft-weights-cpu-backup, enable-weights-cpu-backup]
    takes: none
    places: [prefixed]
    alias: true
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-weights-cpu-backup --tag a, after: serve --tag a}

  - id: runtime-transport
    kind: flag
    reason: The runtime defines this option, and sets up NIXL from it.
    from: [disaggregation-ib-device, disaggregation-transfer-backend]
    places: [prefixed, key]
    examples:
      - {file: run.sh, before: serve --sglang-disaggregation-ib-device mlx5_0, after: serve --vllm-disaggregation-ib-device mlx5_0}

  - id: runtime-switches
    kind: flag
    reason: The runtime defines this switch, since upstream reads it back.
    from: [enable-deterministic-inference, enable-dp-attention]
    takes: none
    places: [prefixed]
    examples:
      - {file: plan.py, before: assert args.sglang_enable_dp_attention, after: assert args.vllm_enable_dp_attention}

  - id: expert-parallel-size
    kind: flag
    reason: >-
      Launchers use vLLM's switch, which spreads the experts over all the engine's GPUs: check that upstream did too. The
      attribute stays, since upstream reads it back and the runtime defines it.
    from: [ep, ep-size, expert-parallel-size]
    places: [prefixed, server]
    alias: true
    reads:
      size: [ep-size, ep, expert-parallel-size]
      gpus: [tp-size, tp, tensor-parallel-size, --rollout-num-gpus-per-engine]
      ranks: [dp-size, dp, data-parallel-size]
      split: enable-dp-attention
    cases:
      - {when: {size: "1"}, emit: []}
      - {when: {size: <gpus>, split: .+}, emit: [enable-expert-parallel]}
      - {when: {size: <gpus>, ranks: "1?"}, emit: [enable-expert-parallel]}
      - {emit: [enable-expert-parallel], review: true}
    examples:
      - {file: run.sh, before: serve --sglang-ep-size 8, after: serve --vllm-enable-expert-parallel}
      - {file: plan.py, before: ranks = args.sglang_ep_size, after: ranks = args.vllm_ep_size}

  - id: dp-output-head
    kind: flag
    reason: With data parallelism, vLLM always runs the output head on each rank by itself.
    from: enable-dp-lm-head
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-dp-lm-head --tag a, after: serve --tag a}

  - id: dp-attention-elsewhere
    kind: flag
    reason: With data parallelism, vLLM always runs attention on each rank by itself.
    from: enable-dp-attention
    takes: none
    places: [key, server]
    drop: true
    examples:
      - {file: engines.yaml, before: "overrides: {enable_dp_attention: true}", after: "overrides: {}"}

  - id: torch-compile
    kind: flag
    reason: vLLM compiles the model unless it is told not to.
    from: enable-torch-compile
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-torch-compile --tag a, after: serve --tag a}
