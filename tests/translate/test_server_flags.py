"""The shipped rules against the recorded surfaces: each of SGLang's flags has a rule, and each result exists."""

import json
import re
import shlex
from collections import Counter
from functools import cache

import pytest
import yaml

from syncbot.engine.flags import FlagTable
from syncbot.engine.library import recorded_releases, surface_folders
from syncbot.engine.surface import read_surface, write_surface
from syncbot.formats import documents
from syncbot.ledgers.gaps import Gaps
from syncbot.rules.kinds.flag import FlagRule
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.system.shipped import shipped
from syncbot.translate.translator import Translator

FOLDERS = surface_folders(None)
[*_, SGLANG_FILE] = recorded_releases("sglang", FOLDERS).values()
SGLANG = read_surface(SGLANG_FILE).programs["server"]
VLLM = recorded_releases("vllm", FOLDERS)
PINNED = re.search(r'"vllm==([\d.]+)"', shipped("runtime", "pyproject.toml").read_text())[1]
RUNTIME = documents.read(shipped("rules", "profiles", "runtime", "sglang-vllm.yaml")).data
PACKS = {
    "hand port": ["sglang-vllm"],
    "vime": ["sglang-vllm", "slime-vime"],
    "runtime": [*RUNTIME["packs"], "slime-runtime"],
}
# The forks define these themselves.
OWN_FLAGS = {"--vllm-config", *RUNTIME["config"]["engine"]["programs"]["server"]["own_flags"]}
LAUNCH = "python -m sglang.launch_server"


@cache
def translator(port):
    return Translator(RuleSet(pack_files(PACKS[port])))


@cache
def vllm(release):
    return read_surface(VLLM[release])


def uses(prefix):
    """Each flag with each of its choices, or else with values of its shape."""
    for flag, setting in SGLANG.flags.items():
        plain = {"nothing": [""], "many": ["8 16"]}.get(setting.takes, ["8"])
        yield from (f"{prefix}{flag[2:]} {value}".strip() for value in setting.choices or plain)


@cache
def results(port, place):
    """For each use: the words that it becomes, and what the rules say of it. `--last` shows any value left over."""
    start, prefix = (LAUNCH, "--") if place == "server" else ("train", "--sglang-")
    found = {}
    for use in uses(prefix):
        result = translator(port).translate("run.sh", f"{start} {use} --last\n".encode())
        words = shlex.split(result.data.decode())[4 if place == "server" else 1 :]
        assert words.pop() == "--last"
        rules = translator(port).rules
        found[use] = (
            words,
            [(each, rule) for each in result.firings if isinstance(rule := rules.get(each.rule), FlagRule)],
        )
    return found


def faults(words, table, surface):
    for flag, values in re.findall(r"(--\S+)((?: (?!--)\S+)*)", " ".join(words)):
        values, setting = values.split(), table.settings.get(flag)
        if flag in OWN_FLAGS:
            continue
        if setting is None:
            yield f"there is no {flag}"
        elif bool(values) == (setting.takes == "nothing") or (len(values) > 1 and setting.takes != "many"):
            yield f"{flag} does not take {values}"
        elif setting.config:
            yield from (
                f"{flag} has no {key}" for key in json.loads(values[0]).keys() - surface.configs[setting.config]
            )
        else:
            yield from (f"{flag} cannot be {value}" for value in values if not setting.allows(value))


def wrong_results(port, place, release):
    table = FlagTable()
    if place == "server":
        table = FlagTable.of(vllm(release).programs["server"].flags)
    else:
        table.embed(vllm(release).programs["server"].flags, "--vllm-", ())
    translated = {
        use: words
        for use, (words, said) in results(port, place).items()
        if all(each.action != "held" for each, _ in said)
    }
    return {use: found for use, words in translated.items() if (found := list(faults(words, table, vllm(release))))}


