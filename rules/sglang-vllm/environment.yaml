# Environment variables and shell idioms. A script's own variables need no rule: names or flags rename them.
version: 1
rules:
  - id: sglang-variables
    kind: env
    reason: SGLang itself reads this variable. Nothing would read it under a VLLM_ name.
    from:
      - SGLANG_ALLOW_*
      - SGLANG_BATCH_INVARIANT_*
      - SGLANG_BLOCK_*
      - SGLANG_CUDA_*
      - SGLANG_DEBUG_*
      - SGLANG_DEEPEP_*
      - SGLANG_DEEPGEMM_*
      - SGLANG_DG_*
      - SGLANG_DISABLE_*
      - SGLANG_DISAGGREGATION_*
      - SGLANG_DSA_*
      - SGLANG_ENABLE_*
      - SGLANG_FLASHINFER_*
      - SGLANG_FORCE_*
      - SGLANG_HEALTH_CHECK_*
      - SGLANG_HICACHE_*
      - SGLANG_JIT_*
      - SGLANG_MASKED_GEMM_*
      - SGLANG_MEMORY_SAVER_*
      - SGLANG_MOE_*
      - SGLANG_MOONCAKE_*
      - SGLANG_NCCL_*
      - SGLANG_NPU_*
      - SGLANG_NSA_*
      - SGLANG_OPT_*
      - SGLANG_PROFILE_*
      - SGLANG_ROCM_*
      - SGLANG_SCHEDULER_*
      - SGLANG_SET_CPU_AFFINITY
      - SGLANG_SKIP_*
      - SGLANG_TORCH_*
      - SGLANG_TRITON_*
      - SGLANG_USE_*
      - SGL_DISABLE_*
    examples:
      - {file: run.sh, before: export SGLANG_JIT_DEEPGEMM_PRECOMPILE=0}
      - {file: run.sh, before: SGLANG_EXTRA=(), after: VLLM_EXTRA=()}

  - id: long-context-variable
    kind: env
    reason: Both allow a context longer than the checkpoint's config gives.
    from: SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN
    to: VLLM_ALLOW_LONG_MAX_MODEL_LEN
    examples:
      - {before: SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN=1, after: VLLM_ALLOW_LONG_MAX_MODEL_LEN=1}

  - id: kill-engines
    kind: shell
    reason: >-
      No process is called vllm: the server is `vllm serve` or one of vLLM's modules, its workers rename themselves to
      VLLM::something, and the router to vllm::router. The brackets and anchors keep the pattern from matching the shell
      that runs it.
    from: [pkill, "-9", sglang]
    to: [pkill, "-9", "-f", "[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]"]
    examples:
      - file: stop.sh
        before: ssh "$NODE" "pkill -9 sglang; sleep 2"
        after: ssh "$NODE" "pkill -9 -f '[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]'; sleep 2"
      - file: stop.py
        before: 'call(["pkill", "-9", "sglang"])'
        after: 'call(["pkill", "-9", "-f", "[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]"])'

  - id: stop-engines
    kind: shell
    reason: No process is called vllm; see kill-engines.
    from: [pkill, sglang]
    to: [pkill, "-f", "[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]"]
    examples:
      - {file: stop.sh, before: "sh -c 'pkill sglang'", after: "sh -c 'pkill -f \"[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]\"'"}

  # `similar` leaves out the two forms above, so that a later pack can disable their rules and bring its own.
  - id: other-stops
    kind: shell
    reason: No process is called vllm; see kill-engines.
    from: [pkill, -SIGKILL, sglang]
    to: [pkill, -SIGKILL, "-f", "[v]llm serve|VLL[M]::|^vllm::router|^[^ ]+ -m vllm(_router)?[.]"]
    similar: |-
      (?x)
      (?! pkill [\s"',\\]+ (?: -9 [\s"',\\]+ )? sglang (?! [\w:./-] ) )
      \b (?: killall | pkill | pgrep | pidof ) \b (?: [^\n;&|`\#] | \| (?= \S ) | (?<= [,\\] ) \n ){0,100}? s\]?glang [\w:.]*
      | \b ps \b [^\n;&|]{0,60} \| [^\n;&]{0,100}? s\]?glang [\w:.]*
      | sglang (?= [\w\ ]{0,60} [;\s]+ do \s+ (?: killall | pkill ) \b )
      | ["'] sglang [\w:]* ["'] (?= \ in \ [^\n]{0,60}? (?: cmdline | name\(\) | \.info\b ) )
      | sglang:: \w*
    examples:
      - {file: stop.sh, before: killall sglang}
