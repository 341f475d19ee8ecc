from tests.learn.ported import proposals, rules_of, script
from tests.repos import adopt


def scripts(*flags, count=3):
    return {f"run-{n}.sh": script(f"--epochs {n}", *flags, "--seed 0") for n in range(count)}


def maps(found):
    return {rule["from"]: rule["to"] for rule in rules_of(found, "flag") if "to" in rule}


def test_flags_are_matched_by_value_and_not_by_order(tmp_path):
    _, fork = adopt(tmp_path, scripts("--memory 0.7", "--workers 8"), scripts("--jobs 8", "--heap-share 0.7"))
    found = proposals(fork)
    assert maps(found) == {"--memory": "--heap-share", "--workers": "--jobs"}
    assert rules_of(found, "name") == []


def test_flags_that_cannot_be_told_apart_are_not_guessed(tmp_path):
    _, fork = adopt(tmp_path, scripts("--rows 8", "--columns 8"), scripts("--width 8", "--height 8"))
    assert proposals(fork) == {}


def test_a_flag_whose_value_changed_form_is_neither_a_rename_nor_a_switch(tmp_path):
    _, fork = adopt(tmp_path, scripts("--spare 4"), scripts("--balance", "--balance-config '{\"spare\": 4}'"))
    assert proposals(fork) == {}


def test_a_flag_that_lost_its_value_is_a_switch_to_review(tmp_path):
    _, fork = adopt(tmp_path, scripts("--shards 4"), scripts("--sharded"))
    [rule] = rules_of(proposals(fork), "flag")
    assert (rule["to"], rule["switch"], rule["review"]) == ("--sharded", True, True)


def test_a_dropped_flag_takes_all_its_values_along(tmp_path):
    _, fork = adopt(tmp_path, scripts("--sizes 1 2 4"), scripts())
    [rule] = rules_of(proposals(fork), "flag")
    assert (rule["from"], rule["drop"], rule["takes"], rule["review"]) == ("--sizes", True, "many", True)


def test_a_flag_that_the_fork_still_has_somewhere_is_not_dropped(tmp_path):
    base = scripts("--verbose", count=4)
    _, fork = adopt(tmp_path, base, base | scripts())
    assert proposals(fork) == {}


def engine_fork(tmp_path):
    code = {f"{n}.py": f"import motor\nmotor.start({n})\n" for n in "abc"}
    base = code | scripts("--motor-memory 0.7", "--motor-port 80", "--motor-dtype half")
    ours = {path: text.replace("motor", "turbine") for path, text in code.items()}
    return adopt(tmp_path, base, ours | scripts("--turbine-heap 0.7", "--turbine-port 80", "--turbine-dtype half"))


def test_a_family_keeps_an_unseen_flag_from_being_invented(tmp_path):
    upstream, fork = engine_fork(tmp_path)
    assert fork.syncbot("rules", "learn", "--accept").status == 0
    assert fork.syncbot("rules", "check").status == 0
    fork.commit()
    upstream.commit({"new.sh": script("--motor-memory 0.5", "--motor-port 81", "--motor-novel 1")})
    run = fork.syncbot("merge", "--format", "json")
    assert fork.read("new.sh") == script("--turbine-heap 0.5", "--turbine-port 81", "--motor-novel 1")
    assert [notice["text"] for notice in run.json["notices"]] == ["--motor-novel"]


def test_without_the_family_its_members_are_left_out(tmp_path):
    _, fork = engine_fork(tmp_path)
    run = fork.syncbot("rules", "learn", "--skip", "flag-family", "--accept", "--format", "json")
    assert [rejection["rule"] for rejection in run.json["rejected"]] == ["flags-motor-same"]
    assert fork.syncbot("rules", "check").status == 0


def test_a_flag_that_has_a_rule_is_not_learned_again(tmp_path):
    rules = "version: 1\nrules:\n- {id: m, kind: flag, reason: Ask., from: --memory, review: true}\n"
    _, fork = adopt(tmp_path, scripts("--memory 0.7"), scripts("--heap 0.7"), rules=rules)
    assert proposals(fork) == {}


def test_a_flag_that_the_forks_engine_lacks_is_rejected(tmp_path):
    base, ours = scripts("--sglang-quux-size 7"), scripts("--vllm-no-such-flag 7")
    _, fork = adopt(tmp_path, base, ours, "--profile", "sglang-vllm")
    config = fork.read(".syncbot/config.yaml")
    fork.commit({".syncbot/config.yaml": config.replace("name: vllm", "name: vllm\n  release: 0.28.0")})
    learned = fork.syncbot("rules", "learn", "--format", "json").json
    assert learned["proposals"] == []
    assert "no-such-flag" in learned["rejected"][0]["problem"]
