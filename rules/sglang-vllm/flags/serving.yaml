# The HTTP server, and what it does to requests and replies.
version: 1
rules:
  - id: tool-parser-flag
    kind: flag
    reason: >-
      vLLM has the same flag, but other names for some parsers, and a server uses one only with --enable-auto-tool-choice.
      It does not detect the parser, and has none for Trinity. Its parser apertus came with 0.22.
    from: tool-call-parser
    values:
      deepseekv3: deepseek_v3
      deepseekv31: deepseek_v31
      deepseekv32: deepseek_v32
      deepseekv4: deepseek_v4
      glm: glm45
      gpt-oss: openai
      hunyuan: hy_v3
      interns1: internlm
      llama3: llama3_json
      minimax-m2: minimax_m2
      qwen: hermes
      qwen25: hermes
    other_values: keep
    unless: apertus2509|auto|trinity
    adjust:
      - {places: [server], add: [enable-auto-tool-choice]}
    examples:
      - {file: run.sh, before: serve --sglang-tool-call-parser qwen25, after: serve --vllm-tool-call-parser hermes}

  - id: reasoning-parser-flag
    kind: flag
    reason: >-
      vLLM has the same flag, but other names for some parsers. It does not detect the parser, and has none for Apertus or
      the first Kimi.
    from: reasoning-parser
    values:
      deepseek-r1: deepseek_r1
      deepseek-v3: deepseek_v3
      deepseek-v4: deepseek_v4
      gpt-oss: openai_gptoss
      hunyuan: hy_v3
      interns1: qwen3
      minimax: minimax_m2
      minimax-append-think: minimax_m2_append_think
      nemotron_3: nemotron_v3
      qwen3-thinking: deepseek_r1 # both take the output to start inside the thinking
    other_values: keep
    unless: apertus2509|auto|kimi
    examples:
      - file: run.sh
        before: serve --sglang-reasoning-parser deepseek-r1
        after: serve --vllm-reasoning-parser deepseek_r1

  - id: chat-template
    kind: flag
    reason: Both take the path of a Jinja template. SGLang also takes JSON, or the name of one of its own.
    from: chat-template
    adjust:
      - {when: {value: '[\w.-]+(?<!\.jinja)|.*\.json'}, ask: vLLM needs a Jinja file}
    examples:
      - {file: run.sh, before: serve --sglang-chat-template chat.jinja, after: serve --vllm-chat-template chat.jinja}

  - id: sampling-defaults
    kind: flag
    reason: Both say whether the checkpoint's generation_config.json gives the defaults for sampling.
    from: sampling-defaults
    to: generation-config
    values: {model: auto, openai: vllm}
    examples:
      - {file: run.sh, before: serve --sglang-sampling-defaults model, after: serve --vllm-generation-config auto}

  - id: grammar-backend
    kind: flag
    reason: vLLM chooses the library for structured output in a config, and cannot turn it off.
    from: grammar-backend
    cases:
      - {when: {grammar-backend: xgrammar}, emit: ['structured-outputs-config {"backend":"xgrammar"}']}
      - {when: {grammar-backend: outlines}, emit: ['structured-outputs-config {"backend":"outlines"}']}
      - {when: {grammar-backend: llguidance}, emit: ['structured-outputs-config {"backend":"guidance"}']}
    examples:
      - file: run.sh
        before: serve --sglang-grammar-backend llguidance
        after: serve --vllm-structured-outputs-config '{"backend":"guidance"}'

  - id: api-key
    kind: flag
    reason: >-
      SGLang asks for the key on nearly every route. vLLM asks only on those for inference, and leaves the others open,
      among them those that update weights.
    from: api-key
    adjust:
      - ask: the key guards fewer routes now
    examples:
      - {file: run.sh, before: serve --sglang-api-key $KEY, after: serve --vllm-api-key $KEY}

  - id: root-path
    kind: flag
    reason: Both give the path under which a proxy serves the API.
    from: fastapi-root-path
    to: root-path
    examples:
      - {file: run.sh, before: serve --sglang-fastapi-root-path /llm, after: serve --vllm-root-path /llm}

  - id: cached-token-counts
    kind: flag
    reason: Both add the count of cached tokens to a reply's usage.
    from: enable-cache-report
    to: enable-prompt-tokens-details
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-enable-cache-report, after: serve --vllm-enable-prompt-tokens-details}

  - id: replies
    kind: flag
    reason: This changes what a request may ask for or what its reply holds, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      completion-template: vLLM does not fill in the middle; put the template in the prompt
      constrained-json-disable-any-whitespace: set disable_any_whitespace and a backend in --structured-outputs-config
      constrained-json-whitespace-pattern: a request can give a whitespace_pattern
      enable-custom-logit-processor: a request cannot bring code; name the classes in --logits-processors
      enable-mis: vLLM scores each item in a request of its own
      enable-return-hidden-states: vLLM's generate routes do not return them
      enable-return-indexer-topk: vLLM's generate routes do not return them
      enable-streaming-session: vLLM's generate routes have no sessions
      enable-strict-thinking: see --reasoning-config
      hf-chat-template-name: give the template itself with --chat-template
      incremental-streaming-output: vLLM always streams only what is new; check the code that reads the stream
      stream-output: vLLM always streams only what is new; check the code that reads the stream
      preferred-sampling-params: see --override-generation-config, which takes vLLM's names for a few parameters
      stream-response-default-include-usage: --enable-force-include-usage also puts the usage in every chunk
    examples:
      - {file: run.sh, before: serve --sglang-enable-return-hidden-states}

  - id: protocols
    kind: flag
    reason: This changes how clients reach the server, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      admin-api-key: vLLM's control routes take no key; keep them behind a proxy
      asr-max-buffer-seconds: vLLM has no such limit for a live transcription
      asr-max-concurrent-sessions: vLLM has no such limit for a live transcription
      enable-http2: vLLM speaks HTTP/1.1
      grpc-http-sidecar-port: vLLM's gRPC server has no HTTP port beside it
      grpc-mode: --grpc serves another protocol, so the clients must change too
      ssl-keyfile-password: vLLM needs a key without a password
      warmups: send the requests from the launcher
    examples:
      - {file: run.sh, before: serve --sglang-grpc-mode}

  - id: unused-storage
    kind: flag
    reason: Nothing in SGLang reads this folder.
    from: file-storage-path
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-file-storage-path /files --tag a, after: serve --tag a}

  - id: grammar-cache
    kind: flag
    reason: vLLM keeps no grammars on disk, unless VLLM_V1_USE_OUTLINES_CACHE is set.
    from: disable-outlines-disk-cache
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-disable-outlines-disk-cache --tag a, after: serve --tag a}
