# SGLang's HTTP interface. Python methods keep their names; only what goes over the wire changes.
version: 1
rules:
  - id: generate
    kind: route
    reason: >-
      The reply differs: tokens and logprobs are in choices[0], finish_reason is a string, counts are in usage, and
      there is no text. Images go through /v1/chat/completions/render first. vLLM ignores sampling keys that it does
      not know.
    from: /generate
    to: /inference/v1/generate
    near: (?i)sglang|(?<!app\.)router|engine|get_model_url
    payload:
      input_ids: token_ids
      sampling_params.max_new_tokens: sampling_params.max_tokens
      sampling_params.min_new_tokens: sampling_params.min_tokens
      sampling_params.no_stop_trim: sampling_params.include_stop_str_in_output
      sampling_params.sampling_seed: sampling_params.seed
      return_logprob: {to: sampling_params.logprobs, values: {"True": "1", "False": None}}
    review: true
    examples:
      - file: ask.py
        before: |
          def ask(router, ids):
              body = {"input_ids": ids, "sampling_params": {"max_new_tokens": 5}, "return_logprob": True}
              return requests.post(f"{router}/generate", json=body)
        after: |
          def ask(router, ids):
              body = {"token_ids": ids, "sampling_params": {"max_tokens": 5, "logprobs": 1}}
              return requests.post(f"{router}/inference/v1/generate", json=body)
      - {file: report.py, before: 'requests.post(f"{reports}/generate", json={"input_ids": ids})'}

  - id: health
    kind: route
    reason: vLLM's health check generates nothing.
    from: /health_generate
    to: /health
    examples:
      - {file: wait.sh, before: "curl http://$HOST:$PORT/health_generate", after: "curl http://$HOST:$PORT/health"}
      - {file: probe.py, before: engine.health_generate()}

  - id: server-info
    kind: route
    reason: vLLM serves its configuration here, nested under vllm_config.
    from: /get_server_info
    to: /server_info
    examples:
      - {file: probe.py, before: get(base + "/get_server_info"), after: get(base + "/server_info")}

  - id: flush-cache
    kind: route
    reason: vLLM resets its prefix cache on a POST, and answers 200 with success false while it is busy.
    from: /flush_cache
    to: /reset_prefix_cache
    method: POST
    examples:
      - file: reset.py
        before: requests.get(f"{base}/flush_cache", timeout=9)
        after: requests.post(f"{base}/reset_prefix_cache", timeout=9)

  - id: sleep
    kind: route
    reason: vLLM takes the level as a query parameter. Level 2 discards the weights.
    from: /release_memory_occupation
    to: /sleep
    review: true
    examples:
      - {before: POST /release_memory_occupation, after: POST /sleep}

  - id: wake-up
    kind: route
    reason: vLLM takes the tags as query parameters, not in the body.
    from: /resume_memory_occupation
    to: /wake_up
    review: true
    examples:
      - {before: POST /resume_memory_occupation, after: POST /wake_up}

  - id: pause
    kind: route
    reason: Both stop generation until it is resumed.
    from: /pause_generation
    to: /pause
    examples:
      - {before: POST /pause_generation, after: POST /pause}

  - id: resume
    kind: route
    reason: Both resume generation.
    from: /continue_generation
    to: /resume
    examples:
      - {before: POST /continue_generation, after: POST /resume}

  - id: abort
    kind: route
    reason: >-
      vLLM has /abort_requests from 0.28 on; on 0.25 and older, close the connection or use /pause?mode=abort. With
      /abort_requests an empty body aborts all, and an id is generate-tokens-<request_id>. If your pin has it, give
      this rule `to: /abort_requests`.
    from: /abort_request
    examples:
      - {before: POST /abort_request}

  - id: weight-group
    kind: route
    reason: vLLM takes the group's details under init_info.
    from: /init_weights_update_group
    to: /init_weight_transfer_engine
    review: true
    examples:
      - {before: POST /init_weights_update_group, after: POST /init_weight_transfer_engine}

  - id: weight-transfer
    kind: route
    reason: vLLM takes the details under update_info, between /start_weight_update and /finish_weight_update.
    from: [/update_weights_from_tensor, /update_weights_from_distributed]
    to: /update_weights
    review: true
    examples:
      - {before: POST /update_weights_from_tensor, after: POST /update_weights}

  - id: weights-from-disk
    kind: route
    reason: vLLM reloads a checkpoint through the RPC method reload_weights. Reset the prefix cache afterwards.
    from: /update_weights_from_disk
    to: /collective_rpc
    review: true
    examples:
      - {before: POST /update_weights_from_disk, after: POST /collective_rpc}

  - id: router-workers
    kind: route
    reason: vllm-router lists its workers here, as objects with a url.
    from: /list_workers
    to: /workers
    review: true
    examples:
      - {before: GET /list_workers, after: GET /workers}

  - id: router-membership
    kind: route
    reason: >-
      Use POST /workers with a JSON body, or DELETE /workers/<url>. Neither takes this call's query string, so the
      route alone cannot be swapped.
    from: [/add_worker, /remove_worker]
    examples:
      - {before: "POST /add_worker?url=a"}

  - id: unserved-routes
    kind: route
    reason: vLLM does not serve this route, and has nothing like it.
    from: [/v1/loads, /weights_checker, /post_process_weights, /destroy_weights_update_group]
    examples:
      - {file: load.py, before: 'get(f"{base}/v1/loads")'}

  - id: routing-header
    kind: text
    reason: vllm-router keeps a session on one worker by this header.
    pattern: X-SMG-Routing-Key
    to: x-session-id
    examples:
      - {before: "X-SMG-Routing-Key: a", after: "x-session-id: a"}
