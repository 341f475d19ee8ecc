# Written by scripts/record_release.py. Never edit it: it says what a release did.
commands:
  syncbot:
    arguments: []
    options:
      --version: {takes: nothing}
      --install-completion: {takes: nothing}
      --show-completion: {takes: nothing}
  syncbot demo:
    arguments:
    - {takes: one}
    options:
      --build-only: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot init:
    arguments: []
    options:
      --upstream: {takes: one, required: true}
      --at: {takes: one}
      --profile: {takes: one}
      --rename: {takes: many}
      --runtime: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot status:
    arguments: []
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot merge:
    arguments:
    - {takes: one}
    options:
      --dry-run: {takes: nothing}
      --commit: {takes: nothing}
      --continue: {takes: nothing}
      --abort: {takes: nothing}
      --keep: {takes: many}
      --without: {takes: many}
      --verbose: {takes: nothing}
      -v: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot translate:
    arguments:
    - {takes: one, required: true}
    options:
      --out: {takes: one, required: true}
      --all: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot explain:
    arguments:
    - {takes: one, required: true}
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit:
    arguments: []
    options: {}
  syncbot audit prs:
    arguments:
    - {takes: one}
    options:
      --last: {takes: one}
      --verbose: {takes: nothing}
      -v: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit patches:
    arguments:
    - {takes: one}
    options:
      --against: {takes: many}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit whole-tree:
    arguments:
    - {takes: many}
    options:
      --since: {takes: one}
      --fix: {takes: nothing}
      --dry-run: {takes: nothing}
      --notes: {takes: nothing}
      --classes: {takes: nothing}
      --fail-on:
        takes: one
        choices: [error, warning]
        default: error
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json, sarif, github]
        default: text
  syncbot audit accept:
    arguments:
    - {takes: many}
    options:
      --reason: {takes: one, required: true}
      --all: {takes: nothing}
      --check: {takes: many}
      --subject: {takes: one}
      --by: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit accept-divergence:
    arguments:
    - {takes: many}
    options:
      --reason: {takes: one, required: true}
      --all: {takes: nothing}
      --by: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit prune:
    arguments: []
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot audit checks:
    arguments: []
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot report:
    arguments: []
    options: {}
  syncbot report pr:
    arguments:
    - {takes: one}
    options:
      --last: {takes: one}
      --out: {takes: one}
      --details: {takes: one}
      --image: {takes: one}
      --limit: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [markdown, text, json]
        default: markdown
  syncbot ledger:
    arguments: []
    options: {}
  syncbot ledger check:
    arguments: []
    options:
      --strict: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger review:
    arguments:
    - {takes: one}
    options:
      --last: {takes: one}
      --interactive: {takes: nothing}
      -i: {takes: nothing}
      --by: {takes: one}
      --out: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json, html]
        default: text
  syncbot ledger decide:
    arguments:
    - {takes: one, required: true}
    - {takes: one, required: true}
    options:
      --reason: {takes: one, required: true}
      --gap: {takes: one}
      --by: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add:
    arguments: []
    options: {}
  syncbot ledger add gap:
    arguments:
    - {takes: one, required: true}
    options:
      --id: {takes: one}
      --parent: {takes: one}
      --status:
        takes: one
        choices: [open, partial, carried, native, closed]
        default: open
      --evidence: {takes: many}
      --engine-pr: {takes: many}
      --patch: {takes: many}
      --flag: {takes: many}
      --test: {takes: many}
      --path: {takes: many}
      --look-for: {takes: many}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add patch:
    arguments:
    - {takes: one, required: true}
    options:
      --reason: {takes: one, required: true}
      --owner: {takes: one}
      --order: {takes: one}
      --gap: {takes: many}
      --standing:
        takes: one
        choices: [unknown, not-submitted, submitted, merged, declined, local]
        default: unknown
      --engine-pr: {takes: many}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add approval:
    arguments:
    - {takes: one, required: true}
    - {takes: one, required: true}
    options:
      --gap: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add overlay:
    arguments:
    - {takes: many, required: true}
    options:
      --reason: {takes: one, required: true}
      --introduced-by: {takes: one}
      --by: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add test:
    arguments:
    - {takes: one, required: true}
    options:
      --suite: {takes: one, required: true}
      --gpus: {takes: one, default: '0'}
      --arguments: {takes: one}
      --env: {takes: many}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add override:
    arguments:
    - {takes: one, required: true}
    options:
      --reason: {takes: one, required: true}
      --suite: {takes: one}
      --skip: {takes: nothing}
      --gpus: {takes: one}
      --arguments: {takes: one}
      --env: {takes: many}
      --gap: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ledger add run:
    arguments:
    - {takes: one, required: true}
    - takes: one
      required: true
      choices: [passed, failed, pending]
    options:
      --image: {takes: one, required: true}
      --commit: {takes: one, default: HEAD}
      --url: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ci:
    arguments: []
    options: {}
  syncbot ci matrix:
    arguments: []
    options:
      --for:
        takes: one
        required: true
        choices: [github, buildkite]
      --check: {takes: nothing}
      --suite: {takes: many}
      --image: {takes: one}
      --out: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot ci schedule:
    arguments: []
    options:
      --cron: {takes: one, default: 17 3 * * 1}
      --install: {takes: one}
      --check: {takes: nothing}
      --out: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot rules:
    arguments: []
    options: {}
  syncbot rules check:
    arguments: []
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot rules learn:
    arguments: []
    options:
      --at: {takes: one}
      --accept: {takes: nothing}
      --only: {takes: many}
      --skip: {takes: many}
      --min-support: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot rules replay:
    arguments:
    - {takes: one}
    options:
      --before: {takes: one}
      --after: {takes: one}
      --without: {takes: many}
      --diff: {takes: nothing}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot engine:
    arguments: []
    options: {}
  syncbot engine snapshot:
    arguments:
    - {takes: one}
    options:
      --python: {takes: one}
      --out: {takes: one}
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: text
  syncbot schema:
    arguments:
    - {takes: one, required: true}
    options:
      --repo: {takes: one, default: .}
      --format:
        takes: one
        choices: [text, json]
        default: json
