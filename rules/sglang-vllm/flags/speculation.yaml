# Speculative decoding.
version: 1
rules:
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
      - speculative-draft-model
    review: true
    attributes: {speculative-algorithm: speculative-config}
    cases:
      - when: {speculative-algorithm: EAGLE, speculative-eagle-topk: "1?"}
        emit:
          - speculative-config {"method":"eagle","model":"<speculative-draft-model-path>","num_speculative_tokens":<speculative-num-steps>}
      - when: {speculative-algorithm: EAGLE3, speculative-eagle-topk: "1?"}
        emit:
          - speculative-config {"method":"eagle3","model":"<speculative-draft-model-path>","num_speculative_tokens":<speculative-num-steps>}
      - when: {speculative-algorithm: STANDALONE, speculative-eagle-topk: "1?"}
        emit:
          - speculative-config {"method":"draft_model","model":"<speculative-draft-model-path>","num_speculative_tokens":<speculative-num-steps>}
      - when:
          speculative-algorithm: EAGLE|NEXTN
          speculative-eagle-topk: "1?"
          speculative-draft-model-path: ""
          speculative-draft-model: ""
        emit:
          - speculative-config {"method":"mtp","num_speculative_tokens":<speculative-num-steps>}
    examples:
      - file: run.sh
        before: serve --sglang-speculative-algorithm NEXTN --sglang-speculative-num-steps 2 --sglang-speculative-num-draft-tokens 3
        after: serve --vllm-speculative-config '{"method":"mtp","num_speculative_tokens":2}'
      - file: run.sh
        before: serve --sglang-speculative-algorithm EAGLE --sglang-speculative-num-steps 2 --sglang-speculative-eagle-topk 4
      - {file: plan.py, before: drafts = args.sglang_speculative_algorithm, after: drafts = args.vllm_speculative_config}

  - id: draft-settings
    kind: flag
    reason: vLLM has no flag for this. What it has for the draft goes into the JSON of --speculative-config.
    gap: draft-options
    review: true
    from:
      decrypted-draft-config-file: vLLM reads the config beside the draft's weights
      enable-multi-layer-eagle: the method mtp uses the layers that vLLM's code for the model knows
      speculative-accept-threshold-acc: vLLM accepts only what the target model would have sampled
      speculative-accept-threshold-single: vLLM accepts only what the target model would have sampled
      speculative-adaptive: the key num_speculative_tokens_per_batch_size follows the load, and not the rate of acceptance
      speculative-adaptive-config: see the key num_speculative_tokens_per_batch_size
      speculative-dflash-block-size: use the method dflash, with num_speculative_tokens one less than this
      speculative-dflash-draft-window-size: no key limits the draft's window
      speculative-draft-load-format: see the key draft_load_config
      speculative-draft-model-quantization: see the key quantization
      speculative-draft-model-revision: see the key revision
      speculative-draft-window-size: no key limits the draft's window
      speculative-moe-a2a-backend: the draft shares --all2all-backend
      speculative-moe-runner-backend: see the key moe_backend
      speculative-token-map: no key gives the draft a smaller vocabulary from a file
      speculative-use-rejection-sampling: see the keys draft_sample_method and rejection_sample_method
    examples:
      - {file: run.sh, before: serve --sglang-speculative-draft-model-revision main}

  - id: ngram-drafts
    kind: flag
    reason: >-
      SGLang drafts trees from n-grams of all requests. In --speculative-config, the method ngram looks only at the request
      itself, and suffix is the nearest to SGLang's.
    gap: draft-options
    review: true
    from:
      [speculative-ngram-capacity, speculative-ngram-external-corpus-max-tokens, speculative-ngram-external-corpus-path,
       speculative-ngram-external-sam-budget, speculative-ngram-match-type, speculative-ngram-max-bfs-breadth,
       speculative-ngram-max-trie-depth, speculative-ngram-min-bfs-breadth]
    examples:
      - {file: run.sh, before: serve --sglang-speculative-ngram-match-type PROB}

  - id: separate-drafter
    kind: flag
    reason: vLLM drafts in the engine that verifies, and not in another one.
    gap: draft-options
    review: true
    from: [decoupled-spec-bind-endpoint, decoupled-spec-connect-endpoints, decoupled-spec-rank, decoupled-spec-role, spec-trace-dir]
    examples:
      - {file: run.sh, before: serve --sglang-decoupled-spec-role drafter}
