# The demo: tadpole is an upstream on SGLang, and newt its fork on vLLM. `files` are copied over the work tree.
version: 1
upstream:
  - {message: Start tadpole, files: upstream/0-start, tag: v1}
  - {message: "Draft tokens ahead (#11)", files: upstream/11-speculative}
  - {message: "Warm the engine up, and roll out (#12)", files: upstream/12-warmup}
  - {message: "Rename reward to scoring (#13)", files: upstream/13-rename, remove: [tadpole/reward.py]}
  - {message: "Wait longer for the engine (#14)", files: upstream/14-timeout}
  - {message: "Test training, and an engine that hangs (#15)", files: upstream/15-watchdog}
fork:
  - {message: Port tadpole to vLLM, files: fork/0-port}
  - {message: Allow empty groups and a slow start, files: fork/1-edits}
steps:
  - about: tadpole runs on SGLang. Start newt, its fork on the vLLM runtime.
    run: syncbot init --runtime --upstream ../upstream --at v1 --rename tadpole=newt
  - run: git commit --all --quiet --message "Allow empty groups and a slow start"
    files: fork/1-edits
  - about: Upstream has moved on.
    run: syncbot status
  - about: Merge it.
    run: syncbot merge
    status: 1
  - about: Four speculative flags were folded into one JSON option.
    run: git diff --cached --unified=2 -- scripts/train.sh
  - about: The new engine calls were rewritten onto the runtime.
    run: git show :newt/warmup.py
  - about: Upstream renamed reward.py, and the fork's guard against empty groups came along.
    run: git grep --line-number "max(len" -- newt
  - about: Both sides changed the timeout, and only a person can choose.
    run: git grep --no-index -h -A6 "^<<<<<<<" -- newt/settings.py
  - run: git add newt/settings.py
    files: fork/resolved
  - about: With that resolved and added, finish the sync.
    run: syncbot merge --continue
  - about: Verify it. The audit compares the whole fork with translated upstream, and the ledgers are checked.
    run: syncbot verify
  - about: Each of upstream's pull requests gets a disposition. The fork chose its own timeout, and that shows.
    run: syncbot audit prs
    status: 1
  - about: Record that this was on purpose.
    run: syncbot ledger decide 14 natively-equivalent --reason "vLLM starts slowly, so newt waits even longer." --by demo
  - about: One of the new tests needs a gap to close first.
    run: syncbot ledger add gap "Stop an engine that hangs" --parent scheduler-watchdog --id hang --test tests/test_hang.sh
  - about: The pull request is written from the audits and the ledgers.
    run: syncbot report pr
  - about: CI follows upstream's list of tests, without the one that waits on the gap.
    run: syncbot ci matrix --for github
