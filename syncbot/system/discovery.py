"""Finds the modules of a package, so that a new check, resolver or kind is a file and no row in a table."""

import pkgutil
from importlib import import_module
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Imports each module and package directly in a package, in the order of their names."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{name}") for name in sorted(module.name for module in found)]