schemas:
  approvals:
    Approvals:
      version: {required: true}
      approvals: {}
    Approval:
      id: {required: true}
      place: {required: true}
      proposal: {required: true}
      status:
        choices: [approved, deferred, done, proposed, rejected]
        default: proposed
      gap: {}
      reason: {}
      decided_by: {}
      date: {}
  ci:
    Suites:
      version: {required: true}
      image: {}
      setup: {}
      cpu: {}
      gpu: {}
      files:
        choices: [buildkite, github]
      suites: {}
      additions: {}
      overrides: {}
    Machine:
      runs_on: {}
      queue: {}
      command: {}
      timeout_minutes: {}
    Suite:
      name: {required: true}
      image: {}
      gate:
        choices: [manual, none]
      environment: {}
      skip: {}
    Addition:
      test: {required: true}
      suite: {required: true}
      gpus: {default: 0}
      arguments: {default: ''}
      environment: {}
      as_of: {}
    Override:
      test: {required: true}
      reason: {required: true}
      suite: {}
      gpus: {}
      arguments: {}
      environment: {}
      skip: {default: false}
      gap: {}
      as_of: {}
  config:
    Config:
      version: {required: true}
      upstream: {required: true}
      name: {default: fork}
      merge: {}
      audit: {}
      ci: {}
      engine: {}
    UpstreamConfig:
      source: {required: true}
      name: {default: upstream}
      branch: {}
      url: {}
    MergeConfig:
      without: {}
      formatters: {}
    Formatter:
      scope: {required: true}
      run: {required: true}
    AuditConfig:
      engine_words: {}
      idioms: {}
      copied_folders: {}
      skip_paths: {}
      skip_checks: {}
    Idiom:
      pattern: {required: true}
      reason: {required: true}
      replacement: {}
      severity:
        choices: [error, note, warning]
        default: error
    CiConfig:
      upstream_list: {}
      keys: {}
      test_folder: {default: tests}
      test_names: {}
      pipelines: {}
    ListKeys:
      suites: {default: jobs}
      test: {default: test_file}
      gpus: {default: num_gpus}
      arguments: {default: test_args}
    EngineConfig:
      name: {required: true}
      pin: {}
      release: {}
      patches: {}
      programs: {}
      variable_prefixes: {}
      plugin_variable_prefixes: {}
      upstream_routes: {}
      request_helpers: {}
      binding: {}
      sampling_holders: {}
      sampling_key: {}
    PinConfig:
      path: {required: true}
      pattern: {required: true}
    ProgramConfig:
      flag_prefix: {}
      commands: {}
      withheld: {}
      withheld_lists: {}
      overrides: {}
      holders: {}
      own_fields: {}
      own_flags: {}
      address: {}
      forwards_to: {}
      forwarded_routes: {}
    OverridesConfig:
      key: {required: true}
      beside: {required: true}
    BindingConfig:
      source_root: {required: true}
      upstream_modules: {}
      plain_clients: {}
  divergences:
    Divergences:
      version: {required: true}
      divergences: {}
      findings: {}
    Divergence:
      path: {required: true}
      reason: {required: true}
      signed_off_by: {required: true}
      date: {}
      fork: {required: true}
      mirror: {required: true}
    AcceptedFinding:
      check: {required: true}
      path: {required: true}
      subject: {default: ''}
      reason: {required: true}
      signed_off_by: {required: true}
      date: {}
      fork: {required: true}
      mirror: {required: true}
      count: {default: 1}
  gaps:
    Gaps:
      version: {required: true}
      gaps: {}
    Gap:
      id: {required: true}
      capability: {required: true}
      status:
        choices: [carried, closed, native, open, partial]
        default: open
      evidence: {}
      engine_prs: {}
      patches: {}
      flags: {}
      tests: {}
      paths: {}
      look_for: {}
      as_of: {}
      reviewed: {}
      items: {}
    GapReview:
      upstream: {required: true}
      engine: {}
      by: {}
      date: {}
      reason: {}
  history:
    History:
      version: {required: true}
      syncs: {required: true}
    Sync:
      cutoff: {required: true}
      previous: {}
      picked: {}
      date: {}
      fork: {}
      rules: {}
  patches:
    Patches:
      version: {required: true}
      dockerfile: {}
      patches: {}
      judged: {}
    Patch:
      path: {required: true}
      reason: {required: true}
      order: {}
      pin: {}
      owner: {}
      gaps: {}
      standing:
        choices: [declined, local, merged, not-submitted, submitted, unknown]
        default: unknown
      engine_prs: {}
      as_of: {}
    JudgedPatch:
      path: {required: true}
      up_to: {required: true}
      reason: {required: true}
      decided_by: {required: true}
      date: {}
  prs:
    Dispositions:
      version: {required: true}
      decisions: {}
    Decision:
      pr: {required: true}
      disposition:
        required: true
        choices: [engine-specific, excluded, held, natively-equivalent, omitted, partly-ported, ported, superseded, waiting-on-gap]
      reason: {required: true}
      decided_by: {required: true}
      date: {}
      gap: {}
  rules:
    RuleFile:
      version: {required: true}
      scope: {default: '**'}
      disable: {}
      rules: {}
    PathRule:
      kind:
        required: true
        choices: [path]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {required: true}
    Example:
      before: {required: true}
      after: {}
      file: {default: example.txt}
    ExcludeRule:
      kind:
        required: true
        choices: [exclude]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
    OwnRule:
      kind:
        required: true
        choices: [own]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      sections: {}
    Section:
      heading: {}
      start: {}
      end: {}
    PatchRule:
      kind:
        required: true
        choices: [patch]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
    WatchRule:
      kind:
        required: true
        choices: [watch]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
    PrecedenceRule:
      kind:
        required: true
        choices: [precedence]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      take:
        required: true
        choices: [drop, merge, ours, theirs]
    NameRule:
      kind:
        required: true
        choices: [name]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {required: true}
      forms: {}
      prose: {}
      article:
        choices: [a, an]
      match:
        choices: [anywhere, part, word]
        default: part
    ProtectRule:
      kind:
        required: true
        choices: [protect]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      pattern: {required: true}
      review: {default: false}
    TextRule:
      kind:
        required: true
        choices: [text]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      pattern: {required: true}
      to: {required: true}
      review: {default: false}
    EnvRule:
      kind:
        required: true
        choices: [env]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {}
      review: {default: false}
    ShellRule:
      kind:
        required: true
        choices: [shell]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {required: true}
      review: {default: false}
    FlagFamilyRule:
      kind:
        required: true
        choices: [flag-family]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {required: true}
      keys: {}
      commands: {}
    FlagRule:
      kind:
        required: true
        choices: [flag]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {}
      takes:
        choices: [many, none, one]
        default: one
      values: {}
      other_values:
        choices: [keep, review]
        default: review
      switch: {default: false}
      drop: {default: false}
      cases: {}
      review: {default: false}
      places:
        choices: [key, prefixed, server]
      alias: {default: false}
      attributes: {}
    FlagCase:
      when: {}
      emit: {}
      review: {default: false}
    ModuleRule:
      kind:
        required: true
        choices: [module]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {}
      review: {default: false}
    CallRule:
      kind:
        required: true
        choices: [call]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      callee: {required: true}
      to: {}
      imports: {}
      keywords: {}
      drop_keywords: {}
      review: {default: false}
    RouteRule:
      kind:
        required: true
        choices: [route]
      id: {required: true}
      reason: {required: true}
      scope: {}
      gap: {}
      examples: {}
      from: {required: true}
      to: {}
      near: {}
      method:
        choices: [DELETE, GET, PATCH, POST, PUT]
      payload: {}
      via: {}
      keep: {default: false}
      review: {default: false}
    PayloadKey:
      to: {required: true}
      values: {}
  runs:
    Runs:
      version: {required: true}
      runs: {}
    Run:
      suite: {required: true}
      result:
        required: true
        choices: [failed, passed, pending]
      commit: {required: true}
      image: {required: true}
      url: {}
      date: {}
  sign-offs:
    SignOffs:
      version: {required: true}
      exclusions: {}
      overlays: {}
    Exclusion:
      reason: {required: true}
      signed_off_by: {}
      date: {}
      as_of: {}
      rule: {required: true}
      seen: {}
      any_content: {default: false}
    Overlay:
      reason: {required: true}
      signed_off_by: {}
      date: {}
      as_of: {}
      rule: {}
      paths: {}
      introduced_by: {}
