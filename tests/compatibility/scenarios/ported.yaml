# oak runs on the engine steam, and elm is its fork on turbo. Between them, the steps run every command and store every
# key of every format. steps.py and recorder.py say what a step's keys mean.
stream: ported.fast-export

upstream:
  - message: Start oak
    tag: v1
    write:
      README.md: "oak trains.\n"
      NOTICE: "By the oak team.\n"
      guide.md: "# Intro\n\nWelcome to oak.\n\n# Use\n\noak drives steam.\n"
      blog/first.md: "News of oak.\n"
      manual/tuning.md: "Tune the sapling first.\nWater the sapling.\nPrune the sapling.\nA sapling grows.\nKeep this sapling.\n"
      manual/planting.md: "Plant a sapling.\nStake the sapling.\nFeed the sapling.\nShade the sapling.\n"
      manual/gone.md: "A page that elm drops.\n"
      patches/steam.patch: "+one\n"
      oak/__init__.py: ""
      oak/settings.py: "import json\n\n\ndef limits():\n    return dict(timeout=30, retries=1)\n"
      oak/client.py: "import json\n\n\ndef ask(text):\n    return json.dumps(text)\n"
      oak/reward.py: "def total(scores):\n    return sum(scores)\n\n\ndef mean(scores):\n    return total(scores) / len(scores)\n"
      train.sh: "#!/bin/sh\ntrain \\\n  --steam-running-limit 8 \\\n  --epochs 2\n"
      pool.sh: "train --steam-pool 1 --epochs 1\ntrain --steam-pool 2 --epochs 2\n"
      tests/test_reward.py: "import oak.settings\n"
      tests/test_train.py: "import oak.client\n"
      tests/test_hang.py: "import oak\n"
      ci/tests.yml: |
        groups:
          unit: [{script: test_reward.py}]
          train: [{script: test_train.py, cards: 4, extra: --fast}, {script: test_hang.py, cards: 1}]
  - message: "Wait longer (#1)"
    write: {oak/settings.py: "import json\nimport time\n\n\ndef limits():\n    return dict(timeout=60, retries=1)\n"}
  - message: "Log each question (#2)"
    write:
      oak/client.py: "import json\nimport logging\n\n\ndef ask(text):\n    logging.info(text)\n    return json.dumps(text)\n"
  - message: "Watch the engine (#3)"
    write:
      train.sh: "#!/bin/sh\ntrain \\\n  --steam-running-limit 8 \\\n  --steam-watchdog 5 \\\n  --epochs 2\n"
      oak/watch.py: "def watch():\n    return deadline\n"
      patches/steam.patch: "+two\n"
      blog/second.md: "More news of oak.\n"
  - message: "Rename reward to scoring (#4)"
    write:
      oak/reward.py: null
      oak/scoring.py: "def total(scores):\n    return sum(scores)\n\n\ndef mean(scores):\n    return total(scores) / len(scores)\n"
      manual/gone.md: "A page that elm drops, now longer.\n"
  - message: "Warm up (#5)"
    write: {oak/warmup.py: "STEPS = 2\n"}
  - message: "Warm up for longer (#6)"
    tag: v2
    write: {oak/warmup.py: "ROUNDS = 5\n"}
  - message: "Greet (#7)"
    tag: v3
    write: {oak/greeting.py: "TEXT = \"oak on steam\"\n"}

