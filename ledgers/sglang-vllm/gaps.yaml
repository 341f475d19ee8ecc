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