findings: [bad-idiom, casing-artifact, changed-divergence, changed-value, closed-gap-in-use, closed-gap-test-off, conflict-marker,
  copied-patch-gone, dangling-reference, dead-dotted-path, dead-link, dead-path, duplicate-argument, duplicate-definition,
  duplicate-entry, duplicate-key, duplicate-option, engine-call-under-gap, invalid-engine-value, kept-deleted-file, kept-deleted-lines,
  leftover-name, listed-test-gone, lost-attribution, lost-continuation, lost-executable-bit, lost-sampling-key, matches-nothing,
  misplaced-shebang, missing-method, missing-module, missing-name, missing-patch, no-dockerfile, no-engine-snapshot, omitted-argument,
  omitted-definition, omitted-dependency, omitted-file, omitted-lines, omitted-option, omitted-pr, omitted-section, partly-ported-pr,
  patch-already-upstream, patch-conflict, patch-not-applied, patch-not-copied, patch-order, patch-pin, pr-waits-on-gap,
  swallowed-file, syntax-error, translated-provenance, unchecked-hunk, uncovered-engine-call, uncovered-upstream-patch,
  undefined-args-attribute, undefined-name, undefined-option, unknown-engine-attribute, unknown-engine-field, unknown-engine-flag,
  unknown-engine-module, unknown-engine-route, unknown-engine-variable, unknown-ledger, unknown-sampling-key, unprefixed-engine-flag,
  unquoted-version-bound, unread-variable, unreadable-ci-list, unreadable-patch, unrecorded-patch, unregistered-test, unused-acceptance,
  unused-engine-variable, upstream-engine-option, upstream-request-key, withheld-engine-flag, wrong-arguments]
