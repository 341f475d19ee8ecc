"""The settings that hold for a suite: its own, then those of its kind of machine, then the ledger's."""

from typing import Any

import yaml
from msgspec.structs import replace

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.formats.documents import decode_document
from syncbot.ledgers.runs import NO_IMAGE
from syncbot.ledgers.suites import Machine, Suites

SETTINGS = tuple(name for name in Machine.__struct_fields__ if name != "environment")
"""Each takes the place of the one before it, whereas variables add up."""


def read_ledger(state: ForkState) -> Suites:
    """A ledger's scalars are read as text. Those of a `buildkite_step` get back the types that they are written in."""
    ledger = state.ledgers.read(Suites)
    if not any(each and each.buildkite_step for each in (ledger.cpu, ledger.gpu, *ledger.suites)):
        return ledger
    try:
        typed = yaml.safe_load(decode_document((state.fork.root / Suites.FILE).read_bytes(), Suites.FILE))
    except (yaml.YAMLError, ValueError) as error:
        raise SyncbotError(f"a value cannot be read: {error}", "Put quotes around it.", file=Suites.FILE) from None

    def retyped(machine: Any, written: Any) -> Any:
        return machine and replace(machine, buildkite_step=written.get("buildkite_step"))

    suites = map(retyped, ledger.suites, filter(None, typed.get("suites") or ()))
    cpu, gpu = retyped(ledger.cpu, typed.get("cpu")), retyped(ledger.gpu, typed.get("gpu"))
    return replace(ledger, cpu=cpu, gpu=gpu, suites=list(suites))


def is_set(machine: Machine | None, name: str) -> bool:
    return machine is not None and getattr(machine, name) != getattr(Machine(), name)


def machine_for(ledger: Suites, needs_gpus: bool, suite: Machine | None = None) -> Machine:
    """Its `environment` is that of the kind of machine, which a test's own variables go before."""
    kind = (ledger.gpu if needs_gpus else ledger.cpu) or Machine()
    machine = Machine(image=ledger.image, setup=ledger.setup, environment=kind.environment)
    for layer in (kind, suite):
        machine = replace(machine, dockerfile=None) if is_set(layer, "image") else machine
        machine = replace(machine, **{name: getattr(layer, name) for name in SETTINGS if is_set(layer, name)})
    return replace(machine, image=None, dockerfile=None) if machine.image == NO_IMAGE else machine
