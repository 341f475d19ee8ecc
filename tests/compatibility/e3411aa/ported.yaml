# Written by scripts/record_release.py. Never edit it: it says what a release did.
stream: ported.fast-export
commands:
  init:
    keys: ['cutoff:str', 'files[]:str', 'fit.commit:str', 'fit.lacking:list', 'fit.later:int', 'fit.score:int', 'fit.subject:str',
      'fit.ties:list', 'root:str', 'rules:int', 'upstream:str']
    steps:
    - from: ported
      run: init --upstream ../upstream --rename oak=elm
      keys_only: true
      outcome: {status: 0}
    - from: ported
      run: init --upstream ../upstream --at v1 --rename oak=elm
      same: [cutoff, rules]
      outcome:
        status: 0
        json: {cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a, rules: 1}
        stored: {config.name: fork, config.upstream.name: upstream, config.upstream.source: ../upstream, config.version: '1',
          'history.syncs[0].cutoff': f20f9a0639b08bfc56b278b1e404be0d6e37500a, 'history.syncs[0].fork': 666969c2090e3aa5832a2bada33a6da7b47d49e6,
          history.version: '1'}
        commits: 1
  engine snapshot:
    keys: ['engine:str', 'fields:int', 'flags:int', 'modules:int', 'path:str', 'release:str', 'routes:int', 'sampling_fields:int',
      'variables:int']
    steps:
    - from: configured
      run: engine snapshot
      same: [engine, release, flags, modules]
      outcome:
        status: 0
        json: {engine: turbo, release: 1.2.0, flags: 6, modules: 3}
        commits: 3
  ledger add gap:
    keys: ['entry.capability:str', 'entry.engine_prs[]:str', 'entry.evidence[]:str', 'entry.flags[]:str', 'entry.id:str',
      'entry.look_for[]:str', 'entry.patches[]:str', 'entry.paths[]:str', 'entry.reviewed.date:str', 'entry.reviewed.upstream:str',
      'entry.status:str', 'entry.tests[]:str', 'ledger:str']
    steps:
    - from: surface
      run: ledger add gap "Stop it at once" --parent G1 --id G1.fast --status partial --evidence "It hung." --engine-pr
        turbo#9 --patch turbo.patch --flag=--steam-watchdog --test tests/test_hang.py --path elm/hang.py --look-for "*watchdog*"
      same: [ledger]
      outcome:
        status: 0
        json: {ledger: .syncbot/ledgers/gaps.yaml}
        stored: {'gaps.gaps[0].items[0].capability': Stop it at once, 'gaps.gaps[0].items[0].engine_prs[0]': turbo#9, 'gaps.gaps[0].items[0].evidence[0]': It
            hung., 'gaps.gaps[0].items[0].flags[0]': --steam-watchdog, 'gaps.gaps[0].items[0].id': G1.fast, 'gaps.gaps[0].items[0].look_for[0]': '*watchdog*',
          'gaps.gaps[0].items[0].patches[0]': turbo.patch, 'gaps.gaps[0].items[0].paths[0]': elm/hang.py, 'gaps.gaps[0].items[0].reviewed.upstream': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3,
          'gaps.gaps[0].items[0].status': partial, 'gaps.gaps[0].items[0].tests[0]': tests/test_hang.py}
        commits: 3
  ledger add patch:
    keys: ['entry.engine_prs[]:str', 'entry.gaps[]:str', 'entry.order:int', 'entry.owner:str', 'entry.path:str', 'entry.pin:str',
      'entry.reason:str', 'entry.standing:str', 'ledger:str']
    steps:
    - from: gap
      run: ledger add patch patches/turbo.patch --reason "A higher limit." --owner Ann --order 1 --gap G1 --standing submitted
        --engine-pr turbo#8
      same: [ledger, entry]
      outcome:
        status: 0
        json:
          ledger: .syncbot/ledgers/patches.yaml
          entry:
            path: patches/turbo.patch
            reason: A higher limit.
            order: 1
            pin: 1.2.0
            owner: Ann
            gaps: [G1]
            standing: submitted
            engine_prs: [turbo#8]
        stored: {'patches.patches[1].engine_prs[0]': turbo#8, 'patches.patches[1].gaps[0]': G1, 'patches.patches[1].order': '1',
          'patches.patches[1].owner': Ann, 'patches.patches[1].path': patches/turbo.patch, 'patches.patches[1].pin': 1.2.0,
          'patches.patches[1].reason': A higher limit., 'patches.patches[1].standing': submitted}
        commits: 3
  ledger add approval:
    keys: ['entry.gap:str', 'entry.id:str', 'entry.place:str', 'entry.proposal:str', 'ledger:str']
    steps:
    - from: patch
      run: ledger add approval elm/client.py:1 "Drop an import." --gap G1
      same: [ledger, entry]
      outcome:
        status: 0
        json:
          ledger: .syncbot/ledgers/approvals.yaml
          entry: {id: A01, place: 'elm/client.py:1', proposal: Drop an import., gap: G1}
        stored: {'approvals.approvals[0].gap': G1, 'approvals.approvals[0].id': A01, 'approvals.approvals[0].place': 'elm/client.py:1',
          'approvals.approvals[0].proposal': Drop an import., approvals.version: '1'}
        commits: 3
  ledger add overlay:
    keys: ['entry.date:str', 'entry.introduced_by:str', 'entry.paths[]:str', 'entry.reason:str', 'entry.signed_off_by:str',
      'ledger:str']
    steps:
    - from: approval
      run: ledger add overlay elm/extra.py --reason Ours. --introduced-by 3 --by Ann
      outcome:
        status: 0
        stored: {'sign-offs.overlays[1].introduced_by': '3', 'sign-offs.overlays[1].paths[0]': elm/extra.py, 'sign-offs.overlays[1].reason': Ours.,
          'sign-offs.overlays[1].signed_off_by': Ann}
        commits: 3
  ledger add test:
    keys: ['entry.arguments:str', 'entry.environment.MODE:str', 'entry.gpus:int', 'entry.suite:str', 'entry.test:str', 'ledger:str']
    steps:
    - from: overlay
      run: ledger add test tests/test_extra.py --suite unit --gpus 1 --arguments=-x --env MODE=quick
      same: [ledger, entry]
      outcome:
        status: 0
        json:
          ledger: .syncbot/ledgers/ci.yaml
          entry:
            test: tests/test_extra.py
            suite: unit
            gpus: 1
            arguments: -x
            environment: {MODE: quick}
        stored: {'ci.additions[1].arguments': -x, 'ci.additions[1].environment.MODE': quick, 'ci.additions[1].gpus': '1',
          'ci.additions[1].suite': unit, 'ci.additions[1].test': tests/test_extra.py}
        commits: 3
  ledger add override:
    keys: ['entry.arguments:str', 'entry.environment.A:str', 'entry.gap:str', 'entry.gpus:int', 'entry.reason:str', 'entry.suite:str',
      'entry.test:str', 'ledger:str']
    steps:
    - from: test
      run: ledger add override tests/test_train.py --reason Smaller. --suite train --gpus 2 --arguments=-q --env A=b --gap
        G1
      same: [ledger, entry]
      outcome:
        status: 0
        json:
          ledger: .syncbot/ledgers/ci.yaml
          entry:
            test: tests/test_train.py
            reason: Smaller.
            suite: train
            gpus: 2
            arguments: -q
            environment: {A: b}
            gap: G1
        stored: {'ci.overrides[1].arguments': -q, 'ci.overrides[1].environment.A': b, 'ci.overrides[1].gap': G1, 'ci.overrides[1].gpus': '2',
          'ci.overrides[1].reason': Smaller., 'ci.overrides[1].suite': train, 'ci.overrides[1].test': tests/test_train.py}
        commits: 3
  ledger add run:
    keys: ['entry.commit:str', 'entry.date:str', 'entry.image:str', 'entry.result:str', 'entry.suite:str', 'entry.url:str',
      'ledger:str']
    steps:
    - from: override
      run: ledger add run unit passed --image none --url https://example.org/1
      outcome:
        status: 0
        stored: {'runs.runs[0].commit': 4da3571c7b8e14abdc3dcb51a98bf70b5e1375ce, 'runs.runs[0].image': none, 'runs.runs[0].result': passed,
          'runs.runs[0].suite': unit, 'runs.runs[0].url': 'https://example.org/1', runs.version: '1'}
        commits: 3
  ledger decide:
    keys: ['choice:str', 'entry:str', 'ledger:str']
    steps:
    - from: run
      run: ledger decide A01 approved --reason Agreed. --by Ann
      same: [ledger, entry, choice]
      outcome:
        status: 0
        json: {ledger: .syncbot/ledgers/approvals.yaml, entry: A01, choice: approved}
        stored: {'approvals.approvals[0].decided_by': Ann, 'approvals.approvals[0].reason': Agreed., 'approvals.approvals[0].status': approved}
        commits: 3
    - from: approved
      run: ledger decide G1 reviewed --reason "Still so." --by Ann
      outcome:
        status: 0
        stored: {'gaps.gaps[0].reviewed.by': Ann, 'gaps.gaps[0].reviewed.engine': 1.2.0, 'gaps.gaps[0].reviewed.reason': Still
            so., 'gaps.gaps[0].reviewed.upstream': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3}
        commits: 3
    - from: reviewed
      run: ledger decide blog accepted --reason "Their news." --by Ann
      outcome:
        status: 0
        stored: {'sign-offs.exclusions[0].seen': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, 'sign-offs.exclusions[0].signed_off_by': Ann}
        commits: 3
    - from: exclusion
      run: ledger decide readme accepted --reason "Our words." --by Ann
      outcome:
        status: 0
        stored: {'sign-offs.overlays[2].reason': Our words., 'sign-offs.overlays[2].rule': readme, 'sign-offs.overlays[2].signed_off_by': Ann}
        commits: 3
    - from: owned
      run: ledger decide 5 waiting-on-gap --gap G1 --reason "Not yet." --by Ann
      outcome:
        status: 0
        stored: {'prs.decisions[0].decided_by': Ann, 'prs.decisions[0].disposition': waiting-on-gap, 'prs.decisions[0].gap': G1,
          'prs.decisions[0].pr': '#5', 'prs.decisions[0].reason': Not yet., prs.version: '1'}
        commits: 3
    - from: synced
      run: ledger decide patches/steam.patch not-needed --reason "turbo has it." --by Ann
      outcome:
        status: 0
        stored: {'patches.judged[0].decided_by': Ann, 'patches.judged[0].path': patches/steam.patch, 'patches.judged[0].reason': turbo
            has it., 'patches.judged[0].up_to': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3}
        commits: 5
  audit accept-divergence:
    keys: ['paths[]:str']
    steps:
    - from: decided
      run: audit accept-divergence elm/reward.py elm/settings.py --reason Ours. --by Ann
      same: [paths]
      outcome:
        status: 0
        json:
          paths: [elm/reward.py, elm/settings.py]
        stored: {'divergences.divergences[0].fork': 9ca88667b714, 'divergences.divergences[0].mirror': 9cb2e6cba6c8, 'divergences.divergences[0].path': elm/reward.py,
          'divergences.divergences[0].reason': Ours., 'divergences.divergences[0].signed_off_by': Ann, 'divergences.divergences[1].fork': 587ad3669dd1,
          'divergences.divergences[1].mirror': 31977986dade, 'divergences.divergences[1].path': elm/settings.py, 'divergences.divergences[1].reason': Ours.,
          'divergences.divergences[1].signed_off_by': Ann, divergences.version: '1'}
        commits: 3
  audit accept:
    keys: ['findings[].check:str', 'findings[].inherited:bool', 'findings[].line:int', 'findings[].message:str', 'findings[].origin.commit:str',
      'findings[].origin.pr', 'findings[].origin.title:str', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str',
      'findings[].subject:str', 'findings[].upstream_text:str']
    steps:
    - from: divergence
      write:
        elm/extra.py: |
          from elm.client import tell
          from elm.client import tell
      run: audit accept elm/extra.py docs/gone.md --reason "It is known." --by Ann
      outcome:
        status: 0
        stored: {'divergences.findings[0].check': omitted-file, 'divergences.findings[0].fork': none, 'divergences.findings[0].mirror': 3fa565e381b9,
          'divergences.findings[0].path': docs/gone.md, 'divergences.findings[0].reason': It is known., 'divergences.findings[0].signed_off_by': Ann,
          'divergences.findings[0].subject': docs/gone.md, 'divergences.findings[1].check': missing-name, 'divergences.findings[1].count': '2',
          'divergences.findings[1].fork': a6adc6cf5ac8, 'divergences.findings[1].mirror': none, 'divergences.findings[1].path': elm/extra.py,
          'divergences.findings[1].reason': It is known., 'divergences.findings[1].signed_off_by': Ann, 'divergences.findings[1].subject': tell}
        git_status: [' M elm/extra.py']
        commits: 3
  status:
    keys: ['cutoff:str', 'error.file:str', 'error.fix:str', 'error.line:int', 'error.message:str', 'gaps[].capability:str',
      'gaps[].id:str', 'gaps[].status:str', 'merge.blockers[]:str', 'merge.interrupted:bool', 'merge.new:str', 'merge.old:str',
      'tip:str', 'upstream:str', 'waiting[].commit:str', 'waiting[].date:str', 'waiting[].pr:int', 'waiting[].title:str']
    steps:
    - from: ready
      run: status
      same: [upstream, cutoff, tip, waiting, merge, gaps]
      outcome:
        status: 0
        json:
          upstream: oak
          cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a
          tip: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3
          waiting:
          - {commit: 6ced6dfaa10bf37e697f252044ec64d433c30fee, pr: 1, title: Wait longer, date: '2020-01-01'}
          - {commit: ad19e04326c748f62fea7323f08c6a842cf37c2a, pr: 2, title: Log each question, date: '2020-01-01'}
          - {commit: 579615860b4598319112b5da15f31691a8866398, pr: 3, title: Watch the engine, date: '2020-01-01'}
          - {commit: 8288a1b41cb2827ebb87552a161673e7d23d6a0b, pr: 4, title: Rename reward to scoring, date: '2020-01-01'}
          - {commit: 45ad1946759589f16a293f3dde98c8c05f41b9b9, pr: 5, title: Warm up, date: '2020-01-01'}
          - {commit: 9702ab7b385fb0f24cb6cedc2ef260a47009673b, pr: 6, title: Warm up for longer, date: '2020-01-01'}
          - {commit: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, pr: 7, title: Greet, date: '2020-01-01'}
          merge: null
          gaps:
          - {id: G1, status: partial, capability: Stop an engine that hangs}
          - {id: G1.fast, status: partial, capability: Stop it at once}
        commits: 4
    - from: ready
      write:
        .syncbot/ledgers/gaps.yaml: |
          version: 1
          gapz: []
      run: status
      outcome: {status: 2, commits: 4}
    - from: staged
      run: status
      same: [cutoff]
      outcome:
        status: 1
        json: {cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a}
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: committed
      clone: true
      run: status
      same: [cutoff]
      outcome:
        status: 1
        json: {cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a}
        commits: 5
        in_progress: true
    - from: applying
      run: status
      same: [merge]
      outcome:
        status: 0
        json:
          merge:
            old: f20f9a0639b08bfc56b278b1e404be0d6e37500a
            new: 9702ab7b385fb0f24cb6cedc2ef260a47009673b
            interrupted: true
            blockers: []
        git_status: [' M elm/client.py', ' D elm/reward.py', ' M elm/settings.py', '?? docs/gone.md', '?? elm/scoring.py',
          '?? elm/warmup.py', '?? elm/watch.py']
        commits: 4
        in_progress: true
    - from: picked
      run: status
      same: [cutoff, waiting]
      outcome:
        status: 0
        json:
          cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a
          waiting:
          - {commit: 6ced6dfaa10bf37e697f252044ec64d433c30fee, pr: 1, title: Wait longer, date: '2020-01-01'}
          - {commit: ad19e04326c748f62fea7323f08c6a842cf37c2a, pr: 2, title: Log each question, date: '2020-01-01'}
          - {commit: 579615860b4598319112b5da15f31691a8866398, pr: 3, title: Watch the engine, date: '2020-01-01'}
          - {commit: 8288a1b41cb2827ebb87552a161673e7d23d6a0b, pr: 4, title: Rename reward to scoring, date: '2020-01-01'}
          - {commit: 45ad1946759589f16a293f3dde98c8c05f41b9b9, pr: 5, title: Warm up, date: '2020-01-01'}
          - {commit: 9702ab7b385fb0f24cb6cedc2ef260a47009673b, pr: 6, title: Warm up for longer, date: '2020-01-01'}
          - {commit: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, pr: 7, title: Greet, date: '2020-01-01'}
        commits: 5
  audit whole-tree:
    keys: ['accepted[].check:str', 'accepted[].inherited:bool', 'accepted[].line:int', 'accepted[].message:str', 'accepted[].origin.commit:str',
      'accepted[].origin.pr', 'accepted[].origin.title:str', 'accepted[].path:str', 'accepted[].replacement', 'accepted[].severity:str',
      'accepted[].subject:str', 'accepted[].upstream_text:str', 'counts.accepted-divergence:int', 'counts.accepted:int',
      'counts.error:int', 'counts.excluded:int', 'counts.fork-only:int', 'counts.formatting-only:int', 'counts.identical:int',
      'counts.missing:int', 'counts.note:int', 'counts.unexplained-divergence:int', 'counts.warning:int', 'cutoff:str',
      'findings[].check:str', 'findings[].inherited:bool', 'findings[].line:int', 'findings[].message:str', 'findings[].origin.commit:str',
      'findings[].origin.pr:int', 'findings[].origin.title:str', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str',
      'findings[].subject:str', 'findings[].upstream_text:str', 'fixes[].diff:str', 'fixes[].findings:int', 'fixes[].path:str',
      'paths[].path:str', 'paths[].reason:str', 'paths[].status:str', 'since:str', 'version:int']
    steps:
    - from: ready
      run: audit whole-tree
      same: [cutoff, accepted, paths]
      outcome:
        status: 0
        json:
          cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a
          accepted:
          - check: omitted-file
            severity: warning
            path: docs/gone.md
            line: null
            message: upstream has `docs/gone.md`, which the fork neither carries nor excludes
            subject: docs/gone.md
            replacement: null
            upstream_text: e866834c8948e0cf56c415fb8b693b32fca7d248
            origin: {commit: f20f9a0639b08bfc56b278b1e404be0d6e37500a, pr: null, title: Start oak}
            inherited: false
          - {check: missing-name, severity: error, path: elm/extra.py, line: 1, message: 'imports `tell`, which elm/client.py
              does not define', subject: tell, replacement: null, upstream_text: null, origin: null, inherited: false}
          - {check: missing-name, severity: error, path: elm/extra.py, line: 2, message: 'imports `tell`, which elm/client.py
              does not define', subject: tell, replacement: null, upstream_text: null, origin: null, inherited: false}
          - check: changed-value
            severity: warning
            path: elm/settings.py
            line: 6
            message: '`retries` is 3, where upstream has 1'
            subject: retries
            replacement: null
            upstream_text: return dict(timeout=30, retries=1)
            origin: {commit: f20f9a0639b08bfc56b278b1e404be0d6e37500a, pr: null, title: Start oak}
            inherited: false
          paths:
          - {path: Dockerfile, status: fork-only}
          - {path: NOTICE, status: identical}
          - {path: README.md, status: accepted-divergence, reason: Our words. (rule readme)}
          - {path: blog/first.md, status: excluded, reason: Their news. (rule blog)}
          - {path: ci/tests.yml, status: identical}
          - {path: docs/gone.md, status: missing}
          - {path: docs/planting.md, status: unexplained-divergence}
          - {path: docs/tuning.md, status: unexplained-divergence}
          - {path: elm/__init__.py, status: identical}
          - {path: elm/client.py, status: unexplained-divergence}
          - {path: elm/extra.py, status: fork-only}
          - {path: elm/reward.py, status: accepted-divergence, reason: Ours.}
          - {path: elm/settings.py, status: accepted-divergence, reason: Ours.}
          - {path: guide.md, status: accepted-divergence, reason: Our introduction. (rule intro)}
          - {path: patches/turbo.patch, status: accepted-divergence, reason: For steam. (rule their-patches)}
          - {path: pool.sh, status: identical}
          - {path: tests/test_extra.py, status: fork-only}
          - {path: tests/test_hang.py, status: identical}
          - {path: tests/test_reward.py, status: identical}
          - {path: tests/test_train.py, status: identical}
          - {path: train.sh, status: identical}
        commits: 4
    - from: ready
      write:
        elm/client.py: |
          import json
        tune.sh: |
          train --turbo-running-limit 1
          train --turbo-sizes 1
      run: audit whole-tree --fix --since HEAD
      outcome:
        status: 1
        files:
          tune.sh: |
            train --turbo-max-batch 1
            train --turbo-sizes 1
        git_status: [' M elm/client.py', '?? tune.sh']
        commits: 4
    - from: synced
      write: {elm/warmup.py: null}
      run: audit whole-tree
      outcome:
        status: 0
        git_status: [' D elm/warmup.py']
        commits: 5
  audit whole-tree (sarif):
    keys: ['$schema:str', 'runs[].results[].level:str', 'runs[].results[].locations[].physicalLocation.artifactLocation.uri:str',
      'runs[].results[].locations[].physicalLocation.region.startLine:int', 'runs[].results[].message.text:str', 'runs[].results[].properties.inherited:bool',
      'runs[].results[].ruleId:str', 'runs[].tool.driver.name:str', 'runs[].tool.driver.rules[].id:str', 'runs[].tool.driver.rules[].shortDescription.text:str',
      'runs[].tool.driver.version:str', 'version:str']
    steps:
    - from: divergence
      run: audit whole-tree --format sarif
      outcome: {status: 1, commits: 3}
  audit checks:
    keys: ['checks.bad-idiom:str', 'checks.casing-artifact:str', 'checks.changed-divergence:str', 'checks.changed-value:str',
      'checks.conflict-marker:str', 'checks.dead-dotted-path:str', 'checks.dead-link:str', 'checks.dead-path:str', 'checks.duplicate-argument:str',
      'checks.duplicate-definition:str', 'checks.duplicate-key:str', 'checks.duplicate-option:str', 'checks.engine-call-under-gap:str',
      'checks.invalid-engine-value:str', 'checks.kept-deleted-file:str', 'checks.kept-deleted-lines:str', 'checks.leftover-name:str',
      'checks.listed-test-gone:str', 'checks.lost-attribution:str', 'checks.lost-continuation:str', 'checks.lost-executable-bit:str',
      'checks.lost-sampling-key:str', 'checks.misplaced-shebang:str', 'checks.missing-method:str', 'checks.missing-module:str',
      'checks.missing-name:str', 'checks.no-engine-snapshot:str', 'checks.omitted-argument:str', 'checks.omitted-definition:str',
      'checks.omitted-dependency:str', 'checks.omitted-file:str', 'checks.omitted-lines:str', 'checks.omitted-option:str',
      'checks.omitted-section:str', 'checks.syntax-error:str', 'checks.translated-provenance:str', 'checks.uncovered-engine-call:str',
      'checks.undefined-args-attribute:str', 'checks.undefined-name:str', 'checks.undefined-option:str', 'checks.unknown-engine-attribute:str',
      'checks.unknown-engine-field:str', 'checks.unknown-engine-flag:str', 'checks.unknown-engine-module:str', 'checks.unknown-engine-route:str',
      'checks.unknown-engine-variable:str', 'checks.unknown-sampling-key:str', 'checks.unprefixed-engine-flag:str', 'checks.unquoted-version-bound:str',
      'checks.unread-variable:str', 'checks.unreadable-ci-list:str', 'checks.unregistered-test:str', 'checks.unused-acceptance:str',
      'checks.unused-engine-variable:str', 'checks.upstream-engine-option:str', 'checks.upstream-request-key:str', 'checks.withheld-engine-flag:str',
      'checks.wrong-arguments:str']
    steps:
    - from: ready
      run: audit checks
      outcome: {status: 0, commits: 4}
  audit prune:
    keys: ['removed:int']
    steps:
    - from: ready
      write: {elm/extra.py: ''}
      run: audit prune
      same: [removed]
      outcome:
        status: 0
        json: {removed: 1}
        stored: {'divergences.findings[1].check': null, 'divergences.findings[1].count': null, 'divergences.findings[1].fork': null,
          'divergences.findings[1].mirror': null, 'divergences.findings[1].path': null, 'divergences.findings[1].reason': null,
          'divergences.findings[1].signed_off_by': null, 'divergences.findings[1].subject': null}
        overwritten: ['divergences.findings[1].check', 'divergences.findings[1].count', 'divergences.findings[1].fork',
          'divergences.findings[1].mirror', 'divergences.findings[1].path', 'divergences.findings[1].reason', 'divergences.findings[1].signed_off_by',
          'divergences.findings[1].subject']
        git_status: [' M elm/extra.py']
        commits: 4
  audit patches:
    keys: ['dockerfile:str', 'findings[].check:str', 'findings[].inherited:bool', 'findings[].line', 'findings[].message:str',
      'findings[].origin', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str', 'findings[].subject:str',
      'findings[].upstream_text', 'patches[].applied:bool', 'patches[].as_of:str', 'patches[].engine_prs[]:str', 'patches[].gaps[]:str',
      'patches[].in_ledger:bool', 'patches[].owner:str', 'patches[].path:str', 'patches[].pin:str', 'patches[].present:bool',
      'patches[].reason:str', 'patches[].standing:str', 'pin:str', 'trials[].patches[].hunks[].detail:str', 'trials[].patches[].hunks[].file:str',
      'trials[].patches[].hunks[].header:str', 'trials[].patches[].hunks[].line:int', 'trials[].patches[].hunks[].status:str',
      'trials[].patches[].path:str', 'trials[].patches[].status:str', 'trials[].release', 'trials[].source:str', 'uncovered[].commits[]:str',
      'uncovered[].merged:bool', 'uncovered[].path:str', 'version:int']
    steps:
    - from: ready
      run: audit patches --against .syncbot/surfaces/turbo
      same: [pin, dockerfile, patches, uncovered]
      outcome:
        status: 0
        json:
          pin: 1.2.0
          dockerfile: Dockerfile
          patches:
          - path: patches/turbo.patch
            present: true
            in_ledger: true
            reason: A higher limit.
            owner: Ann
            pin: 1.2.0
            standing: submitted
            engine_prs: [turbo#8]
            gaps: [G1, G1.fast]
            as_of: null
            applied: true
          - path: patches/turbo-later.patch
            present: false
            in_ledger: true
            reason: It is planned.
            owner: null
            pin: null
            standing: unknown
            engine_prs: []
            gaps: []
            as_of: 2999-01
            applied: null
          uncovered:
          - path: patches/steam.patch
            commits: ['#3']
            merged: false
        commits: 4
    - from: synced
      run: audit patches
      same: [uncovered]
      outcome:
        status: 0
        json:
          uncovered:
          - path: patches/steam.patch
            commits: ['#3']
            merged: true
        commits: 5
    - from: judged
      run: audit patches
      same: [uncovered]
      outcome:
        status: 0
        json:
          uncovered: []
        commits: 6
  ledger check:
    keys: ['findings[].check:str', 'findings[].inherited:bool', 'findings[].line:int', 'findings[].message:str', 'findings[].origin',
      'findings[].path:str', 'findings[].replacement', 'findings[].severity:str', 'findings[].subject:str', 'findings[].upstream_text']
    steps:
    - from: ready
      run: ledger check
      same: [findings]
      outcome:
        status: 0
        json:
          findings: []
        commits: 4
    - from: ready
      write: {elm/reward.py: ''}
      run: ledger check
      outcome:
        status: 1
        git_status: [' M elm/reward.py']
        commits: 4
  ledger review:
    keys: ['items[].choices[]:str', 'items[].id:str', 'items[].kind:str', 'items[].title:str', 'items[].why[]:str']
    steps:
    - from: ready
      run: ledger review
      outcome: {status: 1, commits: 4}
  rules check:
    keys: ['engine:str', 'examples:int', 'problems[].file:str', 'problems[].line:int', 'problems[].message:str', 'problems[].rule:str',
      'rules:int', 'unused[]:str', 'warnings:list']
    steps:
    - from: ready
      run: rules check
      same: [rules, examples, problems, engine]
      outcome:
        status: 0
        json:
          rules: 23
          examples: 23
          problems: []
          engine: turbo 1.2.0
        commits: 4
    - from: ready
      write:
        .syncbot/rules/wrong.yaml: |
          version: 1
          rules: [{id: wrong, kind: flag, reason: A slip., from: a, to: b}, {id: hidden, kind: flag, reason: A slip., from: c, to: sizes}]
      run: rules check
      outcome: {status: 1, commits: 4}
  rules learn:
    keys: ['fork_commit:str', 'proposals[].against:int', 'proposals[].counter_examples[].fork:str', 'proposals[].counter_examples[].line:int',
      'proposals[].counter_examples[].note:str', 'proposals[].counter_examples[].path:str', 'proposals[].counter_examples[].text:str',
      'proposals[].files:int', 'proposals[].rule.examples[].after:str', 'proposals[].rule.examples[].before:str', 'proposals[].rule.examples[].file:str',
      'proposals[].rule.from:str', 'proposals[].rule.id:str', 'proposals[].rule.kind:str', 'proposals[].rule.reason:str',
      'proposals[].rule.scope[]:str', 'proposals[].rule.to:str', 'proposals[].summary:str', 'proposals[].support:int', 'proposals[].supporting_examples[].fork:str',
      'proposals[].supporting_examples[].line:int', 'proposals[].supporting_examples[].note:str', 'proposals[].supporting_examples[].path:str',
      'proposals[].supporting_examples[].text:str', 'proposals[].unclear:int', 'proposals[].unit:str', 'rejected[].problem:str',
      'rejected[].rule:str', 'rejected[].summary:str', 'unexplained_after:int', 'unexplained_before:int', 'upstream_commit:str',
      written]
    steps:
    - from: ready
      write:
        pool.sh: |
          train --turbo-buffers 1 --epochs 1
          train --turbo-buffers 2 --epochs 2
      git: [commit -qam Port]
      run: rules learn --min-support 1
      outcome: {status: 0, commits: 5}
  ci matrix:
    keys: ['diff[]:str', 'left_out[].gap:str', 'left_out[].reason:str', 'left_out[].suite:str', 'left_out[].test:str', 'path:str',
      'pipeline:str', 'source:str', 'status:str', 'suites[].image:str', 'suites[].jobs[].arguments:str', 'suites[].jobs[].command:str',
      'suites[].jobs[].environment.A:str', 'suites[].jobs[].environment.MODE:str', 'suites[].jobs[].gpus:int', 'suites[].jobs[].test:str',
      'suites[].key:str', 'suites[].manual:bool', 'suites[].name:str', 'suites[].needs_gpus:bool']
    steps:
    - from: ready
      run: ci matrix --for github --out -
      same: [source, suites, left_out]
      outcome:
        status: 0
        json:
          source: ci/tests.yml
          suites:
          - name: unit
            key: unit
            needs_gpus: true
            manual: true
            image: forest/elm:1
            jobs:
            - test: tests/test_extra.py
              gpus: 1
              arguments: -x
              environment: {MODE: quick}
              command: launch 1 tests/test_extra.py -x
          - name: train
            key: train
            needs_gpus: true
            manual: false
            image: forest/elm:2
            jobs:
            - test: tests/test_train.py
              gpus: 2
              arguments: -q
              environment: {MODE: full, A: b}
              command: launch 2 tests/test_train.py -q
          left_out:
          - {suite: unit, test: tests/test_reward.py, reason: 'skipped: It is slow.', gap: null}
          - {suite: train, test: tests/test_hang.py, reason: 'waits on the gap G1.fast: Stop it at once', gap: G1.fast}
          - {suite: nightly, test: tests/test_extra.py, reason: 'its suite is skipped: It is too slow.', gap: null}
        commits: 4
    - from: ready
      run: ci matrix --for buildkite --check --out ci/tests.yml
      same: [path, status]
      outcome:
        status: 1
        json: {path: ci/tests.yml, status: stale}
        commits: 4
  ci schedule:
    keys: ['diff[]:str', 'path:str', 'pipeline:str', 'status:str']
    steps:
    - from: ready
      write:
        .github/sync.yml: |
          # Generated by syncbot
      run: ci schedule --check --out .github/sync.yml
      outcome:
        status: 1
        git_status: ['?? .github/']
        commits: 4
  translate:
    keys: ['commit:str', 'files[].path:str', 'files[].rules[]:str', 'files[].status:str', 'files[].upstream_path:str', 'notices[].action:str',
      'notices[].detail:str', 'notices[].gap:str', 'notices[].line:int', 'notices[].path:str', 'notices[].reason:str', 'notices[].rule:str',
      'notices[].text:str', 'out:str']
    steps:
    - from: ready
      run: translate v2 --out ../mirror
      same: [commit, files]
      outcome:
        status: 0
        json:
          commit: 9702ab7b385fb0f24cb6cedc2ef260a47009673b
          files:
          - path: NOTICE
            upstream_path: NOTICE
            status: translated
            rules: [rename-oak]
          - path: README.md
            upstream_path: README.md
            status: translated
            rules: [rename-oak]
          - path: blog/first.md
            upstream_path: blog/first.md
            status: excluded
            rules: [blog]
          - path: blog/second.md
            upstream_path: blog/second.md
            status: excluded
            rules: [blog]
          - path: ci/tests.yml
            upstream_path: ci/tests.yml
            status: identical
            rules: []
          - path: docs/gone.md
            upstream_path: manual/gone.md
            status: identical
            rules: []
          - path: docs/planting.md
            upstream_path: manual/planting.md
            status: identical
            rules: []
          - path: docs/tuning.md
            upstream_path: manual/tuning.md
            status: identical
            rules: []
          - path: elm/__init__.py
            upstream_path: oak/__init__.py
            status: identical
            rules: []
          - path: elm/client.py
            upstream_path: oak/client.py
            status: identical
            rules: []
          - path: elm/scoring.py
            upstream_path: oak/scoring.py
            status: identical
            rules: []
          - path: elm/settings.py
            upstream_path: oak/settings.py
            status: identical
            rules: []
          - path: elm/warmup.py
            upstream_path: oak/warmup.py
            status: identical
            rules: []
          - path: elm/watch.py
            upstream_path: oak/watch.py
            status: identical
            rules: []
          - path: guide.md
            upstream_path: guide.md
            status: translated
            rules: [engine, rename-oak]
          - path: patches/turbo.patch
            upstream_path: patches/steam.patch
            status: patch
            rules: [their-patches]
          - path: pool.sh
            upstream_path: pool.sh
            status: identical
            rules: [flags]
          - path: tests/test_hang.py
            upstream_path: tests/test_hang.py
            status: translated
            rules: [rename-oak]
          - path: tests/test_reward.py
            upstream_path: tests/test_reward.py
            status: translated
            rules: [rename-oak]
          - path: tests/test_train.py
            upstream_path: tests/test_train.py
            status: translated
            rules: [rename-oak]
          - path: train.sh
            upstream_path: train.sh
            status: translated
            rules: [batch, watchdog]
        commits: 4
  explain:
    keys: ['fork_change:str', 'ledger[].id:str', 'ledger[].kind:str', 'ledger[].status:str', 'ledger[].text:str', 'line:int',
      'merge.causes[]:str', 'merge.conflicts[].fork_commits[]:str', 'merge.conflicts[].kind:str', 'merge.conflicts[].ledger:str',
      'merge.conflicts[].line:int', 'merge.conflicts[].message:str', 'merge.conflicts[].moved_to', 'merge.conflicts[].suggestion:str',
      'merge.conflicts[].upstream_commits[]:str', 'merge.conflicts[].where:str', merge.held, 'merge.path:str', merge.renamed_from,
      'merge.resolutions[].line:int', 'merge.resolutions[].resolver:str', 'merge.rules:list', 'merge.status:str', 'merge.upstream_commits[]:str',
      'merge.upstream_path:str', 'origin:str', 'path:str', 'rules[].action:str', 'rules[].id:str', 'rules[].reason:str',
      'rules[].written_at:str', 'text:str', 'treatment:str', 'upstream_change:str', 'upstream_commit:str', 'upstream_line:int',
      'upstream_path:str', 'upstream_text:str', where]
    steps:
    - from: ready
      run: explain train.sh:3
      same: [origin, upstream_text, rules]
      outcome:
        status: 0
        json:
          origin: translated
          upstream_text: '  --steam-running-limit 8 \'
          rules:
          - {id: batch, action: changed, reason: Another name., written_at: '.syncbot/rules/local.yaml:31'}
        commits: 4
    - from: ready
      run: explain elm/reward.py
      same: [origin]
      outcome:
        status: 0
        json: {origin: edited}
        commits: 4
    - from: staged
      run: explain elm/settings.py
      same: [origin]
      outcome:
        status: 0
        json: {origin: conflict}
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
  schema:
    keys: ['$defs.Run.additionalProperties:bool', '$defs.Run.properties.commit.description:str', '$defs.Run.properties.commit.minLength:int',
      '$defs.Run.properties.commit.type[]:str', '$defs.Run.properties.date.anyOf[].type:str', '$defs.Run.properties.date.anyOf[].type[]:str',
      $defs.Run.properties.date.default, '$defs.Run.properties.image.minLength:int', '$defs.Run.properties.image.type[]:str',
      '$defs.Run.properties.result.enum[]:str', '$defs.Run.properties.suite.minLength:int', '$defs.Run.properties.suite.type[]:str',
      '$defs.Run.properties.url.anyOf[].type:str', '$defs.Run.properties.url.anyOf[].type[]:str', $defs.Run.properties.url.default,
      '$defs.Run.required[]:str', '$defs.Run.title:str', '$defs.Run.type:str', '$defs.Runs.additionalProperties:bool', '$defs.Runs.properties.runs.default:list',
      '$defs.Runs.properties.runs.items.$ref:str', '$defs.Runs.properties.runs.type[]:str', '$defs.Runs.properties.version.const:int',
      '$defs.Runs.properties.version.type:str', '$defs.Runs.required[]:str', '$defs.Runs.title:str', '$defs.Runs.type:str',
      '$ref:str', '$schema:str', 'title:str']
    steps:
    - from: ready
      run: schema runs
      same: [title]
      outcome:
        status: 0
        json: {title: syncbot runs}
        commits: 4
  demo:
    keys: ['fork:str', 'steps[].about:str', 'steps[].command:str', 'steps[].output:str', 'steps[].status:int', 'upstream:str']
    steps:
    - run: demo ../demo
      keys_only: true
      outcome: {status: 0}
  merge:
    keys: ['blockers[]:str', 'commit:str', 'cutoff:str', error.file, 'error.fix:str', error.line, 'error.message:str', 'files[].causes[]:str',
      'files[].conflicts[].fork_commits[]:str', 'files[].conflicts[].kind:str', 'files[].conflicts[].ledger:str', 'files[].conflicts[].line:int',
      'files[].conflicts[].message:str', 'files[].conflicts[].moved_to', 'files[].conflicts[].suggestion:str', 'files[].conflicts[].upstream_commits[]:str',
      'files[].conflicts[].where:str', 'files[].held:str', 'files[].path:str', 'files[].renamed_from:str', 'files[].resolutions[].line:int',
      'files[].resolutions[].resolver:str', 'files[].rules[]:str', 'files[].status:str', 'files[].upstream_commits[]:str',
      'files[].upstream_path:str', 'findings[].check:str', 'findings[].inherited:bool', 'findings[].line:int', 'findings[].message:str',
      'findings[].origin', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str', 'findings[].subject:str',
      'findings[].upstream_text', 'new:str', 'notices[].action:str', 'notices[].detail:str', 'notices[].gap:str', 'notices[].line:int',
      'notices[].path:str', 'notices[].reason:str', 'notices[].rule:str', 'notices[].text:str', 'old:str', 'saved:str',
      'state:str', 'upstream_commits[]:str']
    steps:
    - from: ready
      run: merge --continue
      outcome: {status: 2, commits: 4}
    - from: ready
      run: merge v2 --dry-run
      same: [state, old, new, cutoff, upstream_commits]
      outcome:
        status: 1
        json:
          state: dry-run
          old: f20f9a0639b08bfc56b278b1e404be0d6e37500a
          new: 9702ab7b385fb0f24cb6cedc2ef260a47009673b
          cutoff: 9702ab7b385fb0f24cb6cedc2ef260a47009673b
          upstream_commits: ['#1', '#2', '#3', '#4', '#5', '#6']
        commits: 4
    - from: ready
      run: merge v2
      same: [state]
      outcome:
        status: 1
        json: {state: in-progress}
        files:
          docs/gone.md: |
            A page that elm drops, now longer.
          elm/client.py: |
            import json
            import logging
            import os


            def ask(text):
                logging.info(text)
                return json.dumps(text)
          elm/reward.py: null
          elm/scoring.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/settings.py: |
            import json
            import os
            import time


            def limits():
            <<<<<<< elm (ours)
                return dict(timeout=30, retries=3)
            ||||||| oak f20f9a063 (base)
                return dict(timeout=30, retries=1)
            =======
                return dict(timeout=60, retries=1)
            >>>>>>> oak 9702ab7b3 (theirs)
          elm/warmup.py: |
            ROUNDS = 5
          elm/watch.py: |
            def watch():
                return deadline
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: ready
      run: merge v2 --commit
      same: [state]
      outcome:
        status: 1
        json: {state: in-progress}
        files:
          docs/gone.md: |
            A page that elm drops, now longer.
          elm/client.py: |
            import json
            import logging
            import os


            def ask(text):
                logging.info(text)
                return json.dumps(text)
          elm/reward.py: null
          elm/scoring.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/settings.py: |
            import json
            import os
            import time


            def limits():
            <<<<<<< elm (ours)
                return dict(timeout=30, retries=3)
            ||||||| oak f20f9a063 (base)
                return dict(timeout=30, retries=1)
            =======
                return dict(timeout=60, retries=1)
            >>>>>>> oak 9702ab7b3 (theirs)
          elm/warmup.py: |
            ROUNDS = 5
          elm/watch.py: |
            def watch():
                return deadline
        git_status: [DU docs/gone.md]
        commits: 5
        in_progress: true
    - from: staged
      run: merge --continue
      same: [state, files, notices]
      outcome:
        status: 1
        json:
          state: in-progress
          files:
          - path: blog/second.md
            status: held
            causes: [upstream]
            upstream_path: blog/second.md
            renamed_from: null
            upstream_commits: ['#3']
            rules: [blog]
            held: 'excluded: Their news.'
            conflicts: []
            resolutions: []
          - path: docs/gone.md
            status: conflict
            causes: [upstream]
            upstream_path: manual/gone.md
            renamed_from: null
            upstream_commits: ['#4']
            rules: []
            held: null
            conflicts:
            - kind: modify/delete
              line: null
              message: docs/gone.md deleted in elm (ours) and modified in oak 9702ab7b3 (theirs).
              where: null
              upstream_commits: ['#4']
              fork_commits: []
              ledger: null
              moved_to: null
              suggestion: null
            resolutions: []
          - path: elm/client.py
            status: resolved
            causes: [upstream]
            upstream_path: oak/client.py
            renamed_from: null
            upstream_commits: ['#2']
            rules: []
            held: null
            conflicts: []
            resolutions:
            - {resolver: imports, line: 2}
          - path: elm/scoring.py
            status: renamed
            causes: [upstream]
            upstream_path: oak/scoring.py
            renamed_from: elm/reward.py
            upstream_commits: ['#4']
            rules: []
            held: null
            conflicts: []
            resolutions: []
          - path: elm/settings.py
            status: conflict
            causes: [upstream]
            upstream_path: oak/settings.py
            renamed_from: null
            upstream_commits: ['#1']
            rules: []
            held: null
            conflicts:
            - kind: content
              line: 7
              message: ''
              where: limits
              upstream_commits: ['#1']
              fork_commits: [666969c Port oak to turbo]
              ledger: 'divergence (accepted by Ann): Ours.'
              moved_to: null
              suggestion: |2
                    return dict(timeout=60, retries=3)
            resolutions:
            - {resolver: imports, line: 2}
          - path: elm/warmup.py
            status: added
            causes: [upstream]
            upstream_path: oak/warmup.py
            renamed_from: null
            upstream_commits: ['#5', '#6']
            rules: []
            held: null
            conflicts: []
            resolutions: []
          - path: elm/watch.py
            status: added
            causes: [upstream]
            upstream_path: oak/watch.py
            renamed_from: null
            upstream_commits: ['#3']
            rules: []
            held: null
            conflicts: []
            resolutions: []
          - path: patches/turbo.patch
            status: held
            causes: [upstream]
            upstream_path: patches/steam.patch
            renamed_from: null
            upstream_commits: ['#3']
            rules: [their-patches]
            held: 'an engine patch: For steam.'
            conflicts: []
            resolutions: []
          - path: train.sh
            status: unchanged
            causes: [upstream]
            upstream_path: train.sh
            renamed_from: null
            upstream_commits: ['#3']
            rules: []
            held: null
            conflicts: []
            resolutions: []
          notices:
          - {action: review, path: train.sh, line: null, rule: launcher, text: '', reason: It starts the engine., detail: '',
            gap: null}
          - {action: dropped, path: train.sh, line: 4, rule: watchdog, text: --steam-watchdog 5, reason: turbo has none.,
            detail: '', gap: G1}
          - {action: note, path: train.sh, line: null, rule: null, text: '', reason: 'Upstream changed only what the rules
              drop or fold, so nothing of that reaches the fork.', detail: '', gap: null}
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: staged
      run: merge --abort
      same: [state, cutoff, saved]
      outcome:
        status: 0
        json: {state: aborted, cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a, saved: refs/syncbot/aborted}
        files:
          docs/gone.md: null
          elm/client.py: |
            import json
            import os


            def ask(text):
                return json.dumps(text)
          elm/reward.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/scoring.py: null
          elm/settings.py: |
            import json
            import os


            def limits():
                return dict(timeout=30, retries=3)
          elm/warmup.py: null
          elm/watch.py: null
        commits: 4
    - from: staged
      write:
        elm/settings.py: |
          import json
          import os
          import time


          def limits():
              return dict(timeout=90, retries=3)
      git: [rm --quiet docs/gone.md]
      run: merge --continue
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: finished, cutoff: 9702ab7b385fb0f24cb6cedc2ef260a47009673b}
        stored: {'history.syncs[1].cutoff': 9702ab7b385fb0f24cb6cedc2ef260a47009673b, 'history.syncs[1].fork': 019494a8fd8eeb75e0cf9e448ffbc211e8a38538,
          'history.syncs[1].previous': f20f9a0639b08bfc56b278b1e404be0d6e37500a, 'history.syncs[1].rules': 9ecd077d8ce29f4889228f162d3afa386df05359}
        commits: 5
    - from: committed
      clone: true
      run: merge --abort
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: aborted, cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a}
        files:
          docs/gone.md: null
          elm/client.py: |
            import json
            import os


            def ask(text):
                return json.dumps(text)
          elm/reward.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/scoring.py: null
          elm/settings.py: |
            import json
            import os


            def limits():
                return dict(timeout=30, retries=3)
          elm/warmup.py: null
          elm/watch.py: null
        commits: 4
    - from: committed
      clone: true
      write:
        elm/settings.py: |
          import json
          import os
          import time


          def limits():
              return dict(timeout=90, retries=3)
      run: merge --continue --keep docs/gone.md
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: finished, cutoff: 9702ab7b385fb0f24cb6cedc2ef260a47009673b}
        stored: {'history.syncs[1].cutoff': 9702ab7b385fb0f24cb6cedc2ef260a47009673b, 'history.syncs[1].fork': 019494a8fd8eeb75e0cf9e448ffbc211e8a38538,
          'history.syncs[1].previous': f20f9a0639b08bfc56b278b1e404be0d6e37500a, 'history.syncs[1].rules': 9ecd077d8ce29f4889228f162d3afa386df05359}
        commits: 6
    - from: applying
      run: merge --continue
      same: [state]
      outcome:
        status: 1
        json: {state: in-progress}
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: applying
      run: merge --abort
      same: [state]
      outcome:
        status: 0
        json: {state: aborted}
        files:
          docs/gone.md: null
          elm/client.py: |
            import json
            import os


            def ask(text):
                return json.dumps(text)
          elm/reward.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/scoring.py: null
          elm/settings.py: |
            import json
            import os


            def limits():
                return dict(timeout=30, retries=3)
          elm/warmup.py: null
          elm/watch.py: null
        commits: 4
    - from: finishing
      run: merge --continue
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: finished, cutoff: 9702ab7b385fb0f24cb6cedc2ef260a47009673b}
        commits: 5
    - from: aborting
      run: merge --abort
      same: [state]
      outcome:
        status: 0
        json: {state: aborted}
        files:
          elm/client.py: |
            import json
            import os


            def ask(text):
                return json.dumps(text)
          elm/reward.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/settings.py: |
            import json
            import os


            def limits():
                return dict(timeout=30, retries=3)
        commits: 4
    - from: staged
      write:
        elm/settings.py: |
          import json
          import os
          import time


          def limits():
              return dict(timeout=90, retries=3)
      git: [add elm/settings.py]
      run: merge --abort
      outcome:
        status: 0
        files:
          docs/gone.md: null
          elm/client.py: |
            import json
            import os


            def ask(text):
                return json.dumps(text)
          elm/reward.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/scoring.py: null
          elm/settings.py: |
            import json
            import os


            def limits():
                return dict(timeout=30, retries=3)
          elm/warmup.py: null
          elm/watch.py: null
        commits: 4
    - from: remembered
      run: merge v2
      outcome:
        status: 1
        files:
          docs/gone.md: |
            A page that elm drops, now longer.
          elm/client.py: |
            import json
            import logging
            import os


            def ask(text):
                logging.info(text)
                return json.dumps(text)
          elm/reward.py: null
          elm/scoring.py: |
            def total(scores):
                return sum(scores)


            def mean(scores):
                return total(scores) / max(len(scores), 1)
          elm/settings.py: |
            import json
            import os
            import time


            def limits():
                return dict(timeout=90, retries=3)
          elm/warmup.py: |
            ROUNDS = 5
          elm/watch.py: |
            def watch():
                return deadline
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, M  elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: judged
      run: merge --commit
      same: [state, cutoff, upstream_commits]
      outcome:
        status: 0
        json:
          state: finished
          cutoff: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3
          upstream_commits: ['#7']
        files:
          elm/greeting.py: |
            TEXT = "elm on TURBO"
        stored: {'history.syncs[2].cutoff': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, 'history.syncs[2].fork': 1e5f3b7add6b6da3f522e90c785f85bb50392631,
          'history.syncs[2].previous': 9702ab7b385fb0f24cb6cedc2ef260a47009673b, 'history.syncs[2].rules': 9ecd077d8ce29f4889228f162d3afa386df05359}
        commits: 7
    - from: ready
      run: merge v2..v3 --commit
      same: [state, cutoff]
      outcome:
        status: 0
        json: {state: finished, cutoff: f20f9a0639b08bfc56b278b1e404be0d6e37500a}
        files:
          elm/greeting.py: |
            TEXT = "elm on TURBO"
        stored: {'history.syncs[1].cutoff': f20f9a0639b08bfc56b278b1e404be0d6e37500a, 'history.syncs[1].fork': 019494a8fd8eeb75e0cf9e448ffbc211e8a38538,
          'history.syncs[1].picked': 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, 'history.syncs[1].previous': 9702ab7b385fb0f24cb6cedc2ef260a47009673b}
        commits: 5
  report pr:
    keys: ['approvals[].date:str', 'approvals[].decided_by:str', 'approvals[].gap:str', 'approvals[].id:str', 'approvals[].place:str',
      'approvals[].proposal:str', 'approvals[].reason:str', 'approvals[].status:str', 'classes.accepted-divergence:int',
      'classes.excluded:int', 'classes.fork-only:int', 'classes.formatting-only:int', 'classes.identical:int', 'classes.missing:int',
      'classes.unexplained-divergence:int', 'conflicts[]:str', 'counts.accepted:int', 'counts.error:int', 'counts.note:int',
      'counts.warning:int', 'cutoff:str', 'files[].note:str', 'files[].path:str', 'files[].prs[]:str', 'files[].treatment:str',
      'findings[].check:str', 'findings[].inherited:bool', 'findings[].line:int', 'findings[].message:str', 'findings[].origin.commit:str',
      'findings[].origin.pr:int', 'findings[].origin.title:str', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str',
      'findings[].subject:str', 'findings[].upstream_text:str', 'fork:str', 'gaps[].as_of:str', 'gaps[].capability:str',
      'gaps[].engine_prs[]:str', 'gaps[].evidence[]:str', 'gaps[].flags[]:str', 'gaps[].id:str', 'gaps[].items[].capability:str',
      'gaps[].items[].engine_prs[]:str', 'gaps[].items[].evidence[]:str', 'gaps[].items[].flags[]:str', 'gaps[].items[].id:str',
      'gaps[].items[].look_for[]:str', 'gaps[].items[].patches[]:str', 'gaps[].items[].paths[]:str', 'gaps[].items[].reviewed.date:str',
      'gaps[].items[].reviewed.upstream:str', 'gaps[].items[].status:str', 'gaps[].items[].tests[]:str', 'gaps[].look_for[]:str',
      'gaps[].patches[]:str', 'gaps[].paths[]:str', 'gaps[].reviewed.by:str', 'gaps[].reviewed.date:str', 'gaps[].reviewed.engine:str',
      'gaps[].reviewed.reason:str', 'gaps[].reviewed.upstream:str', 'gaps[].status:str', 'gaps[].tests[]:str', 'new:str',
      'notices[].action:str', 'notices[].detail:str', 'notices[].gap:str', 'notices[].line:int', 'notices[].path:str', 'notices[].reason:str',
      'notices[].rule:str', 'notices[].text:str', 'old:str', 'patches.dockerfile:str', 'patches.findings[].check:str', 'patches.findings[].inherited:bool',
      'patches.findings[].line', 'patches.findings[].message:str', 'patches.findings[].origin', 'patches.findings[].path:str',
      'patches.findings[].replacement', 'patches.findings[].severity:str', 'patches.findings[].subject:str', 'patches.findings[].upstream_text',
      'patches.patches[].applied:bool', 'patches.patches[].as_of:str', 'patches.patches[].engine_prs[]:str', 'patches.patches[].gaps[]:str',
      'patches.patches[].in_ledger:bool', 'patches.patches[].owner:str', 'patches.patches[].path:str', 'patches.patches[].pin:str',
      'patches.patches[].present:bool', 'patches.patches[].reason:str', 'patches.patches[].standing:str', 'patches.pin:str',
      'patches.trials:list', 'patches.uncovered[].commits[]:str', 'patches.uncovered[].merged:bool', 'patches.uncovered[].path:str',
      'patches.version:int', 'prs.counts.engine-specific:int', 'prs.counts.excluded:int', 'prs.counts.held:int', 'prs.counts.natively-equivalent:int',
      'prs.counts.omitted:int', 'prs.counts.partly-ported:int', 'prs.counts.ported:int', 'prs.counts.superseded:int', 'prs.counts.waiting-on-gap:int',
      'prs.findings[].check:str', 'prs.findings[].inherited:bool', 'prs.findings[].line', 'prs.findings[].message:str',
      'prs.findings[].origin.commit:str', 'prs.findings[].origin.pr:int', 'prs.findings[].origin.title:str', 'prs.findings[].path:str',
      'prs.findings[].replacement', 'prs.findings[].severity:str', 'prs.findings[].subject:str', 'prs.findings[].upstream_text',
      'prs.judged_at:str', 'prs.new:str', 'prs.old:str', 'prs.prs[].author:str', 'prs.prs[].commit:str', 'prs.prs[].computed:str',
      'prs.prs[].date:str', 'prs.prs[].decision.date:str', 'prs.prs[].decision.decided_by:str', 'prs.prs[].decision.disposition:str',
      'prs.prs[].decision.gap:str', 'prs.prs[].decision.pr:str', 'prs.prs[].decision.reason:str', 'prs.prs[].disposition:str',
      'prs.prs[].files[].detail:str', 'prs.prs[].files[].disposition:str', 'prs.prs[].files[].found:int', 'prs.prs[].files[].gap:str',
      'prs.prs[].files[].missing[]:str', 'prs.prs[].files[].path:str', 'prs.prs[].files[].removed:int', 'prs.prs[].files[].rule:str',
      'prs.prs[].files[].superseded_by[]:str', 'prs.prs[].files[].upstream_path:str', 'prs.prs[].label:str', 'prs.prs[].merged:bool',
      'prs.prs[].pr:int', 'prs.prs[].summary:str', 'prs.prs[].title:str', 'prs.version:int', 'state:str', 'upstream:str',
      'url:str', 'validation.checks[].run.commit:str', 'validation.checks[].run.date:str', 'validation.checks[].run.image:str',
      'validation.checks[].run.result:str', 'validation.checks[].run.suite:str', 'validation.checks[].run.url:str', 'validation.checks[].status:str',
      'validation.checks[].suite:str', 'validation.checks[].why:str', 'validation.commit:str', validation.image, 'version:int']
    steps:
    - from: staged
      run: report pr
      same: [state, conflicts]
      outcome:
        status: 0
        json:
          state: in progress
          conflicts: [elm/settings.py]
        git_status: [DU docs/gone.md, M  elm/client.py, R  elm/reward.py -> elm/scoring.py, UU elm/settings.py, A  elm/warmup.py,
          A  elm/watch.py]
        commits: 4
        in_progress: true
    - from: synced
      run: report pr
      same: [state, gaps, approvals]
      outcome:
        status: 0
        json:
          state: merged
          gaps:
          - id: G1
            capability: Stop an engine that hangs
            status: partial
            as_of: 2020-01
            reviewed: {upstream: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, engine: 1.2.0, by: Ann, date: '2020-01-01', reason: Still
                so.}
            items:
            - id: G1.fast
              capability: Stop it at once
              status: partial
              evidence: [It hung.]
              engine_prs: [turbo#9]
              patches: [turbo.patch]
              flags: [--steam-watchdog]
              tests: [tests/test_hang.py]
              paths: [elm/hang.py]
              look_for: ['*watchdog*']
              reviewed: {upstream: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, date: '2020-01-01'}
          - id: G1.fast
            capability: Stop it at once
            status: partial
            evidence: [It hung.]
            engine_prs: [turbo#9]
            patches: [turbo.patch]
            flags: [--steam-watchdog]
            tests: [tests/test_hang.py]
            paths: [elm/hang.py]
            look_for: ['*watchdog*']
            reviewed: {upstream: 2b896106d7cf74a5dc0ade88ef1c91e886a7c2f3, date: '2020-01-01'}
          approvals:
          - {id: A01, place: 'elm/client.py:1', proposal: Drop an import., status: approved, gap: G1, reason: Agreed., decided_by: Ann,
            date: '2020-01-01'}
        commits: 5
  audit prs:
    keys: ['counts.engine-specific:int', 'counts.excluded:int', 'counts.held:int', 'counts.natively-equivalent:int', 'counts.omitted:int',
      'counts.partly-ported:int', 'counts.ported:int', 'counts.superseded:int', 'counts.waiting-on-gap:int', 'findings[].check:str',
      'findings[].inherited:bool', 'findings[].line', 'findings[].message:str', 'findings[].origin.commit:str', 'findings[].origin.pr:int',
      'findings[].origin.title:str', 'findings[].path:str', 'findings[].replacement', 'findings[].severity:str', 'findings[].subject:str',
      'findings[].upstream_text', 'judged_at:str', 'new:str', 'old:str', 'prs[].author:str', 'prs[].commit:str', 'prs[].computed:str',
      'prs[].date:str', 'prs[].decision.date:str', 'prs[].decision.decided_by:str', 'prs[].decision.disposition:str', 'prs[].decision.gap:str',
      'prs[].decision.pr:str', 'prs[].decision.reason:str', 'prs[].disposition:str', 'prs[].files[].detail:str', 'prs[].files[].disposition:str',
      'prs[].files[].found:int', 'prs[].files[].gap:str', 'prs[].files[].missing[]:str', 'prs[].files[].path:str', 'prs[].files[].removed:int',
      'prs[].files[].rule:str', 'prs[].files[].superseded_by[]:str', 'prs[].files[].upstream_path:str', 'prs[].label:str',
      'prs[].merged:bool', 'prs[].pr:int', 'prs[].summary:str', 'prs[].title:str', 'version:int']
    steps:
    - from: synced
      run: audit prs
      same: [old, new, counts]
      outcome:
        status: 0
        json:
          old: f20f9a0639b08bfc56b278b1e404be0d6e37500a
          new: 9702ab7b385fb0f24cb6cedc2ef260a47009673b
          counts: {ported: 2, partly-ported: 2, natively-equivalent: 0, engine-specific: 0, superseded: 0, excluded: 0,
            held: 0, waiting-on-gap: 2, omitted: 0}
        commits: 5
  rules replay:
    keys: ['after:str', 'before:str', 'files[].conflicts:int', 'files[].diff:str', 'files[].held:str', 'files[].is_identical:bool',
      'files[].is_unparsable:bool', 'files[].lost[].line:int', 'files[].lost[].side:str', 'files[].lost[].text:str', 'files[].path:str',
      'files[].resolvers[]:str', 'files[].status:str', 'new:str', 'old:str', 'rules[].agreed:int', 'rules[].missed[].path:str',
      'rules[].missed[].text:str', 'rules[].rule:str', 'source:str', 'totals.blocks:int', 'totals.conflict:int', 'totals.differs:int',
      'totals.exact:int', 'totals.files:int', 'totals.lost:int', 'totals.unparsable:int']
    steps:
    - from: synced
      write:
        .syncbot/rules/harmful.yaml: |
          version: 1
          rules:
            - {id: theirs, kind: precedence, reason: It loses a line., scope: client.py, take: theirs}
            - {id: rounds, kind: name, reason: Nobody did this., from: rounds, to: laps}
      run: rules replay --diff
      same: [old, new, before, after, source]
      outcome:
        status: 1
        json: {old: f20f9a0639b08bfc56b278b1e404be0d6e37500a, new: 9702ab7b385fb0f24cb6cedc2ef260a47009673b, before: 019494a8fd8eeb75e0cf9e448ffbc211e8a38538,
          after: 15b9f236d4d453fd4c70f0e3fea6c2d1038314e9, source: ledger}
        commits: 5
