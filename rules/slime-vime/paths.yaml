# What vime carries, owns and watches. Exclusions change, so `ledger check` says when one swallows a portable file.
version: 1
rules:
  - id: upstream-ci
    kind: exclude
    reason: vime tests and lints on Buildkite. slime's test list is still read, to check and generate vime's.
    scope: [/.github/workflows/*, "!/.github/workflows/release-*"]
    examples:
      - {before: .github/workflows/pr-test.yml, after: excluded}
      - {before: .github/workflows/release-docs.yaml}

  - id: conda-build
    kind: exclude
    reason: It builds SGLang from source.
    scope: /build_conda.sh
    examples:
      - {before: build_conda.sh, after: excluded}

  - id: other-hardware
    kind: exclude
    reason: These images, patches and launchers are for SGLang on GB10, ROCm and NPU.
    scope:
      - /docker/Dockerfile.*
      - /docker/Dockerfile_*
      - /docker/NOTES_GB10.md
      - /docker/amd_patch/
      - /docker/npu_patch/
      - /docker/patch/gb10/
      - /examples/**/run*_npu.*
    examples:
      - {before: docker/npu_patch/README.md, after: excluded}
      - {before: docker/Dockerfile}

  - id: versioned-patches
    kind: exclude
    reason: They belong to earlier releases of SGLang.
    scope: /docker/patch/v*/
    examples:
      - {before: docker/patch/v0.5.9/megatron.patch, after: excluded}

  - id: engine-patches
    kind: patch
    reason: An SGLang patch has nothing in common with vllm.patch. Judge it by the capability that it adds.
    scope: /docker/patch/latest/sglang*.patch
    examples:
      - {before: docker/patch/latest/sglang.patch, after: patch}
      - {before: docker/patch/latest/megatron.patch}

  - id: blogs
    kind: exclude
    reason: They tell slime's own history.
    scope: [/docs/*/blogs/, /docs/_static/image/blogs/]
    examples:
      - {before: docs/en/blogs/news.md, after: excluded}

  - id: sglang-examples
    kind: exclude
    reason: vime does not carry these examples, which are written against SGLang.
    scope: [/examples/retool/, /examples/search-r1/, /examples/strands_sglang/, /scripts/run-gpt-oss-20B.sh]
    examples:
      - {before: examples/retool/README.md, after: excluded}

  - id: sglang-imports-module
    kind: exclude
    reason: It only gathers SGLang's internals. Its FP8 part became fp8_helpers.py.
    scope: /slime/backends/megatron_utils/sglang.py
    examples:
      - {before: slime/backends/megatron_utils/sglang.py, after: excluded}

  - id: own-introduction
    kind: own
    reason: vime introduces itself in its own words and pictures.
    scope: [/README*.md, /CONTRIBUTING.md, /docs/_static/image/logo.*]
    examples:
      - {before: README.md, after: owned}
      - {before: examples/README.md}

  - id: own-tooling
    kind: own
    reason: vime has its own images, CI and profiler.
    scope: [/docker/README.md, /docker/justfile, /docs/*/developer_guide/ci.md, /docs/*/developer_guide/profiling.md]
    examples:
      - {before: docs/zh/developer_guide/ci.md, after: owned}

  - id: own-examples
    kind: own
    reason: vime wrote these anew on vLLM's interface.
    scope: [/examples/tau-bench/, /examples/geo3k_vlm_multi_turn/rollout.py]
    examples:
      - {before: examples/tau-bench/README.md, after: owned}

  - id: own-image-layers
    kind: own
    reason: The base image, the router and the engine's patches are vime's. The training-side pins follow upstream.
    scope: /docker/Dockerfile
    sections:
      - {end: "^# =+ Arguments"}
      - {start: "^RUN pip install .*router", end: "^$"}
      - {start: "(?i)^(#|ARG|COPY) .*(patch.*vllm|vllm.*patch)", end: "^# =+ Install main package"}
    examples:
      - file: docker/Dockerfile
        before: "FROM base\n# == Arguments ==\nARG PIN=1\n"
        after: "# == Arguments ==\nARG PIN=1\n"

  - id: own-front-page
    kind: own
    reason: The front page's introduction is vime's. Its table of contents follows upstream.
    scope: /docs/*/index.rst
    sections:
      - {end: "^\\.\\. toctree::"}
    examples:
      - {file: docs/en/index.rst, before: "Welcome\n\n.. toctree::\n", after: ".. toctree::\n"}

  - id: engine-code
    kind: watch
    reason: vime rewrote this file for vLLM, so even a clean merge can bring in SGLang's behaviour.
    scope:
      - /slime/backends/sglang_utils/sglang_engine.py
      - /slime/backends/sglang_utils/arguments.py
      - /slime/backends/sglang_utils/server_control.py
      - /slime/rollout/sglang_rollout.py
      - /slime/rollout/sglang_streaming_rollout.py
      - /slime/rollout/on_policy_distillation.py
      - update_weight_from_tensor.py
      - update_weight_from_distributed.py
      - /slime/agent/parsing.py
      - /slime/agent/adapters/common.py
    examples:
      - {before: slime/agent/parsing.py, after: watched}