steps:
  - save: ported
    commit: Port oak to turbo
    write:
      README.md: "elm is a fork of oak.\n"
      NOTICE: "By the elm team.\n"
      guide.md: "# Intro\n\nOur own welcome.\n\n# Use\n\nelm drives TURBO.\n"
      docs/tuning.md: "Tune the seedling first.\nWater the seedling.\nPrune the seedling.\nA seedling grows.\nKeep this sapling.\n"
      docs/planting.md: "Plant a seedling.\nStake the seedling.\nFeed the seedling.\nShade the seedling.\n"
      Dockerfile: "FROM turbo:v1.2.0\nCOPY patches/turbo.patch /tmp/\nRUN git apply /tmp/turbo.patch\n"
      patches/turbo.patch: "--- a/turbo/core.py\n+++ b/turbo/core.py\n@@ -1,1 +1,1 @@\n-LIMIT = 1\n+LIMIT = 2\n"
      elm/__init__.py: ""
      elm/settings.py: "import json\nimport os\n\n\ndef limits():\n    return dict(timeout=30, retries=3)\n"
      elm/client.py: "import json\nimport os\n\n\ndef ask(text):\n    return json.dumps(text)\n"
      elm/reward.py: "def total(scores):\n    return sum(scores)\n\n\ndef mean(scores):\n    return total(scores) / max(len(scores), 1)\n"
      elm/extra.py: "from elm.client import tell\n"
      train.sh: "#!/bin/sh\ntrain \\\n  --turbo-max-batch 8 \\\n  --epochs 2\n"
      pool.sh: "train --steam-pool 1 --epochs 1\ntrain --steam-pool 2 --epochs 2\n"
      tests/test_reward.py: "import elm.settings\n"
      tests/test_train.py: "import elm.client\n"
      tests/test_hang.py: "import elm\n"
      tests/test_extra.py: "import elm\n"
      ci/tests.yml: |
        groups:
          unit: [{script: test_reward.py}]
          train: [{script: test_train.py, cards: 4, extra: --fast}, {script: test_hang.py, cards: 1}]
  - {from: ported, run: init --upstream ../upstream --rename oak=elm, keys_only: true}
  - {from: ported, run: init --upstream ../upstream --at v1 --rename oak=elm, same: [cutoff, rules], commit: Adopt, save: adopted}

  - from: adopted
    commit: Write the config, the rules and the ledgers that people write
    save: configured
    write:
      .syncbot/config.yaml: |
        version: 1
        name: elm
        upstream: {source: ../upstream, name: oak, branch: upstream, url: "https://example.org/oak"}
        merge:
          without: [contents]
          upstream_as_parent: false
          formatters: [{scope: "*.txt", run: cat}]
        verify:
          setup: [pip install -e .]
          commands: [{name: smoke, run: test -f train.sh, timeout_seconds: 60}]
        audit:
          engine_words: [steam, turbo]
          idioms: [{pattern: killall turbo, reason: It misses the workers., replacement: pkill -f turbo, severity: warning}]
          copied_folders: {_examples: examples}
          skip_paths: [/vendor/]
          skip_checks: [dead-link]
        ci:
          upstream_list: ci/tests.yml
          keys: {suites: groups, test: script, gpus: cards, arguments: extra}
          test_folder: tests
          test_names: ["test_*.py"]
          pipelines: [ci/, .github/]
        engine:
          name: turbo
          pin: {path: Dockerfile, pattern: 'turbo:v([\d.]+)'}
          release: 1.2.0
          patches: [patches/turbo*.patch]
          programs:
            server:
              flag_prefix: --turbo-
              commands: [turbo serve]
              withheld: [port]
              withheld_lists: [SKIPPED]
              overrides: [{key: overrides, beside: role}]
              holders: ["server_settings.kwargs"]
              classes: [ServerArgs]
              refused_fields: {ranks: Set max_batch.}
              own_fields: [label]
              own_flags: [--turbo-replicas]
              address: server_host
            router: {flag_prefix: --router-, forwards_to: server, forwarded_routes: [/complete]}
          variable_prefixes: [TURBO_]
          plugin_variable_prefixes: [TURBO_NPU_]
          upstream_routes: [/slow_down]
          upstream_headers: [x-steam-*]
          request_helpers: [_call]
          binding: {source_root: runtime, upstream_modules: [steam], plain_clients: ["urllib.request.*"],
                    request_fields: {/complete: [prompt]}}
          sampling_holders: ["*.sampling"]
          sampling_key: sampling
      .syncbot/rules/1-pack/old.yaml: |
        version: 1
        scope: "*.md"
        rules:
          - {id: shout, kind: text, reason: It was a mistake., pattern: drives, to: DRIVES}
      .syncbot/rules/local.yaml: |
        version: 1
        disable: [shout]
        rules:
          - {id: manual, kind: path, reason: Our folder., from: manual, to: docs,
             examples: [{before: manual/a.md, after: docs/a.md}]}
          - {id: blog, kind: exclude, reason: Their news., scope: /blog/, examples: [{before: blog/a.md, after: excluded}]}
          - {id: their-patches, kind: patch, reason: For steam., scope: [/patches/steam*],
             examples: [{before: patches/steam.patch, after: patch}]}
          - {id: launcher, kind: watch, reason: It starts the engine., scope: /train.sh, examples: [{before: train.sh, after: watched}]}
          - {id: readme, kind: own, reason: Our words., scope: /README.md, examples: [{before: README.md, after: owned}]}
          - id: intro
            kind: own
            reason: Our introduction.
            scope: /guide.md
            sections: [{heading: Intro}, {start: ^<!-- ours, end: ^<!-- theirs}]
            examples: [{file: guide.md, before: "# Intro\n\nHello.\n", after: ""}]
          - {id: notice, kind: precedence, reason: Our notice., scope: /NOTICE, take: ours,
             examples: [{before: NOTICE, after: owned}]}
          - {id: engine, kind: name, reason: Another engine., from: steam, to: turbo, forms: {STEam: TURbo},
             prose: {steam: TURBO}, article: a, match: part, also_in: [data],
             examples: [{before: steam_port, after: turbo_port}]}
          - {id: credit, kind: protect, reason: Credit stays., pattern: "Thanks to oak", review: true,
             examples: [{before: Thanks to oak}]}
          - {id: image, kind: text, reason: Another registry., pattern: 'hub/(\w+)', to: 'forest/\1', review: true,
             already_applied: true,
             examples: [{before: hub/base, after: forest/base}]}
          - {id: log, kind: env, reason: Another name., from: [STEAM_VERBOSE], to: TURBO_LOG, review: true,
             examples: [{file: a.sh, before: export STEAM_VERBOSE=1, after: export TURBO_LOG=1}]}
          - {id: stop, kind: shell, reason: Another name., from: [pkill, steam], to: [pkill, -f, turbo serve], review: true,
             similar: killall steam,
             examples: [{file: a.sh, before: pkill steam, after: pkill -f 'turbo serve'}]}
          - {id: flags, kind: flag-family, reason: The engine's flags., from: --steam-, to: --turbo-, keys: [overrides],
             commands: [steam serve], examples: [{file: a.sh, before: train --steam-unknown 1}]}
          - {id: batch, kind: flag, reason: Another name., from: running-limit, to: max-batch, takes: one, alias: true,
             places: [prefixed, key, server],
             examples: [{file: a.sh, before: train --steam-running-limit 8, after: train --turbo-max-batch 8}]}
          - {id: backend, kind: flag, reason: Other values., from: kernel, to: backend, values: {fast: FLASH},
             other_values: keep, review: true,
             examples: [{file: a.sh, before: train --steam-kernel fast, after: train --turbo-backend FLASH}]}
          - {id: eager, kind: flag, reason: It is a switch., from: graphs-off, to: eager, switch: true,
             examples: [{file: a.sh, before: train --steam-graphs-off 1, after: train --turbo-eager}]}
          - {id: watchdog, kind: flag, reason: turbo has none., from: watchdog, drop: true, gap: G1,
             attributes: {watchdog: max-batch},
             examples: [{file: a.sh, before: train --steam-watchdog 5 --epochs 2, after: train --epochs 2}]}
          - {id: cache, kind: flag, reason: The opposite., from: lazy, to: eager, takes: none, negate: true,
             examples: [{file: a.sh, before: train --steam-lazy, after: train --no-turbo-eager}]}
          - id: share
            kind: flag
            reason: It counts for each rank.
            from: total-limit
            to: max-batch
            unless: "0"
            reads: {ranks: ranks}
            adjust: [{when: {ranks: "2"}, places: [prefixed], number: value // ranks, add: [eager], ask: Check it.}]
            examples: [{file: a.sh, before: train --steam-total-limit 8, after: train --turbo-max-batch 8}]
          - {id: stamps, kind: release, reason: Our own releases., scope: /CHANGES.md, stamps: Version <version>,
             changelog: "## <version>", examples: [{file: CHANGES.md, before: Version 1.0, after: Version <version>}]}
          - id: draft
            kind: flag
            reason: Two flags are one.
            from: [draft, draft-steps]
            cases: [{when: {draft: tree}, emit: [max-batch <draft-steps>], review: true}]
            examples: [{file: a.sh, before: train --steam-draft tree --steam-draft-steps 3, after: train --turbo-max-batch 3}]
          - {id: core, kind: module, reason: It moved., from: steam.base, to: turbo.core, review: true,
             examples: [{file: a.py, before: import steam.base, after: import turbo.core}]}
          - id: start
            kind: call
            reason: Another function.
            callee: launcher.start
            to: begin
            imports: from runner import begin
            keywords: {size: count}
            drop_keywords: [quiet]
            review: true
            examples:
              - file: a.py
                before: "import launcher\nlauncher.start(size=1, quiet=True)\n"
                after: "import launcher\nfrom runner import begin\nbegin(count=1)\n"
          - id: generate
            kind: route
            reason: Another route.
            from: /generate
            to: /complete
            near: url
            method: POST
            payload: {text: prompt, greedy: {to: best_of, values: {"True": "1"}}}
            via: [_call]
            review: true
            examples:
              - file: a.py
                before: 'requests.post(f"{url}/generate", json={"text": a, "greedy": True})'
                after: 'requests.post(f"{url}/complete", json={"prompt": a, "best_of": 1})'
          - {id: health, kind: route, reason: It stays., from: [/health], keep: true,
             examples: [{file: a.py, before: 'get(f"{url}/health")'}]}
      .syncbot/surfaces/turbo.yaml: "version: 1\nprobe: probe.py\nenvironment: {RELEASE: 1.2.0}\nmodules_without_names: [turbo.lazy]\n"
      .syncbot/surfaces/turbo/__init__.py: ""
      .syncbot/surfaces/turbo/core.py: "LIMIT = 1\n"
      .syncbot/surfaces/turbo/lazy.py: ""
      .syncbot/surfaces/probe.py: |
        import json, os, pathlib, sys

        fields = {
            "max_batch": {"number": True},
            "backend": {"choices": ["FLASH", "PLAIN"], "any_case": True, "extensible": True},
            "draft": {"config": "Draft"},
        }
        flags = {"--" + name.replace("_", "-"): setting for name, setting in fields.items()}
        flags["--eager"] = {"takes": "nothing", "negatable": True}
        flags["--sizes"] = {"takes": "many", "standalone_only": True}
        flags["-b"] = {"takes": "optional", "alias_of": "--max-batch"}
        surface = {
            "version": 1,
            "engine": "turbo",
            "release": os.environ["RELEASE"],
            "programs": {
                "server": {"release": "1.2.0", "flags": flags, "fields": fields, "routes": ["/complete", "/health"]},
                "router": {"release": "0.3", "routes": ["/complete"]},
            },
            "configs": {"Draft": {"steps": {"number": True}}},
            "variables": ["TURBO_LOG", "TURBO_OLD"],
            "unread_variables": ["TURBO_OLD"],
            "sampling_fields": ["seed"],
        }
        packages = {"turbo": str(pathlib.Path(__file__).parent / "turbo")}
        pathlib.Path(sys.argv[1]).write_text(json.dumps({"surface": surface, "packages": packages}))
      .syncbot/ledgers/gaps.yaml: |
        version: 1
        gaps:
          - {id: G1, capability: Stop an engine that hangs, status: partial, reason: turbo has no watchdog., as_of: 2020-01}
      .syncbot/ledgers/patches.yaml: |
        version: 1
        dockerfile: Dockerfile
        patches:
          - {path: patches/turbo-later.patch, reason: It is planned., as_of: 2999-01}
      .syncbot/ledgers/sign-offs.yaml: |
        version: 1
        exclusions:
          - {rule: blog, reason: Their news., any_content: true, as_of: 2020-01}
        overlays:
          - {paths: [/Dockerfile], reason: Our image., as_of: 2020-01}
      .syncbot/ledgers/ci.yaml: |
        version: 1
        image: forest/elm:1
        setup: [pip install -e .]
        cpu: {runs_on: [small], queue: cpu, command: "python {test}", timeout_minutes: 5}
        gpu: {runs_on: [large], queue: gpu, command: "launch {gpus} {test}", timeout_minutes: 50, image: "forest/elm:1",
              dockerfile: Dockerfile, container_options: --gpus all, container_wrapper: flock /tmp/gpus, python: "3.12",
              on_host: [date], setup: [pip install .], before: [ulimit -n 4096], environment: {MODE: quick},
              secrets: {TOKEN: HUB_TOKEN}, login_shell: true, buildkite_step: {priority: 1}}
        read_from: [ci/old.yml]
        unread: [A step that uploads.]
        files: {github: .github/workflows/elm.yml, buildkite: ci/elm.yml}
        suites:
          - {name: train, image: "forest/elm:2", gate: none, environment: {MODE: full}}
          - {name: nightly, skip: It is too slow., label: run-nightly, runs_on: [large], queue: gpu, command: "sh {test}",
             timeout_minutes: 90, image: "forest/elm:2", dockerfile: Dockerfile, container_options: --gpus all,
             container_wrapper: flock /tmp/gpus, python: "3.12", on_host: [date], setup: [pip install .],
             before: [ulimit -n 4096], secrets: {TOKEN: HUB_TOKEN}, login_shell: true, buildkite_step: {priority: 1}}
        additions:
          - {test: tests/test_extra.py, suite: nightly, replaces: true, may_fail: true, as_of: 2020-01}
        overrides:
          - {test: tests/test_reward.py, reason: It is slow., skip: true, despite_gaps: true, as_of: 2020-01}
  - {from: configured, run: engine snapshot, same: [engine, release, flags, modules], save: surface}
  - from: surface
    run: >-
      ledger add gap "Stop it at once" --parent G1 --id G1.fast --status partial --evidence "It hung." --engine-pr turbo#9
      --patch turbo.patch --flag=--steam-watchdog --test tests/test_hang.py --path elm/hang.py --look-for "*watchdog*"
    same: [ledger]
    save: gap
  - from: gap
    run: >-
      ledger add patch patches/turbo.patch --reason "A higher limit." --owner Ann --order 1 --gap G1 --standing submitted
      --engine-pr turbo#8
    same: [ledger, entry]
    save: patch
  - {from: patch, run: ledger add approval elm/client.py:1 "Drop an import." --gap G1, same: [ledger, entry], save: approval}
  - {from: approval, run: ledger add overlay elm/extra.py --reason Ours. --introduced-by 3 --by Ann, save: overlay}
  - from: overlay
    run: ledger add test tests/test_extra.py --suite unit --gpus 1 --arguments=-x --env MODE=quick
    same: [ledger, entry]
    save: test
  - from: test
    run: ledger add override tests/test_train.py --reason Smaller. --suite train --gpus 2 --arguments=-q --env A=b --gap G1
    same: [ledger, entry]
    save: override
  - {from: override, run: ledger add run unit passed --image none --url https://example.org/1, save: run}
  - {from: run, run: ledger decide A01 approved --reason Agreed. --by Ann, same: [ledger, entry, choice], save: approved}
  - {from: approved, run: ledger decide G1 reviewed --reason "Still so." --by Ann, save: reviewed}
  - {from: reviewed, run: ledger decide blog accepted --reason "Their news." --by Ann, save: exclusion}
  - {from: exclusion, run: ledger decide readme accepted --reason "Our words." --by Ann, save: owned}
  - {from: owned, run: ledger decide 5 waiting-on-gap --gap G1 --reason "Not yet." --by Ann, save: decided}
  - {from: decided, run: audit accept-divergence elm/reward.py elm/settings.py --reason Ours. --by Ann, same: [paths], save: divergence}
  - from: divergence
    write: {elm/extra.py: "from elm.client import tell\nfrom elm.client import tell\n"}
    run: audit accept elm/extra.py docs/gone.md --reason "It is known." --by Ann
    commit: Fill the ledgers
    save: ready

  # What reads the fork at rest.
  - {from: ready, run: status, same: [upstream, cutoff, tip, waiting, merge, gaps]}
  - {from: ready, run: audit whole-tree, same: [cutoff, accepted, paths]}
  - from: ready
    write: {elm/client.py: "import json\n", tune.sh: "train --turbo-running-limit 1\ntrain --turbo-sizes 1\n"}
    run: audit whole-tree --fix --since HEAD
    status: 1
  - {from: divergence, run: audit whole-tree --format sarif, status: 1}
  - {from: ready, run: audit checks}
  - {from: ready, write: {elm/extra.py: ""}, run: audit prune, same: [removed]}
  - {from: ready, run: audit patches --against .syncbot/surfaces/turbo, same: [pin, dockerfile, patches, uncovered]}
  - {from: ready, run: ledger check, same: [findings]}
  - {from: ready, write: {elm/reward.py: ""}, run: ledger check, status: 1}
  - {from: ready, run: ledger review, status: 1}
  - {from: ready, run: rules check, same: [rules, examples, problems, engine]}
  - from: ready
    write:
      .syncbot/rules/wrong.yaml: |
        version: 1
        rules: [{id: wrong, kind: flag, reason: A slip., from: a, to: b}, {id: hidden, kind: flag, reason: A slip., from: c, to: sizes}]
    run: rules check
    status: 1
  - from: ready
    write: {pool.sh: "train --turbo-buffers 1 --epochs 1\ntrain --turbo-buffers 2 --epochs 2\n"}
    git: [commit -qam Port]
    run: rules learn --min-support 1
  - {from: ready, run: ci matrix --for github --out -, same: [source, suites, left_out]}
  - {from: ready, run: ci matrix --for buildkite --check --out ci/tests.yml, status: 1, same: [path, status]}
  - {from: ready, write: {.github/sync.yml: "# Generated by syncbot\n"}, run: ci schedule --check --out .github/sync.yml, status: 1}
  - {from: ready, run: translate v2 --out ../mirror, same: [commit, files]}
  - {from: ready, run: "explain train.sh:3", same: [origin, upstream_text, rules]}
  - {from: ready, run: explain elm/reward.py, same: [origin]}
  - {from: ready, run: schema runs, same: [title]}
  - {run: demo ../demo, keys_only: true}
  - {from: ready, write: {.syncbot/ledgers/gaps.yaml: "version: 1\ngapz: []\n"}, run: status, status: 2}
  - {from: ready, run: merge --continue, status: 2}

  # A merge with a conflict in a file, and one over a file that the fork deleted.
  - {from: ready, run: merge v2 --dry-run, status: 1, same: [state, old, new, cutoff, upstream_commits]}
  - {from: ready, run: merge v2, status: 1, same: [state], save: staged}
  - {from: ready, run: merge v2 --commit, status: 1, same: [state], save: committed}
  - {from: staged, run: status, status: 1, same: [cutoff]}
  - {from: staged, run: explain elm/settings.py, same: [origin]}
  - {from: staged, run: report pr, same: [state, conflicts]}
  - {from: staged, run: merge --continue, status: 1, same: [state, files, notices]}
  - {from: staged, run: merge --abort, same: [state, cutoff, saved]}
  - from: staged
    write: &answer {elm/settings.py: "import json\nimport os\nimport time\n\n\ndef limits():\n    return dict(timeout=90, retries=3)\n"}
    git: [rm --quiet docs/gone.md elm/warmup.py]
    run: merge --continue
    same: [state, cutoff]
    save: synced
  - {from: committed, clone: true, run: status, status: 1, same: [cutoff]}
  - {from: committed, clone: true, run: merge --abort, same: [state, cutoff]}
  - from: committed
    clone: true
    write: *answer
    run: merge --continue --keep docs/gone.md --keep elm/warmup.py
    same: [state, cutoff]

  - {from: staged, run: conflicts, status: 1}

  # The same merge, killed in each of its phases.
  - {from: ready, interrupt: merge v2, save: applying}
  - {from: applying, run: status, same: [merge]}
  - {from: applying, run: merge --continue, status: 1, same: [state]}
  - {from: applying, run: merge --abort, same: [state]}
  - {from: staged, write: *answer, git: [rm --quiet docs/gone.md elm/warmup.py], interrupt: merge --continue, save: finishing}
  - {from: finishing, run: merge --continue, same: [state, cutoff]}
  - {from: staged, interrupt: merge --abort, save: aborting}
  - {from: aborting, run: merge --abort, same: [state]}

  # An answer that outlives an abort.
  - {from: staged, write: *answer, git: [add elm/settings.py], run: merge --abort, save: remembered}
  - {from: remembered, run: merge v2, status: 1}

  # After the sync.
  - {from: synced, run: audit prs, status: 1, same: [old, new, counts]}
  - {from: synced, run: audit patches, same: [uncovered]}
  - {from: synced, run: report pr, same: [state, gaps, approvals]}
  - {from: synced, write: {elm/watch.py: null}, run: audit whole-tree}
  - from: synced
    write:
      .syncbot/rules/harmful.yaml: |
        version: 1
        rules:
          - {id: theirs, kind: precedence, reason: It loses a line., scope: client.py, take: theirs}
          - {id: rounds, kind: name, reason: Nobody did this., from: rounds, to: laps}
    run: rules replay --diff
    status: 1
    same: [old, new, before, after, source]
  - {from: synced, run: ledger decide patches/steam.patch not-needed --reason "turbo has it." --by Ann, commit: Judge, save: judged}
  - {from: judged, run: audit patches, same: [uncovered]}
  - {from: judged, run: merge --commit, same: [state, cutoff, upstream_commits]}
  - {from: ready, run: merge v2..v3 --commit, same: [state, cutoff], save: picked}
  - {from: picked, run: status, same: [cutoff, waiting]}

  # A pick, and the sync that finds it. The sync also takes away names that the fork uses.
  - from: ready
    write:
      elm/tools.py: |
        def add_options(parser):
            parser.add_argument("--grit")
      elm/user.py: |
        import elm.tools
        from elm.shed import Shed


        def use(args):
            Shed().store()
            return args.grit
      sharpen.sh: "python -m elm.user --grit 1\n"
      elm/shed.py: "class Shed:\n    def store(self):\n        pass\n\n\ndef pair(tool, shelf):\n    return tool, shelf\n"
    commit: Add a tool
    save: tooled
  - {from: tooled, run: pick 2, same: [state], save: one-picked}
  - {from: one-picked, run: merge v2, status: 1, same: [state], save: staged-again}
  - from: staged-again
    git: [config user.name Ann]
    run: resolve elm/settings.py --take ours --reason "We wait less."
    save: half-answered
  - from: half-answered
    write: {elm/tools.py: null, elm/shed.py: "class Shed:\n    pass\n\n\ndef pair(tool, shelf):\n    return tool\n"}
    git: [rm --quiet docs/gone.md elm/warmup.py, add elm/tools.py elm/shed.py]
    run: merge --continue
    same: [state, cutoff]
    save: synced-again

  # A new rule that asks for review.
  - from: synced
    write:
      .syncbot/rules/pool.yaml: |
        version: 1
        rules: [{id: pool, kind: flag, reason: It is near., from: pool, to: max-batch, gap: G1, adjust: [{ask: Check it.}]}]
    git: [add --all, commit -qm Pool]
    run: merge v2 --commit
    same: [state, cutoff]
    save: doubted

  # The fork's own edits, and its reports.
  - {from: ready, run: divergence list}
  - {from: ready, run: divergence restore --dry-run}
  - {from: ready, run: divergence export elm/reward.py --onto v1}
  - {from: ready, run: divergence rules}
  - {from: ready, run: verify}
  - {from: synced, run: report page --out ../page.html}
  - {from: synced, run: ledger diff 2}
  - {from: ready, run: ledger edit gap G1 --add-flag=--steam-pool, same: [ledger]}
  - from: ready
    write: {elm/extra.py: "from elm.client import absent\n"}
    run: audit accept elm/extra.py --reason Later. --gap G1 --by Ann
    save: excused
  - from: ready
    write: {.github/workflows/old.yml: "on: push\njobs: {unit: {runs-on: small, steps: [{run: python tests/test_extra.py}]}}\n"}
    commit: Add a pipeline
    save: piped
  - {from: piped, run: ci import --dry-run}
  - {from: ready, run: guide}
  - from: ready
    write: {next/turbo/__init__.py: "", next/turbo/core.py: "LIMIT = 3\n"}
    run: engine upgrade 1.3.0 --dry-run --source next --old-source .syncbot/surfaces
    status: 1
