"""Takes slime's recipes through translation and argument parsing, and says which of them stop, and at what.

    python benchmarks/recipes.py SLIME_CLONE [--at COMMIT]

A recipe is a shell script or an end-to-end test that starts train.py or train_async.py. The benchmark starts a fork on
the runtime, and hands each recipe's arguments to that fork's own parsers and to the runtime's check for gaps.
Megatron's parser is left out. It needs `scripts/setup-runtime`, with pylatexenc and wandb added, which slime imports.

Then every server command goes to vLLM's own parser, and its GPUs are counted: those that the recipes lead to, and those
that slime's scripts, pages and tests write out, as a hand port and a fork on the runtime get them. `--also` names
another interpreter, with another vLLM, for this step.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import git, syncbot
from recipe_scripts import Script
from recipe_servers import FORK_SERVER, UPSTREAM_SERVER, commands_in, upstream_gpus

from syncbot.fork.repository import Fork
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.translator import Translator

ROOT = Path(__file__).resolve().parents[1]


def recipe_paths(slime: Path, commit: str) -> list[str]:
    scripts = git(slime, "grep", "-lE", r"^[^#]*python3? .*train(_async)?\.py", commit, "--", "*.sh")
    tests = git(slime, "grep", "-lE", r'execute_train\(|"train\.py"', commit, "--", "tests/test_*.py")
    return [line.partition(":")[2] for line in (scripts + tests).decode().splitlines()]


def written_servers(slime: Path, commit: str, translator: Translator) -> Iterator[tuple[str, list[str], int]]:
    """Also in the files that a rule keeps out of the fork."""
    for name in git(slime, "grep", "-lF", UPSTREAM_SERVER, commit, "--", ":!*.patch").decode().splitlines():
        path, data = name.partition(":")[2], git(slime, "show", name)
        before = commands_in(path, data.decode(), UPSTREAM_SERVER)
        after = commands_in(path, translator.translate(path, data).data.decode(), FORK_SERVER)
        yield from ((path, new, upstream_gpus(old)) for old, new in zip(before, after, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("slime", type=Path)
    parser.add_argument("--at", default="624b824a")
    parser.add_argument("--python", type=Path, default=ROOT / ".venv-runtime/bin/python", help="one that has vLLM")
    parser.add_argument("--also", type=Path, action="append", default=[], metavar="PYTHON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, fork = Path(name), Path(name, "fork")
        fork.mkdir()
        start = ("--upstream", options.slime.resolve(), "--at", options.at)
        syncbot(fork, scratch / "cache", "init", "--runtime", "--profile", "slime-vime", *start)
        mirrored = [path.replace("slime", "vime") for path in recipe_paths(options.slime, options.at)]
        paths = [path if not (fork / (new := path.replace("sglang", "vllm"))).exists() else new for path in mirrored]
        scripts = [path for path in paths if path.endswith(".sh") and (fork / path).exists()]
        recipes = dict.fromkeys(paths) | {path: Script(fork / path, scratch).arguments for path in scripts}
        (scratch / "recipes.json").write_text(json.dumps(recipes))
        # Without its host address, slime would look for one through a public address.
        environment = {"PYTHONPATH": f"{fork}:{fork}/runtime", "VIME_HOST_IP": "127.0.0.1", "TMPDIR": name}
        command = [options.python, Path(__file__).with_name("recipe_parsing.py"), scratch]
        subprocess.run(command, cwd=fork, env=os.environ | environment, check=True)
        outcomes = json.loads((scratch / "outcomes.json").read_text())
        for path, (outcome, detail) in sorted(outcomes.items()):
            if outcome != "passes":
                print(f"{outcome:24} {path}  {detail}")
        print(f"{len(outcomes)} recipes: {dict(Counter(outcome for outcome, _ in outcomes.values()))}", flush=True)
        ports = {"a hand port": RuleSet(pack_files(["sglang-vllm", "slime-vime"])), "the runtime": Fork(fork).rules}
        servers = {"servers of recipes": json.loads((scratch / "servers.json").read_text())} | {
            f"written-out servers, for {port}": list(written_servers(options.slime, options.at, Translator(rules)))
            for port, rules in ports.items()
        }
        (scratch / "commands.json").write_text(json.dumps(servers))
        for python in (options.python, *options.also):
            command = [python, Path(__file__).with_name("recipe_vllm.py"), scratch / "commands.json"]
            subprocess.run(command, env=os.environ | environment | {"VLLM_LOGGING_LEVEL": "ERROR"}, check=True)


if __name__ == "__main__":
    main()
