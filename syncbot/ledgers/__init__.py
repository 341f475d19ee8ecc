"""The formats of the ledgers that the merge, the audit or CI read. `review/kinds/` has the rest."""

from functools import cache

from syncbot.ledgers.ledger import Ledger
from syncbot.system.discovery import modules_of


@cache
def ledger_formats() -> list[type[Ledger]]:
    """The ledgers that this package's modules define."""
    modules = {module.__name__ for module in modules_of(__name__)}
    found = (shape for shape in Ledger.__subclasses__() if shape.__module__ in modules)
    return sorted(found, key=lambda shape: (shape.ORDER, shape.FILE))
