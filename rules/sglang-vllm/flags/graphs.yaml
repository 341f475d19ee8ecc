# CUDA graphs and compilation. SGLang sizes a decode graph in requests, and vLLM sizes every graph in tokens. With
# speculation, a request has a token for each step of the draft, and one more.
version: 1
rules:
  - id: graph-limit
    kind: flag
    reason: Both give the largest batch that is captured as a CUDA graph, SGLang in requests and vLLM in tokens.
    from: [cuda-graph-max-bs, cuda-graph-max-bs-decode]
    to: max-cudagraph-capture-size
    reads: {algorithm: speculative-algorithm, steps: speculative-num-steps, sizes: [cuda-graph-bs, cuda-graph-bs-decode]}
    adjust:
      - when: {sizes: .+, algorithm: .+}
        number: value * (steps + 1)
        ask: vLLM refuses any limit but the largest of the listed sizes
      - {when: {sizes: .+}, ask: vLLM refuses any limit but the largest of the listed sizes}
      - {when: {algorithm: .+}, number: value * (steps + 1)}
    examples:
      - {file: run.sh, before: serve --sglang-cuda-graph-max-bs 4, after: serve --vllm-max-cudagraph-capture-size 4}

  - id: graph-sizes
    kind: flag
    reason: Both list the batch sizes that are captured as CUDA graphs, SGLang in requests and vLLM in tokens.
    from: [cuda-graph-bs, cuda-graph-bs-decode]
    to: cudagraph-capture-sizes
    takes: many
    reads: {algorithm: speculative-algorithm, steps: speculative-num-steps}
    adjust:
      - {when: {algorithm: .+}, number: value * (steps + 1)}
    examples:
      - {file: run.sh, before: serve --sglang-cuda-graph-bs 1 3 9, after: serve --vllm-cudagraph-capture-sizes 1 3 9}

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
    reason: vLLM chooses the kind of graph in its compilation config. It cannot keep graphs for prefill alone.
    from: [disable-piecewise-cuda-graph, disable-prefill-cuda-graph, disable-decode-cuda-graph]
    takes: none
    reads: {prefill: [disable-prefill-cuda-graph, disable-piecewise-cuda-graph], decode: disable-decode-cuda-graph}
    cases:
      - when: {disable-decode-cuda-graph: "(?i)(false)?"}
        emit: ['compilation-config {"cudagraph_mode":"FULL_DECODE_ONLY"}']
      - {when: {prefill: "true", decode: "true"}, emit: [enforce-eager]}
    examples:
      - file: run.py
        before: flags = "--sglang-disable-piecewise-cuda-graph "
        after: flags = "--vllm-compilation-config '{\"cudagraph_mode\":\"FULL_DECODE_ONLY\"}' "

  - id: graph-phases
    kind: flag
    reason: >-
      By default vLLM captures decoding whole and prefill in pieces. For another choice, see cudagraph_mode in
      --compilation-config.
    from: [cuda-graph-backend-decode, cuda-graph-backend-prefill]
    alias: true
    cases:
      - {when: {cuda-graph-backend-decode: disabled, cuda-graph-backend-prefill: disabled}, emit: [enforce-eager]}
      - when: {cuda-graph-backend-decode: "full|", cuda-graph-backend-prefill: disabled}
        emit: ['compilation-config {"cudagraph_mode":"FULL_DECODE_ONLY"}']
      - {when: {cuda-graph-backend-decode: "full|", cuda-graph-backend-prefill: "breakable|tc_piecewise|"}, emit: []}
    examples:
      - file: run.sh
        before: serve --sglang-cuda-graph-backend-decode disabled --sglang-cuda-graph-backend-prefill disabled
        after: serve --vllm-enforce-eager

  - id: prefill-graph-sizes
    kind: flag
    reason: >-
      vLLM has one list of graph sizes, in tokens, for prefill and decoding. See --cudagraph-capture-sizes,
      --max-cudagraph-capture-size and --compilation-config.
    gap: server-argument
    review: true
    from:
      [cuda-graph-bs-prefill, cuda-graph-config, cuda-graph-max-bs-prefill, piecewise-cuda-graph-max-tokens,
       piecewise-cuda-graph-tokens]
    examples:
      - {file: run.sh, before: serve --sglang-cuda-graph-max-bs-prefill 2048}

  - id: graph-switches
    kind: flag
    reason: vLLM compiles the model and captures prefill in pieces unless it is told not to, and does both in its own way.
    takes: none
    drop: true
    from:
      [disable-cuda-graph-padding, enable-breakable-cuda-graph, enable-cudagraph-gc, enable-torch-compile,
       enforce-piecewise-cuda-graph]
    examples:
      - {file: run.sh, before: serve --sglang-enable-cudagraph-gc --tag a, after: serve --tag a}

  - id: graph-settings
    kind: flag
    reason: These tune how SGLang compiles the model. vLLM compiles it for every batch size; see --compilation-config.
    drop: true
    from: [cuda-graph-tc-compiler, piecewise-cuda-graph-compiler, torch-compile-max-bs]
    examples:
      - {file: run.sh, before: serve --sglang-torch-compile-max-bs 8 --tag a, after: serve --tag a}
