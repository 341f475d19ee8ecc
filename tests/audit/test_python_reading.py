"""Checks that depend on telling Python's code from its strings, and on what an import binds."""

import pytest

from syncbot.audit.checks import engine_fields, engine_flags, omissions
from syncbot.audit.engine.usage import usage_at
from syncbot.text.source import SourceFile
from tests.audit.engines import audit, found
from tests.audit.helpers import run


@pytest.mark.parametrize(
    ("text", "usage"),
    [
        ("print('step # 1', HERE)", "code"),
        ("print('`a`', 'HERE')", "code"),
        ("print(f'`{HERE}`')", "code"),
        ('run(\n    # the script\n    """HERE"""\n)', "code"),
        ('jobs = {\n    "a":\n        """HERE""",\n}', "code"),
        ("# a ''' in a comment\nx = HERE\ny = '''a'''", "code"),
        ("x = 1  #HERE", "mention"),
        ('def f():  # noqa\n    u"""HERE"""', "mention"),
        ('LIMIT = 1\n"""HERE"""', "mention"),
        ("print('see `HERE`')", "mention"),
        ('script = """\nrun  # HERE\n"""', "mention"),
    ],
)
def test_a_name_is_used_or_only_mentioned(text, usage):
    start = text.index("HERE")
    assert usage_at(SourceFile("a.py", text.encode()), start, start + 4) == usage


def test_the_list_of_withheld_fields_is_read_from_code_even_in_a_conflict():
    text = '"""\nSKIPPED = ["port"]\n"""\nSKIPPED = [name("#"), "max_batch"]\n<<<<<<< a\n=======\n>>>>>>> b\n'
    fork = {"run.sh": "train --motor-port 1\ntrain --motor-max-batch 1\n", "app/args.py": text}
    assert found(audit(engine_flags, fork)) == [("withheld-engine-flag", "error", 2, "--motor-max-batch")]


def test_a_config_class_is_known_by_the_name_that_its_import_binds():
    text = "from motor.config import DraftConfig as Draft\nDraft(gone=1)\nDraftConfig(own=1)\n"
    assert found(audit(engine_fields, {"app.py": text})) == [("unknown-engine-field", "error", 2, "gone")]


@pytest.mark.parametrize(
    ("ours", "is_lost"),
    [
        ("from tools import (\n    load,  # (fast)\n    LIMIT,\n)\n", False),
        ("from tools import MOST as LIMIT\n", False),
        ("OTHER, LIMIT = 1, 2\n", False),
        ("LIMIT = 2\ndef (\n", False),
        ("import tools  # has LIMIT\n", True),
    ],
)
def test_a_constant_survives_where_the_fork_still_binds_it(ours, is_lost):
    checks = [each.check for each in run(omissions, {"a.py": ours}, {"a.py": "LIMIT = 2\n"})]
    assert ("omitted-definition" in checks) is is_lost