resolvers: [already-ported, contents, exports, flag-list, formatting, imports, keywords, remembered, requirements, same-change,
  spelling, untranslated]
python:
  syncbot.fork.Fork:
  - {name: directory, kind: POSITIONAL_OR_KEYWORD, default: '''.'''}
  syncbot.adoption.adopt:
  - {name: directory, kind: POSITIONAL_OR_KEYWORD}
  - {name: source, kind: POSITIONAL_OR_KEYWORD}
  - {name: at, kind: POSITIONAL_OR_KEYWORD}
  - {name: profile_name, kind: POSITIONAL_OR_KEYWORD, default: None}
  - {name: renames, kind: POSITIONAL_OR_KEYWORD, default: ()}
  syncbot.merge.session.preview:
  - {name: fork, kind: POSITIONAL_OR_KEYWORD}
  - {name: range_text, kind: POSITIONAL_OR_KEYWORD, default: None}
  - {name: without, kind: POSITIONAL_OR_KEYWORD, default: ()}
  syncbot.merge.session.start:
  - {name: fork, kind: POSITIONAL_OR_KEYWORD}
  - {name: range_text, kind: POSITIONAL_OR_KEYWORD, default: None}
  - {name: commit, kind: POSITIONAL_OR_KEYWORD, default: 'False'}
  - {name: without, kind: POSITIONAL_OR_KEYWORD, default: ()}
  syncbot.merge.session.finish:
  - {name: fork, kind: POSITIONAL_OR_KEYWORD}
  - {name: keep, kind: POSITIONAL_OR_KEYWORD, default: ()}
  syncbot.merge.session.abort:
  - {name: fork, kind: POSITIONAL_OR_KEYWORD}
  syncbot.explain.explain:
  - {name: fork, kind: POSITIONAL_OR_KEYWORD}
  - {name: place, kind: POSITIONAL_OR_KEYWORD}
  syncbot.errors.SyncbotError:
  - {name: cause, kind: POSITIONAL_OR_KEYWORD}
  - {name: fix, kind: POSITIONAL_OR_KEYWORD}
  - {name: file, kind: KEYWORD_ONLY, default: None}
  - {name: line, kind: KEYWORD_ONLY, default: None}
  syncbot.fork.Fork.mirror:
  - {name: self, kind: POSITIONAL_OR_KEYWORD}
  - {name: revision, kind: POSITIONAL_OR_KEYWORD, default: None}
