"""One fork that has every fault, each in a file of its own, audited through the command line."""

import yaml

from syncbot.audit.checks import AUDIT_FINDINGS
from tests.engine import motor
from tests.ported_fork import ci_list, ledger, result
from tests.repos import Executable, adopt

RULES = r"""
version: 1
rules:
  - {id: engine, kind: name, reason: Another engine., from: steam, to: motor, prose: {Steam: mOTOR}}
  - {id: credit, kind: protect, reason: Credit stays., pattern: 'ref: Steam|team/acme/pull/\d+'}
  - {id: flags, kind: flag-family, reason: Its flags., from: --steam-, to: --motor-}
  - {id: batch, kind: flag, reason: Another name., from: running-limit, to: max-batch}
  - {id: ids, kind: route, reason: Another key., from: /ask, to: /v1/complete, payload: {input_ids: token_ids}}
  - {id: kernels, kind: module, reason: There are none., from: steam.kernels, to: bound.kernels, gap: G1}
  - {id: patches, kind: patch, reason: For steam., scope: /steam.patch}
"""
SETTINGS = {
    "engine": motor.SETTINGS | {"upstream_headers": ["X-Steam-*"]},
    "ci": {"upstream_list": ".github/workflows/tests.yml.j2"},
    "audit": {"idioms": [{"pattern": "rm -rf /tmp", "reason": "it is shared"}]},
}
CALLEE = "class Pool:\n    def load(self, path):\n        return path\n\n\ndef start(size): ...\n"
CONVERTER = """\
def to_request(sampling):
    body = {"top_p": sampling["top_p"], "temperature": sampling["temperature"]}
    return body


def roll():
    sampling = dict(top_p=1, temperature=1, min_tokens=2)
    post({"sampling": to_request(sampling)})
"""
STEPS = "def run(child):\n    child.start()\n    register_signal_handlers(child)\n    return child.wait()\n"
PAGE = "# Guide\n\nSome text.\n"

# The path, upstream's file and the fork's.
FAULTS = {
    "bad-idiom": ("idiom.sh", None, "rm -rf /tmp\n"),
    "casing-artifact": ("casing.py", None, "class MoTOREngine: ...\n"),
    "changed-divergence": ("accepted.txt", "one\n", "two\n"),
    "changed-value": ("value.sh", "train --rate 1\n", "train --rate 2\n"),
    "conflict-marker": ("marked.txt", None, "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"),
    "dead-dotted-path": ("dotted.sh", None, "python -m zenith.vanished\n"),
    "dead-link": ("link.md", None, "[a](nowhere.md)\n"),
    "dead-path": ("path.sh", None, "python zenith/nowhere.py\n"),
    "deleted-name": ("freed.py", None, "def f(data):\n    del data\n    return data\n"),
    "duplicate-argument": ("twice_argument.py", None, "print(end=1, end=2)\n"),
    "duplicate-definition": ("twice_defined.py", None, "def f():\n    return 1\n\n\ndef f():\n    return 2\n"),
    "duplicate-key": ("twice_key.py", None, 'A = {"a": 1, "a": 2}\n'),
    "duplicate-option": ("twice_option.py", None, 'def f(p):\n    p.add_argument("--a")\n    p.add_argument("--a")\n'),
    "emptied-block": ("emptied.sh", "ARGS=(\n  --fast\n)\n", "ARGS=(\n)\n"),
    "invalid-engine-value": ("backend.sh", None, "train --motor-backend other\n"),
    "kept-deleted-file": ("deleted.sh", "echo old\n", "echo old\n"),
    "kept-deleted-lines": ("stale.py", "KEPT = 1\nOLD_LIMIT = max(1, 2)\n", "KEPT = 1\nOLD_LIMIT = max(1, 2)\n"),
    "leftover-name": ("leftover.sh", None, "train --save /models/run_acme\n"),
    "listed-test-gone": (".buildkite/ci.yml", None, "- python tests/test_vanished.py\n"),
    "lost-attribution": ("credit.py", "# ref: Steam\nclass Engine: ...\n", "class Engine: ...\n"),
    "lost-continuation": ("continued.sh", None, "train \\\n  --x 1\n  --y 2\n"),
    "lost-executable-bit": ("start.sh", Executable("#!/bin/sh\n"), "#!/bin/sh\n"),
    "lost-sampling-key": ("zenith/convert.py", None, CONVERTER),
    "misplaced-shebang": ("shebang.sh", None, "\n#!/bin/bash\n"),
    "missing-method": ("method.py", None, "def f(handle):\n    handle.unload.remote()\n"),
    "missing-module": ("module.py", None, "import zenith.nowhere\n"),
    "missing-name": ("name.py", None, "from zenith.pool import Gone\n"),
    "omitted-argument": ("argument.py", "def f(a, depth=1):\n    return a\n", "def f(a):\n    return a\n"),
    "omitted-definition": ("definition.py", "A = 1\nRETRIES = 3\n", "A = 1\n"),
    "omitted-dependency": ("requirements.txt", "numpy\nxxhash\n", "numpy\n"),
    "omitted-file": ("absent.sh", "echo absent\n", None),
    "omitted-lines": ("lines.py", STEPS, STEPS.replace("    register_signal_handlers(child)\n", "")),
    "omitted-option": (
        "option.py",
        'def f(p):\n    p.add_argument("--top-k")\n    return p\n',
        "def f(p):\n    return p\n",
    ),
    "omitted-section": ("guide.md", f"{PAGE}\n## Checkpoints\n\nDownload `Org/Model` first.\n", PAGE),
    "syntax-error": ("broken.py", None, "def f(:\n"),
    "translated-provenance": ("history.md", "See team/acme/pull/7.\n", "See team/zenith/pull/7.\n"),
    "undefined-args-attribute": ("attribute.py", None, "def f(args):\n    return args.top_k\n"),
    "undefined-name": ("undefined.py", None, "print(nothing)\n"),
    "undefined-option": ("passed.sh", None, "train --top-k 5\n"),
    "unknown-engine-attribute": ("engine_attribute.py", None, "def f(args):\n    return args.motor_pool\n"),
    "unknown-engine-field": ("groups.yaml", None, "role: a\noverrides:\n  pool_size: 1\n"),
    "unknown-engine-flag": ("flag.sh", None, "train --motor-pool-size 4\n"),
    "unknown-engine-module": ("engine_module.py", None, "import motor.core\n"),
    "unknown-engine-route": ("route.sh", None, "curl http://$HOST:$PORT/flush\n"),
    "unknown-engine-variable": ("variable.sh", None, "export MOTOR_WARMUP=1\n"),
    "unknown-sampling-key": ("zenith/score.py", None, 'def f(post):\n    post({"sampling": {"keep_stop": 1}})\n'),
    "unprefixed-engine-flag": ("bare.sh", None, "ARGS=(\n  --motor-max-batch 4\n  --eager\n)\n"),
    "unquoted-version-bound": ("install.sh", None, "pip install a>=1\n"),
    "unread-variable": ("zenith/start.py", *['env = {"ZENITH_PROFILE": "1"}\n'] * 2),
    "unregistered-test": ("tests/test_unlisted.py", "", ""),
    "unused-acceptance": ("mended.py", None, ""),
    "unused-engine-variable": ("declared.sh", None, "export MOTOR_OLD_TIMEOUT=9\n"),
    "unused-value": ("unused.sh", "N=$(nproc)\nmake -j$N\n", "N=$(nproc)\nmake\n"),
    "upstream-engine-header": ("header.sh", None, "curl -H 'X-Steam-Key: 1' $URL\n"),
    "upstream-engine-option": ("page.md", None, "Motor batches by `--running-limit`.\n"),
    "upstream-request-key": ("request.py", None, 'def f(post):\n    post({"input_ids": 1, "sampling": {}})\n'),
    "withheld-engine-flag": ("withheld.sh", None, "train --motor-port 1\n"),
    "wrong-arguments": ("call.py", None, "from zenith.pool import start\n\nstart(1, 2)\n"),
}
# These need other settings, which would silence some of those above.
WITH_A_BINDING = {
    "engine-call-under-gap": ("gap.py", "import steam.kernels\n", "import bound.kernels\n"),
    "no-engine-snapshot": ("Dockerfile", None, "FROM motor:v9.0\n"),
    "uncovered-engine-call": ("uncovered.py", "import steam.cache\n", "import motor.cache\n"),
    "unreadable-ci-list": (".syncbot/config.yaml", None, None),
}


