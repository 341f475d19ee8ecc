import pytest

from syncbot.engine.config import EngineConfig
from syncbot.engine.hints import hints_from
from syncbot.engine.setup import EngineSetup
from syncbot.engine.surface import Program
from syncbot.rulecheck.pinned_targets import check_targets
from syncbot.rulecheck.targets import configured_flags, wrong_targets
from syncbot.rules.advice import Advice
from syncbot.rules.ruleset import RuleSet
from tests.audit.helpers import tree
from tests.engine import motor

BASE = ["kind: name, from: turbine, to: motor", "kind: flag-family, from: --turbine-, to: --motor-"]


def rules(*entries):
    lines = [f"  - {{id: r{index}, reason: It differs., {entry}}}\n" for index, entry in enumerate([*BASE, *entries])]
    return RuleSet({"rules.yaml": "".join(["version: 1\nrules:\n", *lines]).encode()})


def faults(entry):
    flags = configured_flags(motor.CONFIG, motor.SURFACE, ["--motor-own"])
    return [each.message for each in wrong_targets(rules(entry), motor.CONFIG, motor.SURFACE, flags)]


@pytest.mark.parametrize(
    "entry",
    [
        "kind: flag, from: limit, to: max-batch",
        "kind: flag, from: [own, backend, eager]",
        "kind: flag, from: weights, to: model, places: [key, server]",
        "kind: flag, from: name, to: label, places: [key]",
        "kind: flag, from: graphs, to: eager, switch: true",
        "kind: flag, from: kernel, to: backend, values: {fa3: FLASH}",
        "kind: flag, from: --router-policy, values: {hashing: sticky_hash}",
        "kind: flag, from: --trainer-old, to: --trainer-new",
        "kind: flag, from: watchdog, drop: true",
        "kind: flag, from: watchdog, review: true",
        """kind: flag, from: n, cases: [{emit: [eager, 'draft-config {"method":"tree","steps":<n>}']}]""",
        "kind: env, from: TURBINE_LOG, to: MOTOR_LOG_LEVEL",
        "kind: env, from: TURBINE_LOG, to: LOG",
        "kind: module, from: turbine.launch, to: motor.api.server",
        "kind: module, from: turbine.tools, to: app.tools",
        "kind: route, from: /run, to: /v1/complete, payload: {new_tokens: sampling.max_tokens}",
        "kind: call, callee: D, to: DraftConfig, imports: from motor.config import DraftConfig, keywords: {n: steps}",
        "kind: text, pattern: x, to: 'see docs.motor.ai and --motor-eager'",
        "kind: name, from: Options, to: motor.config.ServerConfig, match: word",
        "kind: name, from: TURBINE_ARGS, to: MOTOR_ARGS",
        "kind: path, from: turbine/launch.py, to: motor/api/server.py",
        "kind: path, from: turbine.yaml, to: motor.yaml",
        "kind: path, from: tools/turbine.py, to: tools/motor/start.py",
    ],
)
def test_a_real_target_passes(entry):
    assert faults(entry) == []


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ("kind: flag, from: limit", "`--motor-limit`"),
        ("kind: flag, from: limit, to: pool, places: [key]", "`pool`"),
        ("kind: flag, from: weights, to: model", "sets itself"),
        ("kind: flag, from: graphs, to: eager", "takes none"),
        ("kind: flag, from: limit, to: max-batch, switch: true", "without the value"),
        ("kind: flag, from: sizes, to: max-batch, takes: many", "several values"),
        ("kind: flag, from: kernel, to: backend, values: {fa3: FA3}", "`FA3`"),
        ("kind: flag, from: --router-policy, values: {hashing: hash}", "`hash`"),
        ("""kind: flag, from: n, cases: [{emit: ['draft-config {"depth":<n>}']}]""", "`DraftConfig.depth`"),
        ("""kind: flag, from: n, cases: [{emit: ['draft-config {"method":"mtp"}']}]""", "`mtp`"),
        ("kind: flag, from: n, drop: true, attributes: {n: pool}", "`--motor-pool`"),
        ("kind: env, from: TURBINE_X, to: MOTOR_X", "`MOTOR_X`"),
        ("kind: env, from: TURBINE_X, to: MOTOR_OLD_TIMEOUT", "never uses"),
        ("kind: module, from: turbine.core, to: motor.core", "`motor.core`"),
        ("kind: route, from: /run, to: /generate", "`/generate`"),
        ("kind: route, from: /run, to: /v1/complete, payload: {n: sampling.new_tokens}", "`sampling.new_tokens`"),
        ("kind: call, callee: Draft, imports: from motor.config import Draft", "`motor.config.Draft`"),
        ("kind: call, callee: Draft, to: DraftConfig, keywords: {n: depth}", "`DraftConfig.depth`"),
        ("kind: shell, from: [turbine], to: [python, -m, motor.launch]", "`motor.launch`"),
        ("kind: text, pattern: x, to: '--motor-pool 4'", "`--motor-pool`"),
        ("kind: name, from: --turbine-slots, to: --motor-pool", "`--motor-pool`"),
        ("kind: name, from: Options, to: ServerConfig, prose: {Options: motor.Options}", "`motor.Options`"),
        ("kind: path, from: turbine/launch.py, to: motor/launch.py", "`motor/launch.py`"),
    ],
)
def test_an_invented_target_is_named(entry, named):
    [message] = faults(entry)
    assert named in message


