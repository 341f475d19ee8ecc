# Who answers for each exclusion and overlay. Nobody has signed yet: `syncbot ledger review` lists what waits.
version: 1
exclusions:
  - rule: upstream-ci
    reason: vime runs its CI on Buildkite, whatever slime's workflows hold.
    any_content: true

  - rule: blogs
    reason: They tell slime's own history, whether or not they name SGLang.
    any_content: true

  - rule: versioned-patches
    reason: A folder for each earlier release of SGLang, with the training-side patches of that time.
    any_content: true

overlays:
  - paths: [/.buildkite/]
    reason: vime's own CI, with CPU suites on every pull request and GPU suites behind a manual gate.