def fork_with(faults, folder, settings):
    theirs = {path: text for path, text, _ in faults.values() if text is not None}
    ours = {path: text for path, _, text in faults.values() if text is not None}
    theirs = {**ci_list(unit=["test_unlisted.py"]), "steam.patch": "+    envs.ZENITH_PROFILE.get()\n", **theirs}
    ours = {"Dockerfile": "FROM motor:v1.2.0\n", "zenith/__init__.py": "", "zenith/pool.py": CALLEE, **ours}
    upstream, fork = adopt(folder, theirs, ours, "--rename", "acme=zenith", rules=RULES)
    motor.record(fork.root / ".syncbot/surfaces")
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + yaml.safe_dump(settings)})
    return upstream, fork


def unreported(faults, fork):
    printed = {(each["check"], each["path"]) for each in result(fork, "audit", "whole-tree")["findings"]}
    return {(check, path) for check, (path, _, _) in faults.items()} - printed


def test_every_finding_has_its_fault_here():
    assert {*FAULTS, *WITH_A_BINDING} == set(AUDIT_FINDINGS)


def test_each_fault_is_printed_under_its_name(tmp_path):
    upstream, fork = fork_with(FAULTS, tmp_path, SETTINGS)
    cutoff = upstream.commit({"deleted.sh": None, "stale.py": "KEPT = 1\n"})
    history = ".syncbot/ledgers/history.yaml"
    fork.write({history: f"{fork.read(history)}  - cutoff: {cutoff}\n"})
    signed = {"reason": "Ours.", "signed_off_by": "Ann", "fork": "none", "mirror": "none"}
    mended = {"check": "dead-link", "path": "mended.py"}
    ledger(fork, "divergences", divergences=[{"path": "accepted.txt"} | signed], findings=[mended | signed])

    assert unreported(FAULTS, fork) == set()


def test_each_fault_of_a_fork_with_a_binding_is_printed_under_its_name(tmp_path):
    engine = motor.SETTINGS | {"binding": {"source_root": "runtime", "upstream_modules": ["steam"]}}
    _, fork = fork_with(WITH_A_BINDING, tmp_path, SETTINGS | {"engine": engine, "ci": {"upstream_list": "gap.py"}})
    fork.commit({".buildkite/ci.yml": "- pytest\n"})

    assert unreported(WITH_A_BINDING, fork) == set()