@pytest.mark.parametrize(
    ("prefix", "config", "is_wrong"),
    [
        ("--router-", motor.CONFIG, False),
        ("--own-", motor.CONFIG, False),
        ("--moter-", motor.CONFIG, True),
        ("--moter-", EngineConfig(name="motor"), False),
    ],
)
def test_a_flag_family_must_have_a_prefix_that_the_fork_takes(prefix, config, is_wrong):
    text = f"version: 1\nrules: [{{id: family, kind: flag-family, reason: r, from: --turbine-, to: {prefix}}}]"
    flags = configured_flags(config, motor.SURFACE, ["--own-port"])
    wrong = wrong_targets(RuleSet({"rules.yaml": text.encode()}), config, motor.SURFACE, flags)
    assert [f"`{prefix}`" in each.message for each in wrong] == ([True] if is_wrong else [])


def test_hints_are_keyed_by_what_a_word_swap_leaves():
    hints = hints_from(
        rules(
            "kind: flag, from: running-limit, to: max-batch",
            "kind: flag, from: graphs, to: eager, switch: true",
            "kind: flag, from: watchdog, drop: true",
            "kind: env, from: TURBINE_LOG, to: MOTOR_LOG_LEVEL",
            "kind: module, from: turbine.launch, to: motor.api.server",
            "kind: route, from: /run, to: /v1/complete, payload: {sampling.new_tokens: sampling.max_tokens, a: b}",
        )
    )
    assert hints.flags == {
        "--running-limit": Advice("--max-batch"),
        "--graphs": Advice("--eager", "it differs"),
        "--watchdog": Advice(None, "it differs"),
    }
    assert (hints.fields["running_limit"], hints.fields["new_tokens"]) == (Advice("max_batch"), Advice("max_tokens"))
    assert (hints.request_keys, hints.upstream_names) == ({"a": Advice("b")}, ["turbine"])
    assert hints.variables == {"MOTOR_LOG": Advice("MOTOR_LOG_LEVEL")}
    assert hints.modules == {"motor.launch": Advice("motor.api.server")}
    assert hints.routes == {"/run": Advice("/v1/complete")}


def test_an_exception_for_some_places_does_not_hide_the_general_advice():
    hints = hints_from(
        rules(
            "kind: flag, from: weights, to: model, places: [server]",
            "kind: flag, from: weights, review: true, places: [prefixed]",
            "kind: env, from: TURBINE_JIT_*",
            "kind: module, from: turbine.core",
        )
    )
    assert hints.flags["--weights"] == Advice("--model")
    assert hints.for_variable("MOTOR_JIT_WARMUP") == hints.for_module("motor.core.pool") == Advice(None, "it differs")
    assert hints.for_variable("MOTOR_LOG") is hints.for_module("motor.api") is None


def test_a_flag_says_more_about_a_field_than_a_route_does_wherever_it_stands():
    route = "kind: route, from: /run, to: /v1/complete, payload: {sampling.limit: sampling.max_tokens}"
    flag = "kind: flag, from: limit, to: max-batch, places: [key]"
    for entries in ((route, flag), (flag, route)):
        assert hints_from(rules(*entries)).fields["limit"] == Advice("max_batch")


FORK_RULES = [
    "kind: flag, from: own",
    "kind: route, from: /stop, to: /abort, review: true",
    "kind: route, from: /halt, to: /abort",
    "kind: route, from: /kill, to: /nowhere, review: true",
]


def report_for(tmp_path, release):
    motor.record(tmp_path)
    motor.record(tmp_path, release="2.0.0", programs={"server": Program("2.0.0", routes=("/abort",))})
    files = tree({"Dockerfile": f"FROM motor:v{release}", "args.py": 'parser.add_argument("--motor-own")'})
    report = check_targets(rules(*FORK_RULES), EngineSetup(motor.CONFIG, (tmp_path,)), files)
    return [each.rule for each in report.errors], [each.rule for each in report.warnings]


def test_only_a_rule_that_asks_for_review_may_name_what_another_release_has(tmp_path):
    assert report_for(tmp_path, "1.2.0") == (["r4", "r5"], ["r3"])


def test_without_a_snapshot_of_the_pin_a_wrong_target_is_a_warning(tmp_path):
    assert report_for(tmp_path, "1.5.0") == ([], ["r5"])
