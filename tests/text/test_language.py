import pytest

from syncbot.text.language import language_of, language_of_bytes
from syncbot.text.source import SourceFile
from syncbot.text.syntax_faults import is_well_formed, syntax_fault


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("jobs/run.slurm", "", "shell"),
        ("types.pyi", "", "python"),
        ("bin/tool", "#!/usr/bin/env python3\n", "python"),
        ("bin/tool", "\ufeff\n#!/bin/bash\n", "shell"),
        ("bin/tool", "#!/usr/bin/env fish\n", "text"),
        ("docker/Dockerfile.rocm", "", "docker"),
        ("NOTES.MD", "", "markdown"),
        ("bin/py", "", "text"),
    ],
)
def test_the_rules_and_the_audit_agree_on_a_language(path, text, language):
    assert language_of(path, text) == SourceFile(path, text.encode()).language == language


def test_a_zero_byte_anywhere_makes_a_file_binary():
    assert language_of_bytes("a.py", b"#" * 9000 + b"\0") == "binary"


@pytest.mark.parametrize(
    ("language", "good", "bad"),
    [
        ("python", "\ufeffa = 1\n", "a = 1\nb = (\n"),
        ("yaml", "a: 1\n", "a: 1\n b: 2\n"),
        ("json", "\ufeff{}", "{\n,}"),
        ("toml", "a = 1\n", "a = 1\nb\n"),
    ],
)
def test_a_syntax_fault_has_its_line(language, good, bad):
    assert (is_well_formed(language, good), is_well_formed(language, bad)) == (True, False)
    assert syntax_fault(language, bad).line == 2
