"""The fork changes the first of two lines, and upstream the second."""

import pytest

from syncbot.merge.resolvers.flag_list import resolve
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.text.conflict_blocks import Block


def settles(path, above, line, below):
    first, second = (line.replace("FLAG", name) for name in ("--a", "--b"))
    ours, theirs = first.replace("1", "2"), second.replace("1", "3")
    block = Block([ours, second], [first, second], [first, theirs])
    result = resolve(Site(ConflictedFile(path, [above, block, below], None, None), 1))
    assert result is None or list(result.lines) == [ours, theirs]
    return result is not None


@pytest.mark.parametrize(
    ("path", "above", "line", "below"),
    [
        ("a.sh", "A=(\n", "  FLAG 1 # it's so\n", ")\n"),
        ("a.sh", "A=(\r\n", "  FLAG '1; #' \"|\"\r\n", ")\r\n"),
        ("a.sh", "A=(\n", '  FLAG "$(echo "1 )")"/a\n', ")\n"),
        ("a.sh", "# it's\nrun \\\r\n", "  FLAG ${a#1} \\\r\n", "  --last\r\n"),
        ("a.sh", "a=$(run \\\n", "  FLAG 1 \\\n", "  --last)\n"),
        ("a.md", "It's so:\n```bash\nA=(\n", "  FLAG 1\n", ")\n```\n"),
        ("a.py", "a = (\n", '    f"FLAG {max(1, b)} "\n', ")\n"),
    ],
)
def test_settles(path, above, line, below):
    assert settles(path, above, line, below)


@pytest.mark.parametrize(
    ("path", "above", "line", "below"),
    [
        ("a.sh", "cat <<END\n", "FLAG 1\n", "END\n"),
        ("a.sh", "echo 'usage:\n", "  FLAG 1\n", "'\n"),
        ("a.md", "```bash\ncat <<END\n", "FLAG 1\n", "END\n```\n"),
        ("a.sh", "A=(\n", '  FLAG "1\\"\n', ")\n"),
        ("a.sh", "A=(\n", "  FLAG 1 --c\n", ")\n"),
        ("a.sh", "A=(\n", "  FLAG 1 \\\n", ")\n"),
        ("a.sh", "run \\\n", "  FLAG 1 >log \\\n", "  --last\n"),
        ("a.sh", "run \\\n", "  FLAG 1 | other \\\n", "  --last\n"),
        ("a.sh", "run \\\n", "  FLAG 1 # so \\\n", "  --last\n"),
        ("a.sh", "run \\\n", "  FLAG 1 \\\n", "  --b 5\n"),
        ("a.py", "a = (\n", '    "FLAG 1 && other "\n', ")\n"),
        ("a.py", "a = '''\n", '"FLAG 1 "\n', "'''\n"),
    ],
)
def test_refuses(path, above, line, below):
    assert not settles(path, above, line, below)
