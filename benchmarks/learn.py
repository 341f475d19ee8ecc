"""Measures `init` with no cutoff and `rules learn` with no rules, on slime and vime.

    python benchmarks/learn.py SLIME_CLONE VIME_CLONE

The fork is adopted after its June sync. The learned renames are held against the spellings that vime uses, and the
learned flag maps against the shipped pack, whose targets are checked against vLLM. The rules are then accepted and
checked. Last, rules learned from the fork as it was before that sync are replayed on it, which they have not seen.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from harness import Run, git, syncbot

from syncbot.rules.kinds.flag import FlagRule
from syncbot.rules.kinds.flag.index import FlagIndex
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.translator import Translator

OLD, NEW, BEFORE, AFTER = "44d29ee5", "a897e1f4", "429b3d289", "d16d1dc8a"
SPELLINGS = [
    ("a.py", "slime_plugins, SlimeRouter, SLIME_HOME", "vime_plugins, VimeRouter, VIME_HOME"),
    ("a.py", "sglang_utils, SGLangEngine, SglangConfig, SGLANG_ARGS", "vllm_utils, VLLMEngine, VllmConfig, VLLM_ARGS"),
    ("a.md", "slime starts an SGLang server", "vime starts a vLLM server"),
]
MIN_FLAG_MAPS = 4


def run(checkout: Path, *arguments: str | Path) -> Run:
    return syncbot(checkout, checkout.with_suffix(".cache"), *arguments)


def adopt(options: argparse.Namespace, checkout: Path, commit: str, cutoff: str) -> bool:
    """Whether `init` proposed the true cutoff."""
    git(Path(), "clone", "--quiet", "--shared", "--no-checkout", options.fork, checkout)
    git(checkout, "checkout", "--quiet", "--detach", commit)
    adoption, _, _, seconds = run(checkout, "init", "--upstream", options.upstream.resolve())
    print(f"init at {commit}: proposed {adoption['cutoff'][:8]}, true cutoff {cutoff} ({seconds:.1f} processor s)")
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
    learned, _, megabytes, seconds = run(checkout, "rules", "learn", "--accept")
    rules = [proposal["rule"] for proposal in learned["proposals"]]
    print(f"rules learn: {len(rules)} rules {dict(Counter(rule['kind'] for rule in rules))}")
    print(f"  {seconds:.1f} processor s, {megabytes:.0f} MB")
    print(f"  unexplained upstream lines: {learned['unexplained_before']} -> {learned['unexplained_after']}")
    is_cased, maps = has_the_casing(checkout), true_flag_maps(rules)
    problems = run(checkout, "rules", "check").result["problems"]
    print(f"  {maps} true flag maps; rules check finds {len(problems)} problems")
    return is_cased and maps >= MIN_FLAG_MAPS and not problems


def replay_unseen(checkout: Path) -> None:
    for label, choice in (("renames alone", ("--only", "name")), ("all learned rules", ())):
        run(checkout, "rules", "learn", "--accept", *choice)
        replay = run(checkout, "rules", "replay", f"{OLD}..{NEW}", "--before", BEFORE, "--after", AFTER)
        print(f"  replay with {label}: {replay.result['totals']}")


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
