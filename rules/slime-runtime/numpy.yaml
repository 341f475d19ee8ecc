# vLLM requires OpenCV 4.13 or later, and that requires numpy 2. The trainer runs in the same environment.
version: 1
rules:
  - id: allow-numpy-2
    kind: text
    reason: >-
      vLLM cannot be installed beside numpy 1. The check guards against Megatron's calls to np.product, and the
      Megatron-LM that runtime/Dockerfile installs has none.
    scope: /*/backends/megatron_utils/initialize.py
    pattern: '(?m)^(?: +# \S+/Megatron-LM/issues/1563\n)? +assert np\.__version__\.startswith\("1\."\).*\n\n?'
    to: ""
    examples:
      - file: acme/backends/megatron_utils/initialize.py
        before: |
          def init():
              connect()

              # https://github.com/NVIDIA/Megatron-LM/issues/1563
              assert np.__version__.startswith("1."), "too new"

              seed()
        after: |
          def init():
              connect()

              seed()
