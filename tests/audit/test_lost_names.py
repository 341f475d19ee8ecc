"""What is said about the use of a name that the fork no longer defines."""

import pytest

from syncbot.audit.checks import arguments
from tests.audit.helpers import run
from tests.repos import adopt

PARSER = "def add(parser):\n    parser.add_argument('--size')\n"
MORE = "    parser.add_argument('--tint')\n\n\nclass Brush:\n    def rinse_out(self): ...\n"
USES = {"go.sh": "paint --tint 1\n", "use.py": "def f(args, tool):\n    tool.rinse_out()\n    return args.tint\n"}
GONE = "which upstream no longer defines; remove or replace this use"
BELONGS = "which the fork does not define; it belongs in cli.py"


def advice(fork, *command):
    findings = fork.syncbot(*command, "--format", "json").json["findings"]
    about = (each for each in findings if each["path"] in USES)
    return {each["subject"]: each["message"].partition(", ")[2] for each in about}


def for_each(words):
    return dict.fromkeys(("--tint", "args.tint", "rinse_out"), words)


def test_what_upstream_removed_is_not_to_be_defined_again(tmp_path):
    upstream, fork = adopt(tmp_path, {"cli.py": PARSER + MORE}, {"cli.py": PARSER + MORE, **USES})
    upstream.commit({"cli.py": PARSER})

    assert advice(fork, "merge", "--dry-run") == for_each(GONE)
    assert advice(fork, "merge") == for_each(GONE)
    assert advice(fork, "merge", "--continue") == for_each(GONE)
    assert advice(fork, "audit", "whole-tree") == for_each(GONE)


def test_a_use_that_upstream_kept_is_not_to_be_removed(tmp_path):
    files = {"cli.py": PARSER + MORE, **USES}
    upstream, fork = adopt(tmp_path, files, files)
    upstream.commit({"cli.py": PARSER})

    assert advice(fork, "merge") == for_each(
        "which upstream no longer defines but still names in this file; it may be another package's"
    )


@pytest.mark.parametrize("upstreams", [MORE, ""], ids=["upstream's", "the fork's own"])
def test_what_only_the_fork_lost_belongs_where_it_was(tmp_path, upstreams):
    upstream, fork = adopt(tmp_path, {"cli.py": PARSER + upstreams}, {"cli.py": PARSER + MORE, **USES})
    upstream.commit({"cli.py": "SIZE = 1\n" + PARSER + upstreams})
    fork.syncbot("merge", "--commit")
    fork.commit({"cli.py": "SIZE = 1\n" + PARSER})

    assert advice(fork, "audit", "whole-tree") == for_each(BELONGS)


@pytest.mark.parametrize(
    ("code", "verb"),
    [
        ("add('--hue', help='Like --tint.')", "mentions"),
        (
            "add(\n    '--hue',\n    help=(\n        'A hue, '\n        f'unlike --size or --tint.'\n    ),\n)",
            "mentions",
        ),
        ("raise ValueError('Give --tint too.')", "mentions"),
        ("assert ok(1, 2), 'Give --tint too.'", "mentions"),
        ("log.warning('%s needs --tint', name)", "mentions"),
        ("x = 1  # see --tint", "mentions"),
        ("start('python paint.py --tint 1')", "passes"),
        ("start(description='Paints.', command='paint --tint 1')", "passes"),
        ("assert start(['paint', '--tint']), 'It failed.'", "passes"),
        ("print(start('paint --tint 1'))", "passes"),
        ("usage = ['--tint']", "passes"),
    ],
)
def test_an_option_that_is_only_spoken_of_is_a_warning(code, verb):
    [finding] = run(arguments, {"cli.py": PARSER, "use.py": f"{code}\n"}, {"cli.py": PARSER + MORE})

    assert finding.message.startswith(f"{verb} `--tint`")
    assert finding.severity == ("error" if verb == "passes" else "warning")
