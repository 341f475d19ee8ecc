# What SGLang can do and vLLM cannot. The rules that drop these flags, or ask for review, point here.
version: 1
gaps:
  - id: deepep-auto
    capability: DeepEP's automatic mode
    flags: [--sglang-deepep-mode]
    look_for: ["deepep_*"]

  - id: scheduler-watchdog
    capability: A scheduler watchdog
    flags: [--sglang-watchdog-timeout]
    look_for: ["*watchdog*"]

  - id: server-argument
    capability: Settings of SGLang's server for which vLLM has no flag of the same meaning

  - id: disaggregation
    capability: SGLang's settings for prefill, decode and encoder servers

  - id: draft-options
    capability: SGLang's further options for speculative decoding

  - id: host-cache
    capability: SGLang's tiers of KV cache on the host and in storage
