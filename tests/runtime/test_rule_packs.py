"""syncbot's audit trusts its rule packs to say what the runtime answers. These tests hold them to it."""

import dataclasses
from pathlib import Path

import pytest
import yaml
from rollout_runtime.compat import requests_client, routes, server_settings
from rollout_runtime.compat.call import Call
from rollout_runtime.gaps import gaps

RULES = Path(__file__).parents[2] / "rules"
PACKS = [rule for path in RULES.glob("*-runtime/*.yaml") for rule in yaml.safe_load(path.read_text())["rules"]]
ENGINE = yaml.safe_load((RULES / "profiles/runtime/sglang-vllm.yaml").read_text())["config"]["engine"]


def sources(rule):
    return [rule["from"]] if isinstance(rule["from"], str) else rule["from"]


def test_the_rules_keep_exactly_the_routes_that_the_runtime_answers():
    kept = {route for rule in PACKS if rule.get("keep") for route in sources(rule)}
    assert kept | {"/health_generate"} == {routes.GENERATE, *routes.ROUTES}


def test_the_rules_give_each_route_the_runtimes_gap():
    with_gaps = [rule for rule in PACKS if rule["kind"] == "route" and "gap" in rule]
    assert {route: rule["gap"] for rule in with_gaps for route in sources(rule)} == routes.GAP_ROUTES


def test_every_gap_that_a_rule_names_is_in_the_ledger_and_is_the_one_that_its_module_raises():
    assert {rule["gap"] for rule in PACKS if "gap" in rule} <= gaps().keys()
    for rule in PACKS:
        if rule["kind"] == "module" and "gap" in rule:
            assert rule["to"].startswith(f"rollout_runtime.compat.unmapped.{rule['gap'].replace('-', '_')}")


def test_the_profile_allows_only_server_arguments_that_the_runtime_takes():
    taken = {field.name for field in dataclasses.fields(server_settings.Placement)}
    taken |= {*server_settings.RENAMED, *server_settings.GAPS, *server_settings.ALREADY_SO}
    taken |= {"custom_pull_weights_pre_read_hook", "log_level"}  # ServerArgs reads these itself
    assert set(ENGINE["programs"]["server"]["own_fields"]) <= taken


def test_the_profile_refuses_the_fields_that_the_runtime_works_out_itself():
    refused = ENGINE["programs"]["server"]["refused_fields"]
    assert refused.keys() == server_settings.DERIVED
    assert set(refused.values()) <= {field.name for field in dataclasses.fields(server_settings.Placement)}


@pytest.mark.parametrize("route, fields", ENGINE["binding"]["request_fields"].items())
def test_the_profile_lists_the_fields_that_each_route_takes(scripted, monkeypatch, route, fields):
    def show(call, known):
        raise LookupError(set(known))

    scripted.on("/v1/models", {"data": [{"owned_by": "vllm"}]})
    monkeypatch.setattr(Call, "allow_only", show)
    with pytest.raises(LookupError) as shown:
        requests_client.post(scripted.url + route, json={})
    assert shown.value.args == (set(fields),)