def test_the_surface_is_whole_and_as_the_writer_leaves_it(tmp_path):
    first = read_surface(recorded_releases("sglang", FOLDERS)["0.5.15.post1"]).programs["server"]
    assert sum(setting.alias_of is None for setting in first.flags.values()) == 437
    assert SGLANG.flags["--tensor-parallel-size"].alias_of == "--tp-size"
    assert [SGLANG.flags[flag].takes for flag in ("--enable-lora", "--port", "--cuda-graph-bs")] == [
        "nothing",
        "one",
        "many",
    ]
    assert "qwen25" in SGLANG.flags["--tool-call-parser"].choices
    write_surface(read_surface(SGLANG_FILE), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == SGLANG_FILE.read_bytes()


@pytest.mark.parametrize("place", ["server", "prefixed"])
@pytest.mark.parametrize("port", PACKS)
def test_every_flag_is_mapped_or_dropped_or_points_to_a_gap(port, place):
    for use, (words, said) in results(port, place).items():
        assert said, f"no rule covers {use}"
        firing, rule = said[0]
        if firing.action == "held":
            assert words == use.split()
            assert rule.gap or not rule.only_asks, use  # otherwise the flag is mapped, but not with this value
        elif firing.action == "dropped":
            assert words == [], use
        else:
            assert not words or words[0].startswith("--"), use
            assert "sglang" not in " ".join(words), use


@pytest.mark.parametrize("port", PACKS)
@pytest.mark.parametrize(
    "use",
    [
        "--dsa-decode-backend flashmla_kv",
        "--nsa-prefill-backend flashmla_sparse",
        "--disable-flashinfer-cutlass-moe-fp4-allgather",
        "--enforce-disable-flashinfer-allreduce-fusion",
    ],
)
def test_a_flag_that_changes_the_numbers_is_put_to_a_person(port, use):
    _, said = results(port, "server")[use]

    assert [rule.gap for firing, rule in said if firing.action in ("review", "held")] == ["server-argument"]


@pytest.mark.parametrize("port", PACKS)
def test_every_field_has_a_rule_as_an_override(port):
    for field in SGLANG.fields:
        result = translator(port).translate("a.yaml", f"overrides:\n  {field}: true\n".encode())
        assert {firing.rule for firing in result.firings} - {"engine-flags", "sglang-name"}, field


@pytest.mark.parametrize("release", ["0.23.0", PINNED, list(VLLM)[-1]])
@pytest.mark.parametrize("place", ["server", "prefixed"])
@pytest.mark.parametrize("port", PACKS)
def test_what_a_flag_becomes_exists_with_that_value(port, place, release):
    assert wrong_results(port, place, release) == {}


def test_no_two_rules_of_the_pack_claim_one_flag():
    rules = translator("hand port").rules.of(FlagRule)
    claims = Counter(
        (name, place) for rule in rules for name in rule.names for place in rule.places or ("prefixed", "key", "server")
    )
    assert [claim for claim, count in claims.items() if count > 1] == []


def test_the_pack_names_no_flag_that_sglang_lacks():
    rules = translator("hand port").rules.of(FlagRule)
    named = {name.replace("--no-sglang-", "") for rule in rules for name in rule.names}
    named |= {
        flag
        for rule in rules
        for flags in rule.reads.values()
        for flag in ([flags] if isinstance(flags, str) else flags)
    }
    known = {flag[2:] for flag in SGLANG.flags} | {field.replace("_", "-") for field in SGLANG.fields}
    abbreviations, older = {"tp", "dp"}, {"enable-ep-moe", "enable-deepep-moe"}
    assert named - known == abbreviations | older | {"--rollout-num-gpus-per-engine"}


def test_a_reason_names_only_flags_and_variables_of_the_pinned_release():
    surface = vllm(PINNED)
    known = {*FlagTable.of(surface.programs["server"].flags).settings, *surface.variables}
    for rule in translator("hand port").rules.of(FlagRule):
        advice = " ".join([rule.reason, *map(rule.remark_on, rule.names), *(each.ask for each in rule.adjust)])
        assert set(re.findall(r"--[a-z][\w-]*\w|\bVLLM_\w+", advice)) - known == set(), rule.id


def test_the_gaps_that_the_pack_points_to_are_in_its_ledger():
    ledger = documents.load(shipped("ledgers", "sglang-vllm", "gaps.yaml"), Gaps)
    assert {rule.gap for rule in translator("hand port").rules.rules if rule.gap} == {gap.id for gap in ledger.walk()}


@pytest.mark.parametrize("port", PACKS)
def test_a_projects_own_option_with_the_name_of_a_launchers_flag_keeps_working(port):
    source = 'p.add_argument("--sglang-weight-version")\nprint(args.sglang_weight_version)\n'
    result = translator(port).translate("a.py", source.encode()).data.decode()
    assert result == (
        'p.add_argument("--sglang-weight-version", dest="vllm_weight_version")\nprint(args.vllm_weight_version)\n'
    )


KILLED = [
    "/usr/bin/python3 /usr/local/bin/vllm serve /model",
    "/opt/venv/bin/python -m vllm.entrypoints.cli.main serve /model --port 1",
    "python3.12 -m vllm_router.launch_router --port 2",
    "vllm::router",
    "VLLM::EngineCore",
]
SPARED = ["python train.py --vllm-config a.yaml", "python -m vllm_tools.plot", "tail -f vllm.log"]


@pytest.mark.parametrize("port", ["hand port", "runtime"])
def test_the_pattern_that_ends_engines_finds_servers_and_routers_but_not_its_own_shell(port):
    script = translator(port).translate("a.sh", f"pkill -9 sglang; {LAUNCH} --port 1".encode()).data.decode()
    pattern = re.compile(shlex.split(script.partition(";")[0])[-1])
    assert [line for line in (*KILLED, *SPARED, f"bash -c {script}") if pattern.search(line)] == KILLED


@pytest.mark.parametrize("port", ["vime", "runtime"])
def test_the_pack_reads_the_same_without_pyyamls_compiled_parser(port):
    """The other one is stricter about a pattern without quotes between braces."""
    for name, data in pack_files(PACKS[port]).items():
        assert yaml.load(data, yaml.BaseLoader) == documents.parse(data, name).data, name
