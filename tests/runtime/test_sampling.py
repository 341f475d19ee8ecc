import pytest
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.sampling import vllm_sampling


def test_sglang_names_become_vllm_names():
    given = {"max_new_tokens": 8, "min_new_tokens": 2, "no_stop_trim": True, "sampling_seed": 0, "top_k": -1}
    expected = {"max_tokens": 8, "min_tokens": 2, "include_stop_str_in_output": True, "seed": 0, "top_k": -1}
    assert vllm_sampling(given) == expected


def test_values_that_ask_for_the_default_are_left_to_the_engine():
    assert vllm_sampling({"stop": None, "n": 1, "custom_params": {}, "temperature": 0}) == {"temperature": 0}


def test_a_constraint_becomes_structured_outputs():
    assert vllm_sampling({"ebnf": "root ::= 'a'"}) == {"structured_outputs": {"grammar": "root ::= 'a'"}}


def test_a_set_becomes_json():
    assert vllm_sampling({"stop_token_ids": {2}}) == {"stop_token_ids": [2]}


@pytest.mark.parametrize("name, value", [("n", 2), ("stop_regex", "a+"), ("logprobs", 5), ("brand_new", False)])
def test_anything_else_is_refused_by_name(name, value):
    with pytest.raises(GapError, match=f"{name}=.*'sampling-parameter'"):
        vllm_sampling({name: value})


def test_a_misspelling_gets_a_suggestion():
    with pytest.raises(GapError, match="did you mean temperature"):
        vllm_sampling({"temprature": 1})


def test_a_custom_parameter_beside_top_p_replay_is_not_dropped():
    with pytest.raises(GapError, match="thinking_budget"):
        vllm_sampling({"custom_params": {"return_top_p_token_ids": True, "thinking_budget": 5}})


@pytest.mark.parametrize("params", [{"max_tokens": 1, "max_new_tokens": 2}, {"regex": "a", "json_schema": "{}"}])
def test_two_names_for_one_setting_are_refused(params):
    with pytest.raises(InvalidRequest, match=" and ".join(params)):
        vllm_sampling(params)
