# The suites are slime's, translated. Add the fork's own tests under `additions`, and changes under `overrides`.
# Set `queue` (Buildkite) or `runs_on` (GitHub) under `cpu` and `gpu` to reach your machines.
version: 1
image: vllm/vime:latest
setup:
  - pip install -e . --no-deps
gpu:
  # slime's lock, which lets several jobs share one host.
  command: python tests/ci/gpu_lock_exec.py --count {gpus} -- python {test}
