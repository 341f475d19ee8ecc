from syncbot.audit.checks import engine_fields
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found
from tests.engine.motor import patch

GROUPS = """
    cat > groups.yaml <<END
    groups:
      - role: decode
        overrides:
          # how many at once
          running_limit: 8
          memory-share: 0.5
          label: fast
          backend: fa3
          draft_config: {depth: 2}
      - overrides: {pool_size: 1, ...}
        role: prefill
    END
"""


def test_reports_override_keys_and_values_in_embedded_yaml():
    findings = audit(engine_fields, {"run.sh": GROUPS}, hints=Hints(fields={"running_limit": Advice("max_batch")}))
    assert [(each.check, each.line, each.subject, each.replacement) for each in findings] == [
        ("unknown-engine-field", 6, "running_limit", "max_batch"),
        ("invalid-engine-value", 9, "fa3", None),
        ("unknown-engine-field", 10, "depth", None),
        ("unknown-engine-field", 11, "pool_size", None),
    ]


def test_overrides_of_something_else_are_not_the_engines():
    text = """
        groups:
          - role: decode
          - name: critic
            overrides:
              lr: 1e-6
          - role: prefill
            data_overrides:
              split: test
    """
    assert audit(engine_fields, {"groups.yaml": text}) == []


def test_reports_overrides_in_a_python_dict():
    text = 'a = {"role": "decode", "overrides": {"pool_size": 1}}\nb = {"name": "critic", "overrides": {"lr": 1}}\n'
    assert found(audit(engine_fields, {"job.py": text})) == [("unknown-engine-field", "error", 1, "pool_size")]


HOLDER = """
    def server_settings(args):
        kwargs = {"model": args.model, "pool_size": 1, "_rank": 0, "warmup": 1}
        kwargs["split_mode"] = "decode"
        kwargs.setdefault("backend", "fa3")
        kwargs.update(draft_config={"depth": 2})
        start(kwargs.pop("warmup"))

    def tokenizer_settings():
        kwargs = {"padding": True}
"""


def test_reports_what_is_written_to_a_configured_holder_and_to_no_other_dict():
    assert found(audit(engine_fields, {"app/server.py": HOLDER})) == [
        ("unknown-engine-field", "error", 2, "pool_size"),
        ("unknown-engine-field", "error", 3, "split_mode"),
        ("invalid-engine-value", "error", 4, "fa3"),
        ("unknown-engine-field", "error", 5, "depth"),
    ]


def test_a_test_may_fill_a_holder_with_anything():
    assert audit(engine_fields, {"tests/test_server.py": HOLDER}) == []


def test_an_engine_patch_adds_fields():
    fork = {
        "app/server.py": 'def server_settings():\n    kwargs = {"pool_size": 1, "backend": "FA3"}\n',
        "patches/motor.patch": patch("motor/config.py", "    pool_size: int = 1", 'BACKENDS.append("FA3")'),
    }
    assert audit(engine_fields, fork) == []


def test_reports_keywords_and_attributes_of_the_engines_config_classes():
    text = """
        from motor.config import DraftConfig, RouterConfig

        def start(args):
            settings = RouterConfig.from_args(args)
            settings.timeout = 3
            settings.skip_health = True
            return DraftConfig(steps=1, depth=2)
    """
    assert found(audit(engine_fields, {"app.py": text})) == [
        ("unknown-engine-field", "error", 6, "skip_health"),
        ("unknown-engine-field", "error", 7, "depth"),
    ]


def test_a_class_of_the_same_name_from_elsewhere_is_not_the_engines():
    text = "from motor import Client\nfrom app.config import DraftConfig\nDraftConfig(depth=2)\n"
    assert audit(engine_fields, {"app.py": text}) == []


def test_no_replacement_that_would_give_a_key_twice():
    text = "role: a\noverrides:\n  running_limit: 1\n  max_batch: 2\n"
    [finding] = audit(engine_fields, {"a.yaml": text}, hints=Hints(fields={"running_limit": Advice("max_batch")}))
    assert (finding.subject, finding.replacement) == ("running_limit", None)
