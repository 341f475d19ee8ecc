# Prefill, decoding and the encoder on servers of their own.
version: 1
rules:
  - id: disaggregation-transport
    kind: flag
    reason: vLLM moves the KV cache by a kv_transfer_config, which the engine's launcher builds.
    from: [disaggregation-transfer-backend, disaggregation-ib-device]
    places: [prefixed, key]
    drop: true
    examples:
      - {file: run.sh, before: 'serve --sglang-disaggregation-ib-device "a,b" --tag a', after: serve --tag a}

  - id: disaggregated-server
    kind: flag
    reason: >-
      vLLM moves the KV cache by a connector. This one is NIXL's, also in place of Mooncake's, and needs the package nixl
      and a router that pairs the servers. Give each server its own role where you can: kv_both is deprecated.
    gap: disaggregation
    from: [disaggregation-mode, disaggregation-transfer-backend]
    places: [server]
    review: true
    cases:
      - {when: {disaggregation-mode: "null"}, emit: []}
      - when: {disaggregation-mode: prefill, disaggregation-transfer-backend: "mooncake|nixl|"}
        emit: ['kv-transfer-config {"kv_connector":"NixlConnector","kv_role":"kv_producer"}']
      - when: {disaggregation-mode: decode, disaggregation-transfer-backend: "mooncake|nixl|"}
        emit: ['kv-transfer-config {"kv_connector":"NixlConnector","kv_role":"kv_consumer"}']
      - when: {disaggregation-mode: .+, disaggregation-transfer-backend: "mooncake|nixl|"}
        emit: ['kv-transfer-config {"kv_connector":"NixlConnector","kv_role":"kv_both"}']
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --disaggregation-mode decode
        after: >-
          python -m vllm.entrypoints.cli.main serve --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_consumer"}'

  - id: disaggregated-server-addresses
    kind: flag
    reason: >-
      NIXL takes these from the server's environment. Set VLLM_NIXL_SIDE_CHANNEL_HOST, a VLLM_NIXL_SIDE_CHANNEL_PORT of its
      own for each server of a host, and the devices in UCX_NET_DEVICES.
    gap: disaggregation
    from: [disaggregation-bootstrap-port, disaggregation-ib-device]
    places: [server]
    drop: true
    review: true
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --port 9000 --disaggregation-bootstrap-port 9001
        after: python -m vllm.entrypoints.cli.main serve --port 9000

  - id: disaggregation-role
    kind: flag
    reason: Whatever starts the engines must turn this into a kv_transfer_config, and into NIXL's variables.
    gap: disaggregation
    from: [disaggregation-bootstrap-port, disaggregation-mode]
    places: [prefixed, key]
    alias: true
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-disaggregation-mode prefill}

  - id: decode-server-settings
    kind: flag
    reason: A decode server of vLLM's schedules and caches like any other, and has none of these settings.
    gap: disaggregation
    review: true
    from:
      [disaggregation-decode-enable-offload-kvcache, disaggregation-decode-enable-radix-cache,
       disaggregation-decode-extra-slots, disaggregation-decode-polling-interval, num-reserved-decode-tokens,
       optimistic-prefill-retries]
    examples:
      - {file: run.sh, before: serve --sglang-num-reserved-decode-tokens 256}

  - id: encoder-servers
    kind: flag
    reason: >-
      vLLM passes an encoder's output by an --ec-transfer-config, with a proxy in front; see --mm-encoder-only. Its
      --language-model-only refuses images, while SGLang's language-only has them encoded elsewhere.
    gap: disaggregation
    review: true
    from:
      [enable-adaptive-dispatch-to-encoder, enable-mm-global-cache, encoder-bootstrap-port, encoder-only,
       encoder-register-urls, encoder-transfer-backend, encoder-urls, language-only]
    examples:
      - {file: run.sh, before: serve --sglang-encoder-only}

  - id: phases-on-one-gpu
    kind: flag
    reason: vLLM does not part one GPU between prefill and decoding. It mixes them in a batch.
    gap: disaggregation
    review: true
    from: [enable-pdmux, pdmux-config-path, sm-group-num]
    examples:
      - {file: run.sh, before: serve --sglang-enable-pdmux}
