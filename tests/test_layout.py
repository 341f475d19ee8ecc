"""The package stays easy to find one's way in. import-linter holds the layers."""

import ast
from collections import defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "syncbot"
MODULES = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


def type_names(module):
    for node in module.body:
        name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", "")
        if name[:1].isupper() and not name.isupper():
            yield name


def test_at_most_five_modules_lie_directly_in_the_package():
    assert len(list(PACKAGE.glob("*.py"))) <= 5


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for path, module in MODULES.items():
        for name in type_names(module):
            homes[name].append(path)

    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
