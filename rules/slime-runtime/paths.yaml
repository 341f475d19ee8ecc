# What only makes sense with SGLang installed. Everything else is carried.
version: 1
rules:
  - id: upstream-ci
    kind: exclude
    reason: These workflows need upstream's own runners and images. Its test list is still read, by `ci matrix`.
    scope: /.github/workflows/
    examples:
      - {before: .github/workflows/pr-test.yml, after: excluded}

  - id: sglang-builds
    kind: exclude
    reason: These scripts and images build SGLang.
    scope: [/build_conda.sh, /docker/*, "!/docker/patch/", /docker/patch/*/, "!/docker/patch/latest/"]
    examples:
      - {before: docker/Dockerfile, after: excluded}
      - {before: docker/patch/v0.5.9/megatron.patch, after: excluded}
      - {before: docker/patch/latest/megatron.patch}

  - id: engine-patches
    kind: patch
    reason: A patch to SGLang does not apply to vLLM. Judge it by the capability that it adds.
    scope: /docker/patch/latest/sglang*.patch
    examples:
      - {before: docker/patch/latest/sglang.patch, after: patch}

  - id: sglang-clients
    kind: exclude
    reason: This example reaches SGLang through another project's client, which the runtime cannot stand behind.
    scope: /examples/strands_sglang/
    examples:
      - {before: examples/strands_sglang/README.md, after: excluded}

  - id: disaggregated-servers
    kind: exclude
    reason: This test starts prefill and decode servers itself, and the runtime pairs only those that it started.
    scope: /tests/test_*_external_pd.py
    gap: disaggregation
    examples:
      - {before: tests/test_small_external_pd.py, after: excluded}
