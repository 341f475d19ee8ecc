from syncbot.audit.checks import engine_attributes
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found


def test_a_plain_read_fails_and_a_read_with_a_default_is_never_set():
    text = 'a = self.args.motor_running_limit\nb = getattr(args, "motor_pool", None)\nc = args.motor_port\n'
    findings = audit(engine_attributes, {"app.py": text}, hints=Hints(fields={"running_limit": Advice("max_batch")}))
    assert found(findings) == [
        ("unknown-engine-attribute", "error", 1, "motor_running_limit"),
        ("unknown-engine-attribute", "warning", 2, "motor_pool"),
        ("unknown-engine-attribute", "error", 3, "motor_port"),
    ]
    assert "use `motor_max_batch`" in findings[0].message


def test_flags_assignments_and_defaults_all_define_attributes():
    fork = {
        "args.py": """
            parser.add_argument("--motor-mode")
            parser.add_argument("--pool", dest="motor_pool")
            parser.set_defaults(motor_port=1)
            args.motor_size = 2
        """,
        "app.py": """
            use(args.motor_max_batch, args.router_policy, args.motor_mode, args.motor_pool)
            use(args.motor_port, args.motor_size, layer_args.router_dtype)
            # args.motor_gone
        """,
    }
    assert audit(engine_attributes, fork) == []
