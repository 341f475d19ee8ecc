# Binds SGLang's HTTP interface to the runtime. A URL is often built far from the call that sends it, so every call of
# these clients is rewritten; the runtime's clients pass on whatever is not for an engine. Routes and payloads stay.
version: 1
scope: "*.py"
rules:
  - id: bind-requests-get
    kind: call
    reason: The runtime's client answers engine calls.
    callee: requests.get
    to: requests_client.get
    imports: from rollout_runtime.compat import requests_client
    examples:
      - file: ask.py
        before: |
          import requests
          requests.get(url)
        after: |
          import requests
          from rollout_runtime.compat import requests_client
          requests_client.get(url)

  - id: bind-requests-post
    kind: call
    reason: The runtime's client answers engine calls.
    callee: requests.post
    to: requests_client.post
    imports: from rollout_runtime.compat import requests_client
    examples:
      - file: ask.py
        before: |
          import requests
          requests.post(url)
        after: |
          import requests
          from rollout_runtime.compat import requests_client
          requests_client.post(url)

  - id: bind-requests-delete
    kind: call
    reason: The runtime's client answers engine calls.
    callee: requests.delete
    to: requests_client.delete
    imports: from rollout_runtime.compat import requests_client
    examples:
      - file: ask.py
        before: |
          import requests
          requests.delete(url)
        after: |
          import requests
          from rollout_runtime.compat import requests_client
          requests_client.delete(url)

  - id: bind-requests-request
    kind: call
    reason: The runtime's client answers engine calls.
    callee: requests.request
    to: requests_client.request
    imports: from rollout_runtime.compat import requests_client
    examples:
      - file: ask.py
        before: |
          import requests
          requests.request("GET", url)
        after: |
          import requests
          from rollout_runtime.compat import requests_client
          requests_client.request("GET", url)

  - id: bind-requests-session
    kind: call
    reason: The runtime's client answers engine calls.
    callee: requests.Session
    to: requests_client.Session
    imports: from rollout_runtime.compat import requests_client
    examples:
      - file: ask.py
        before: |
          import requests
          requests.Session()
        after: |
          import requests
          from rollout_runtime.compat import requests_client
          requests_client.Session()

  - id: bind-httpx
    kind: call
    reason: The runtime's client answers engine calls.
    callee: httpx.AsyncClient
    to: httpx_client.AsyncClient
    imports: from rollout_runtime.compat import httpx_client
    examples:
      - file: ask.py
        before: |
          import httpx
          client = httpx.AsyncClient(timeout=limit)
        after: |
          import httpx
          from rollout_runtime.compat import httpx_client
          client = httpx_client.AsyncClient(timeout=limit)

  - id: bind-aiohttp
    kind: call
    reason: The runtime's client answers engine calls.
    callee: aiohttp.ClientSession
    to: aiohttp_client.ClientSession
    imports: from rollout_runtime.compat import aiohttp_client
    examples:
      - file: ask.py
        before: |
          import aiohttp
          client = aiohttp.ClientSession(timeout=limit)
        after: |
          import aiohttp
          from rollout_runtime.compat import aiohttp_client
          client = aiohttp_client.ClientSession(timeout=limit)

  - id: answered-routes
    kind: route
    reason: The runtime answers this route, in runtime/rollout_runtime/compat/routes.py.
    keep: true
    from:
      - /abort_request
      - /continue_generation
      - /destroy_weights_update_group
      - /flush_cache
      - /generate
      - /get_server_info
      - /get_weight_version
      - /init_weights_update_group
      - /pause_generation
      - /release_memory_occupation
      - /resume_memory_occupation
      - /server_info
      - /start_profile
      - /stop_profile
      - /update_weight_version
      - /update_weights_from_disk
      - /update_weights_from_distributed
      - /update_weights_from_tensor
      - /v1/loads
      - /workers
    examples:
      - {file: ask.py, before: 'post(f"{router}/generate", {"input_ids": ids})'}

  - id: health-route
    kind: route
    reason: vLLM's own health check works from any client, a script's curl too.
    scope: "**"
    from: /health_generate
    to: /health
    examples:
      - {file: wait.sh, before: "curl http://$HOST:$PORT/health_generate", after: "curl http://$HOST:$PORT/health"}

  - id: model-route
    kind: route
    reason: vLLM names its model here, in a reply of another shape.
    scope: "*.sh"
    from: /get_model_info
    to: /v1/models
    review: true
    examples:
      - {file: show.sh, before: "curl http://$HOST:$PORT/get_model_info", after: "curl http://$HOST:$PORT/v1/models"}

  - id: server-command
    kind: module
    reason: This module starts vLLM's server. The runtime can control it only with VLLM_SERVER_DEV_MODE=1 set.
    scope: "**"
    from: sglang.launch_server
    to: vllm.entrypoints.cli.main
    review: true
    examples:
      - {before: python -m sglang.launch_server, after: python -m vllm.entrypoints.cli.main serve}
