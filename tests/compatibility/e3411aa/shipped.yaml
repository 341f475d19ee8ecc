# Written by scripts/record_release.py. Never edit it: it says what a release did.
stream: shipped.fast-export.xz
commands:
  init:
    keys: ['commit:str', 'cutoff:str', 'files[]:str', fit, 'left_out:list', 'root:str', 'rules:int', 'runtime:str', 'upstream:str']
    steps:
    - run: init --runtime --upstream ../upstream --at v1 --profile slime
      keys_only: true
      same: [cutoff]
      outcome:
        status: 0
        json: {cutoff: 9b9ebce2167d483a31e69e645d466bd182b44d4f}
    - from: ported
      run: init --upstream ../upstream --at v1 --profile slime-vime
      keys_only: true
      outcome: {status: 0}
  status:
    keys: ['cutoff:str', 'gaps[].capability:str', 'gaps[].id:str', 'gaps[].status:str', merge, 'tip:str', 'upstream:str',
      'waiting[].commit:str', 'waiting[].date:str', 'waiting[].pr:int', 'waiting[].title:str']
    steps:
    - from: runtime
      run: status
      same: [cutoff, waiting, gaps]
      outcome:
        status: 0
        json:
          cutoff: 9b9ebce2167d483a31e69e645d466bd182b44d4f
          waiting:
          - {commit: 90c129b5c0643f6213f209b1de962a08e64d9fae, pr: 1, title: Ask for the engine's health, date: '2020-01-01'}
          gaps:
          - {id: disaggregation, status: open, capability: 'Prefill, decode and encoder workers are not mapped onto vLLM''s
              KV connectors.'}
          - {id: multimodal, status: open, capability: 'Images, audio and video are not sent to the engine.'}
          - {id: routing-replay, status: open, capability: The experts that each token was routed to are not returned.}
          - {id: top-p-replay, status: open, capability: The tokens that top-p kept are not returned; vLLM reports them
              only from its V2 GPU model runner.}
          - {id: sampling-parameter, status: open, capability: vLLM's token route has no counterpart for this sampling parameter.}
          - {id: request-field, status: open, capability: 'Batched prompts, top-k logprobs, hidden states, LoRA paths and
              other request fields are not mapped.'}
          - {id: scoring-temperature, status: open, capability: vLLM scores a prompt at temperature 1 only.}
          - {id: server-argument, status: open, capability: This SGLang server argument has no counterpart.}
          - {id: delta-weights, status: open, capability: Delta updates and pulling weights to each host rely on patches
              to SGLang.}
          - {id: weight-post-processing, status: open, capability: The hooks that restore and requantize compressed-tensors
              weights around an update are not mapped.}
          - {id: per-rank-weights, status: open, capability: Sending each worker only its own experts is not mapped; vLLM's
              loader picks them from the whole.}
          - {id: weight-checker, status: open, capability: 'vLLM cannot snapshot, reset or compare its weights.'}
          - {id: profiler-options, status: open, capability: 'vLLM takes profiler options when it starts, not with each
              call.'}
          - {id: router-metrics, status: open, capability: vllm-router does not gather its engines' metrics on one page.}
          - {id: old-router, status: open, capability: 'The worker routes of sglang-router 0.2.1 and before, which upstream
              skips by the router''s version.'}
          - {id: output-parsers, status: open, capability: SGLang's reasoning and tool-call parsers are not mapped; vLLM's
              need a tokenizer and a chat request.}
          - {id: engine-kernels, status: open, capability: 'SGLang''s FP8, DeepGEMM, sparse-attention and batch-invariant
              kernels cannot be called from the trainer.'}
          - {id: unknown-route, status: open, capability: Neither vLLM nor the runtime has this HTTP route.}
          - {id: nccl, status: partial, capability: 'Broadcast between GPUs, through vLLM''s NCCL engine or a torch NCCL
              group. Only gloo has run.'}
          - {id: cuda-ipc, status: partial, capability: 'Tensors on the same GPU, through vLLM''s IPC engine. Only the shared-memory
              file has run.'}
          - {id: sleep-memory, status: partial, capability: 'Freeing memory on sleep. On a CPU, sleep and wake change the
              engine''s state and free nothing.'}
          - {id: gpu-engines, status: partial, capability: 'Engines on GPUs, so also GPU placement, batch invariance, profiling,
              any parallelism and several hosts.'}
          - {id: megatron-training, status: partial, capability: A training step. Upstream's Megatron actor has not been
              run against the runtime.}
          - {id: deepep-auto, status: open, capability: 'vLLM has one back end for each DeepEP mode, and needs expert parallelism
              on. It cannot switch between them as SGLang''s default, auto, does: check that high throughput suits this
              engine.'}
          - {id: scheduler-watchdog, status: open, capability: 'vLLM has no scheduler watchdog. VLLM_ENGINE_ITERATION_TIMEOUT_S
              is declared, but nothing reads it.'}
        commits: 3
  merge:
    keys: ['blockers:list', 'commit:str', 'cutoff:str', 'files[].causes[]:str', 'files[].conflicts:list', 'files[].held',
      'files[].path:str', 'files[].renamed_from', 'files[].resolutions:list', 'files[].rules:list', 'files[].status:str',
      'files[].upstream_commits[]:str', 'files[].upstream_path:str', 'findings:list', 'new:str', 'notices:list', 'old:str',
      saved, 'state:str', 'upstream_commits[]:str']
    steps:
    - from: runtime
      run: merge --commit
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: finished, cutoff: 90c129b5c0643f6213f209b1de962a08e64d9fae}
        files:
          oak/health.py: |
            import requests
            from rollout_runtime.compat import requests_client


            def is_healthy(url):
                return requests_client.get(f"{url}/health").ok
        stored: {'history.syncs[1].cutoff': 90c129b5c0643f6213f209b1de962a08e64d9fae, 'history.syncs[1].fork': 79434f7517a390e101550151d7a52838ecd47b2d,
          'history.syncs[1].previous': 9b9ebce2167d483a31e69e645d466bd182b44d4f, 'history.syncs[1].rules': c4c66a1592825d033a3e7b5a23f7a339c12fb010}
        commits: 4
  audit whole-tree:
    keys: ['accepted:list', 'counts.accepted-divergence:int', 'counts.accepted:int', 'counts.error:int', 'counts.excluded:int',
      'counts.fork-only:int', 'counts.formatting-only:int', 'counts.identical:int', 'counts.missing:int', 'counts.note:int',
      'counts.unexplained-divergence:int', 'counts.warning:int', 'cutoff:str', 'findings:list', 'fixes:list', 'paths[].path:str',
      'paths[].reason:str', 'paths[].status:str', since, 'version:int']
    steps:
    - from: runtime
      run: audit whole-tree
      same: [cutoff]
      outcome:
        status: 0
        json: {cutoff: 9b9ebce2167d483a31e69e645d466bd182b44d4f}
        commits: 3
  ledger check:
    keys: ['findings:list']
    steps:
    - from: runtime
      run: ledger check
      same: [findings]
      outcome:
        status: 0
        json:
          findings: []
        commits: 3
  ledger decide:
    keys: ['choice:str', 'entry:str', 'ledger:str']
    steps:
    - from: runtime
      run: ledger decide disaggregation closed --reason "It is not needed." --by Ann
      same: [ledger]
      outcome:
        status: 0
        json: {ledger: .syncbot/ledgers/gaps.yaml}
        commits: 3
  rules check:
    keys: ['engine:str', 'examples:int', 'problems:list', 'rules:int', 'unused[]:str', 'warnings[]:str']
    steps:
    - from: runtime
      run: rules check
      same: [rules, examples, problems]
      outcome:
        status: 0
        json:
          rules: 103
          examples: 117
          problems: []
        commits: 3
    - from: adopted
      run: rules check
      same: [rules, examples, problems]
      outcome:
        status: 0
        json:
          rules: 105
          examples: 126
          problems: []
        commits: 2
  ci matrix:
    keys: ['left_out:list', 'pipeline:str', 'source:str', 'suites[].image:str', 'suites[].jobs[].arguments:str', 'suites[].jobs[].command:str',
      'suites[].jobs[].environment:dict', 'suites[].jobs[].gpus:int', 'suites[].jobs[].test:str', 'suites[].key:str', 'suites[].manual:bool',
      'suites[].name:str', 'suites[].needs_gpus:bool']
    steps:
    - from: runtime
      run: ci matrix --for github --out -
      same: [source, suites, left_out]
      outcome:
        status: 0
        json:
          source: .github/workflows/pr-test.yml.j2
          suites:
          - name: quick
            key: quick
            needs_gpus: false
            manual: false
            image: null
            jobs:
            - test: tests/test_small.py
              gpus: 0
              arguments: ''
              environment: {}
              command: python tests/test_small.py
          - name: heavy
            key: heavy
            needs_gpus: true
            manual: true
            image: null
            jobs:
            - test: tests/test_large.py
              gpus: 4
              arguments: --long
              environment: {}
              command: python tests/test_large.py --long
          left_out: []
        commits: 3
    - from: adopted
      run: ci matrix --for buildkite --out -
      same: [source, suites, left_out]
      outcome:
        status: 0
        json:
          source: .github/workflows/pr-test.yml.j2
          suites:
          - name: quick
            key: quick
            needs_gpus: false
            manual: false
            image: vllm/vime:latest
            jobs:
            - test: tests/test_small.py
              gpus: 0
              arguments: ''
              environment: {}
              command: python tests/test_small.py
          - name: heavy
            key: heavy
            needs_gpus: true
            manual: true
            image: vllm/vime:latest
            jobs:
            - test: tests/test_large.py
              gpus: 4
              arguments: --long
              environment: {}
              command: python tests/ci/gpu_lock_exec.py --count 4 -- python tests/test_large.py --long
          left_out: []
        commits: 2
