# Forks that a release starts from what it ships: one on the runtime, and one that is adopted with a profile. Upstream
# is made up, and has only the paths and the keys that those profiles look for.
# The stream has the runtime twice, as files and in .syncbot/runtime.json. xz stores that text once.
stream: shipped.fast-export.xz

upstream:
  - message: Start oak
    tag: v1
    write:
      oak/__init__.py: ""
      oak/client.py: |
        import requests
        from sglang.srt.utils import kill_process_tree


        def flush(url, pid):
            requests.get(f"{url}/flush_cache")
            kill_process_tree(pid)
      oak/arguments.py: |
        def add_arguments(parser):
            parser.add_argument("--sglang-config")
            parser.add_argument("--sglang-router-ip")
            parser.add_argument("--sglang-router-port")
            parser.add_argument("--sglang-router-request-timeout-secs")
            parser.add_argument("--sglang-server-concurrency")
      train.sh: "train --sglang-mem-fraction-static 0.5\n"
      tests/test_small.py: ""
      tests/test_large.py: ""
      .github/workflows/pr-test.yml.j2: |
        <% set jobs = {
            'quick': {'tests': [{'test_file': 'test_small.py', 'num_gpus': 0}]},
            'heavy': {'tests': [{'test_file': 'test_large.py', 'num_gpus': 4, 'test_args': '--long'}]},
        } %>
  - message: "Ask for the engine's health (#1)"
    write:
      oak/health.py: |
        import requests


        def is_healthy(url):
            return requests.get(f"{url}/health_generate").ok

steps:
  - {run: init --runtime --upstream ../upstream --at v1 --profile slime, keys_only: true, same: [cutoff], save: started}
  - from: started
    write: {runtime/rollout_runtime/ours.py: "OURS = True\n"}
    commit: Add to the runtime
    save: runtime
  - {from: runtime, run: status, same: [cutoff, waiting, gaps]}
  - {from: runtime, run: merge --commit, same: [state, cutoff]}
  - {from: runtime, run: audit whole-tree, same: [cutoff]}
  - {from: runtime, run: ledger check, same: [findings]}
  - {from: runtime, run: ledger decide disaggregation closed --reason "It is not needed." --by Ann, same: [ledger]}
  - {from: runtime, run: rules check, same: [rules, examples, problems]}
  - {from: runtime, run: ci matrix --for github --out -, same: [source, suites, left_out]}

  - {write: {README.md: "A fork.\n", tests/test_small.py: "", tests/test_large.py: ""}, commit: Fork oak, save: ported}
  - {from: ported, run: init --upstream ../upstream --at v1 --profile slime-vime, keys_only: true, commit: Adopt, save: adopted}
  - {from: adopted, run: rules check, same: [rules, examples, problems]}
  - {from: adopted, run: ci matrix --for buildkite --out -, same: [source, suites, left_out]}
  - {from: adopted, run: rules update, keys_only: true}
  - {from: adopted, run: runtime adopt --dry-run, keys_only: true}
