from syncbot.audit.checks import engine_sampling
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit
from tests.audit.helpers import brief

CONVERTER = """
    OPTIONAL = ("seed",)

    def to_request(sampling):
        body = {"max_tokens": sampling["new_tokens"], "temperature": sampling["temperature"]}
        if sampling.get("top_p"):
            body["top_p"] = sampling["top_p"]
        for key in OPTIONAL:
            body[key] = sampling.get(key)
        return body
"""


def sampling(text, converter=CONVERTER):
    return brief(audit(engine_sampling, {"app/convert.py": converter, "app/roll.py": text}))


def test_reports_a_key_that_the_converter_does_not_pass_on():
    text = """
        def roll(args):
            base_sampling = dict(new_tokens=8, temperature=1, seed=3)
            base_sampling["min_tokens"] = 2
            metrics = {"min_tokens": 2}
            post({"sampling": to_request(base_sampling)})
    """
    assert sampling(text) == [("lost-sampling-key", "app/roll.py", 3, "min_tokens")]


def test_nothing_is_lost_when_the_converter_copies_everything():
    copying = CONVERTER.replace('body = {"max', 'body = {**sampling, "max')
    assert sampling('def roll():\n    sampling = {"min_tokens": 2}\n', copying) == []


def test_reports_a_key_that_the_engine_ignores():
    text = """
        def score():
            sampling = {"new_tokens": 1, "temperature": 0}
            post({"sampling": sampling})
            post({"sampling": {"top_p": 1, "keep_stop": True}})

        def roll(sampling):
            converted = to_request(sampling)
            converted["new_tokens"] = 2
            converted["min_tokens"] = 2
    """
    assert [(check, line) for check, _, line, _ in sampling(text)] == [("unknown-sampling-key", n) for n in (2, 4, 8)]


def test_reports_a_converter_that_writes_a_key_which_the_engine_ignores():
    wrong = CONVERTER.replace('"max_tokens":', '"new_tokens":')
    assert sampling("", wrong) == [("unknown-sampling-key", "app/convert.py", 4, "new_tokens")]


def test_reports_parameters_that_go_out_unconverted():
    text = 'def generate(sampling):\n    post({"sampling": sampling})\n'
    assert sampling(text) == [("unknown-sampling-key", "app/roll.py", 2, "sampling")]
    assert sampling(f"{text}\ngenerate(to_request(given))\n") == []


def test_a_converter_may_build_a_whole_request_for_another_route():
    whole = CONVERTER.replace('body = {"max', 'body = {"prompt": "a", "max')
    assert sampling("", whole) == []


def test_reports_upstreams_key_in_a_request_and_nowhere_else():
    fork = {"app.py": 'post({"input_ids": ids, "sampling": {}})\nbatch = {"input_ids": ids}\n'}
    findings = audit(engine_sampling, fork, hints=Hints(request_keys={"input_ids": Advice("token_ids")}))
    assert brief(findings) == [("upstream-request-key", "app.py", 1, "input_ids")]
