import pytest

from syncbot.audit.checks import arguments, variables
from tests.audit.engines import audit
from tests.audit.helpers import brief, run

PARSER = "def add(parser):\n    parser.add_argument('--batch-size')\n"
UPSTREAM_PARSER = PARSER + "    parser.add_argument('--top-k')\n"


def test_reports_an_attribute_whose_option_was_dropped():
    use = "def f(self):\n    return self.args.top_k, self.args.batch_size\n"
    [finding] = run(arguments, {"cli.py": PARSER, "use.py": use}, {"cli.py": UPSTREAM_PARSER, "use.py": use})
    assert (finding.severity, finding.line, finding.subject) == ("error", 2, "args.top_k")


def test_reports_an_attribute_of_which_neither_project_knows():
    [finding] = run(arguments, {"cli.py": PARSER, "use.py": "args.batch_sise\n"})
    assert (finding.check, finding.severity) == ("undefined-args-attribute", "warning")
    assert "did you mean `batch_size`" in finding.message


def test_keeps_quiet_on_attributes_from_other_parsers_and_assignments():
    fork = {
        "same.py": "args.num_layers\n",
        "use.py": "args.num_layers, args.hidden_size, args.derived, args.from_file\n",
        "setup.py": "args.derived = 1\n",
        "run.sh": "train --hidden-size 8\n",
        "extra.yaml": "from_file: 1\n",
    }
    assert run(arguments, fork, {"same.py": fork["same.py"]}) == []


def test_reports_an_option_that_only_upstream_defines():
    fork = {"cli.py": PARSER, "run.sh": "train --top-k-min 1 --batch-size 2 \\\n  --top-k 5\n"}
    assert brief(run(arguments, fork, {"cli.py": UPSTREAM_PARSER})) == [("undefined-option", "run.sh", 2, "--top-k")]


def test_an_option_in_a_conflicted_parser_is_not_missed():
    conflicted = PARSER + "<<<<<<< fork\n=======\n    parser.add_argument('--top-k')\n>>>>>>> upstream\n"
    fork = {"cli.py": conflicted, "run.sh": "train --top-k 5\n", "use.py": "args.top_k\n"}
    assert run(arguments, fork, {"cli.py": UPSTREAM_PARSER}) == []


SETS = {"app/__init__.py": "", "app/start.py": 'env = {\n    "APP_PROFILE": "1",\n    "NCCL_DEBUG": "1"}\n'}
READS = {"engine.patch": "+    if envs.APP_PROFILE.get() or envs.NCCL_DEBUG.get():\n"}


def test_reports_a_variable_whose_reader_was_left_behind():
    assert brief(run(variables, SETS, SETS | READS)) == [("unread-variable", "app/start.py", 2, "APP_PROFILE")]


def test_keeps_quiet_on_a_variable_that_the_fork_reads():
    assert run(variables, SETS | {"run.sh": "echo ${APP_PROFILE:-0}\n"}, SETS | READS) == []


@pytest.mark.parametrize(
    "code",
    [
        "def f():\n    args = ['-v']\n    args.append('x')\n    return args.pop\n",
        "def f(*args):\n    return args.count(1), args.index\n",
        "def f(**args):\n    return lambda: args.items\n",
        "def f(args: list[str]):\n    return map(args.remove, 'ab')\n",
        "def f(line):\n    first, *args = line\n    return args.sort\n",
        "def f(self, error):\n    self.args.insert(0, error.args.index('x'))\n",
        "args = 'a b'.split()\nargs += ['c']\nadd = args.append\n",
    ],
)
def test_a_container_called_args_is_no_namespace(code):
    assert run(arguments, {"cli.py": PARSER, "use.py": code}) == []


@pytest.mark.parametrize(
    "code",
    [
        "def f(*args):\n    return args.count(1)\ndef g(args):\n    return args.count\n",
        "def f(parser):\n    args = ['-v']\n    args = parser.parse_args(args)\n    return args.count\n",
        "args = []\ndef f(parser):\n    args = parser.parse_args()\n    return args.count\n",
    ],
)
def test_a_namespace_beside_a_container_is_still_checked(code):
    assert brief(run(arguments, {"cli.py": PARSER, "use.py": code})) == [
        ("undefined-args-attribute", "use.py", 4, "args.count")
    ]


def test_an_option_that_the_engine_adds_need_not_be_defined_by_the_fork():
    theirs = PARSER + "".join(f"    parser.add_argument('{flag}')\n" for flag in ("--motor-max-batch", "--motor-pool"))
    use = "def f(args):\n    return args.motor_max_batch, args.motor_pool\n"
    fork = {"cli.py": PARSER, "use.py": use, "run.sh": "train --motor-max-batch 2 --motor-pool 3\n"}

    findings = audit(arguments, fork, {"cli.py": theirs, "use.py": use})

    assert {finding.subject for finding in findings} == {"args.motor_pool", "--motor-pool"}
