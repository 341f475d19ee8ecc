version: 1
rules:
  - id: refuse-gaps-early
    kind: text
    reason: A run that will meet a gap stops when its arguments are parsed, and not after everything has loaded.
    scope: /*/utils/arguments.py
    pattern: '(?m)^( +)sglang_validate_args\(args\)$'
    to: |-
      \1vllm_validate_args(args)
      \1from rollout_runtime.compat.preflight import refuse_gaps

      \1refuse_gaps(args, __file__)
    examples:
      - file: pond/utils/arguments.py
        before: |
          def parse(args):
              sglang_validate_args(args)
        after: |
          def parse(args):
              vllm_validate_args(args)
              from rollout_runtime.compat.preflight import refuse_gaps

              refuse_gaps(args, __file__)