runtime_exports: [Broadcast, Client, Engine, EngineConfig, EngineGroup, FromCheckpoint, FromTensors, GapError, Generation,
  GroupConfig, RolloutError, Router, parse_engine_arguments, start_groups, sync_weights]
names_written_into_forks:
  rollout_runtime.compat.aiohttp_client: [ClientSession]
  rollout_runtime.compat.httpx_client: [AsyncClient]
  rollout_runtime.compat.launch: [launch_server]
  rollout_runtime.compat.memory: [GPU_MEMORY_TYPE_CUDA_GRAPH, GPU_MEMORY_TYPE_KV_CACHE, GPU_MEMORY_TYPE_WEIGHTS]
  rollout_runtime.compat.requests_client: [Session, delete, get, post, request]
  rollout_runtime.compat.router: [RouterArgs, __version__, launch_router, vllm_router_args]
  rollout_runtime.compat.server_args: [ServerArgs]
  rollout_runtime.compat.tensors: [FlattenedTensorBucket, MultiprocessingSerializer, monkey_patch_torch_reductions]
  rollout_runtime.compat.unmapped.delta_weights: []
  rollout_runtime.compat.unmapped.disaggregation: []
  rollout_runtime.compat.unmapped.engine_kernels: []
  rollout_runtime.compat.unmapped.output_parsers: []
  rollout_runtime.process: [kill_process_tree]
