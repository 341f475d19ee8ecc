"""Measures `init` with no cutoff and `rules learn` with no rules, on slime and vime.

    python benchmarks/learn.py SLIME_CLONE VIME_CLONE

The fork is adopted after its June sync. The learned renames are held against the spellings that vime uses, and the
learned flag maps against the shipped pack, whose targets are checked against vLLM. The rules are then accepted and
checked. Last, rules learned from the fork as it was before that sync are replayed on it, which they have not seen.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from syncbot.adoption import pack_files
from syncbot.rules.model import FlagFamilyRule, FlagRule
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.flags.index import FlagIndex
from syncbot.translate.translator import Translator

SYNCBOT = Path(sys.executable).with_name("syncbot")
OLD, NEW, BEFORE, AFTER = "44d29ee5", "a897e1f4", "429b3d289", "d16d1dc8a"
SPELLINGS = [
    ("a.py", "slime_plugins, SlimeRouter, SLIME_HOME", "vime_plugins, VimeRouter, VIME_HOME"),
    ("a.py", "sglang_utils, SGLangEngine, SglangConfig, SGLANG_ARGS", "vllm_utils, VLLMEngine, VllmConfig, VLLM_ARGS"),
    ("a.md", "slime starts an SGLang server", "vime starts a vLLM server"),
]
MIN_FLAG_MAPS = 4


def syncbot(checkout: Path, *arguments: str) -> tuple[Any, float]:
    """The command's JSON, and the seconds that it took."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(checkout.with_suffix(".cache"))}
    started = time.perf_counter()
    command = [SYNCBOT, *arguments, "--format", "json"]
    run = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    if run.returncode not in (0, 1) or not run.stdout:
        sys.exit(f"syncbot {' '.join(arguments)} failed:\n{run.stderr}")
    return json.loads(run.stdout), time.perf_counter() - started


def adopt(options: argparse.Namespace, checkout: Path, commit: str, cutoff: str) -> bool:
    """Whether `init` proposed the true cutoff."""
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", options.fork, checkout], check=True)
    subprocess.run(["git", "-C", checkout, "checkout", "--quiet", "--detach", commit], check=True)
    adoption, seconds = syncbot(checkout, "init", "--upstream", str(options.upstream.resolve()))
    print(f"init at {commit}: proposed {adoption['cutoff'][:8]}, true cutoff {cutoff} ({seconds:.1f} s)")
    return bool(adoption["cutoff"].startswith(cutoff))


def has_the_casing(checkout: Path) -> bool:
    translator = Translator(RuleSet.from_folder(checkout / ".syncbot" / "rules"))
    results = [translator.translate(path, text.encode()).data.decode() for path, text, _ in SPELLINGS]
    for (_, text, wanted), result in zip(SPELLINGS, results, strict=True):
        print(f"  {'right' if result == wanted else 'WRONG'}: {text} -> {result}")
    return results == [wanted for _, _, wanted in SPELLINGS]


def true_flag_maps(rules: list[dict[str, Any]]) -> int:
    pack = RuleSet(pack_files(["sglang-vllm", "slime-vime"]))
    index = FlagIndex(pack.of(FlagFamilyRule)[0], pack.of(FlagRule))
    agreeing = 0
    for rule in (rule for rule in rules if rule["kind"] == "flag" and "to" in rule):
        known = index.flags.get(rule["from"])
        targets = [known.target, *(emit.split()[0] for case in known.rule.cases for emit in case.emit)] if known else []
        agrees = rule["to"] in (index.spell(target, "prefixed") for target in targets)
        print(f"  {'as in the pack' if agrees else 'NOT in the pack'}: {rule['from']} -> {rule['to']}")
        agreeing += agrees
    return agreeing


def learn_after_the_sync(checkout: Path) -> bool:
    learned, seconds = syncbot(checkout, "rules", "learn", "--accept")
    rules = [proposal["rule"] for proposal in learned["proposals"]]
    print(f"rules learn: {len(rules)} rules {dict(Counter(rule['kind'] for rule in rules))} ({seconds:.1f} s)")
    print(f"  unexplained upstream lines: {learned['unexplained_before']} -> {learned['unexplained_after']}")
    is_cased, maps = has_the_casing(checkout), true_flag_maps(rules)
    problems = syncbot(checkout, "rules", "check")[0]["problems"]
    print(f"  {maps} true flag maps; rules check finds {len(problems)} problems")
    return is_cased and maps >= MIN_FLAG_MAPS and not problems


def replay_unseen(checkout: Path) -> None:
    for label, choice in (("renames alone", ("--only", "name")), ("all learned rules", ())):
        syncbot(checkout, "rules", "learn", "--accept", *choice)
        replay, _ = syncbot(checkout, "rules", "replay", f"{OLD}..{NEW}", "--before", BEFORE, "--after", AFTER)
        print(f"  replay with {label}: {replay['totals']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=Path)
    parser.add_argument("fork", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        after, before = Path(folder, "after"), Path(folder, "before")
        results = [adopt(options, after, AFTER, NEW), learn_after_the_sync(after), adopt(options, before, BEFORE, OLD)]
        replay_unseen(before)
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
