"""Sampling parameters that are set and silently lost: on the way to the request, or in the engine.

A fork often keeps upstream's keys inside and converts a fixed list of them for the request. A converter is any
function that returns a dict of the engine's sampling fields which it has picked from one of its parameters.
"""

from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.entries import MappingEntry
from syncbot.audit.engine.mappings import FunctionMappings, Holder, needle_of, scopes
from syncbot.audit.python.project import is_test
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile

LOST_KEY = "lost-sampling-key"
UNKNOWN_KEY = "unknown-sampling-key"
UPSTREAM_KEY = "upstream-request-key"
REPORTS = {
    LOST_KEY: "A sampling parameter is set, but the function that builds the request does not pass it on.",
    UNKNOWN_KEY: "A request carries a sampling parameter that the engine does not have, and silently ignores.",
    UPSTREAM_KEY: "A request with sampling parameters also has a key that a route rule renames.",
}

_FEWEST_CONVERTED_KEYS = 2


class Converter(NamedTuple):
    path: str
    scope: FunctionMappings
    result: Holder
    read: set[str]
    """The keys that it picks."""
    takes_everything: bool


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    config = engine.config
    if not engine.surface.sampling_fields:
        return
    needles = [needle_of(glob) for glob in config.sampling_holders]
    needles += [config.sampling_key] if config.sampling_key else []
    files = {
        file: engine.context.cached(file, scopes, list[FunctionMappings])
        for file in engine.context.fork.written_in("python")
        if not is_test(file.path) and any(needle in file.text for needle in needles)
    }
    converters = [each for file in files for scope in files[file] if (each := _converter(engine, file, scope))]
    reported = set(engine.context.files("python"))
    for file in filter(reported.__contains__, files):
        for scope in files[file]:
            yield from _in_scope(engine, file, scope, converters)


def _converter(engine: EngineContext, file: SourceFile, scope: FunctionMappings) -> Converter | None:
    fields = set(engine.surface.sampling_fields)
    sources = [holder for holder in scope.holders.values() if holder.is_parameter and holder.read]
    read = {key for source in sources for key in source.read}
    if len(read & fields) < _FEWEST_CONVERTED_KEYS:
        return None
    for result in scope.holders.values():
        keys = [entry.key in fields for entry in result.written]
        if result.is_returned and sum(keys) >= _FEWEST_CONVERTED_KEYS and sum(keys) > len(keys) / 2:
            return Converter(file.path, scope, result, read, any(source.is_copied for source in sources))
    return None


def _in_scope(
    engine: EngineContext, file: SourceFile, scope: FunctionMappings, converters: list[Converter]
) -> Iterator[Finding]:
    if converter := next((each for each in converters if each.scope is scope), None):
        # The result may be a whole request, with keys that are no sampling parameters and do not look like any.
        suspects = [entry for entry in converter.result.written if entry.key in converter.read or _hint(engine, entry)]
        yield from _unknown(engine, file, suspects)
        return
    yield from _upstream_keys(engine, file, scope)
    holders = scope.holders_matching(engine.config.sampling_holders)
    names = {each.scope.name for each in converters}
    converted = [name for name, holder in scope.holders.items() if holder.made_by.rpartition(".")[2] in names]
    for name in converted:
        holders.pop(name, None)
        yield from _unknown(engine, file, scope.holders[name].written)
    for sent in _sent(engine, scope):
        if isinstance(sent.value, list):
            yield from _unknown(engine, file, sent.value)
        elif sent.value and (name := sent.value.removeprefix("$")) in scope.holders:
            yield from _unknown(engine, file, scope.holders[name].written)
            if (holder := holders.pop(name, None)) and _comes_from_outside(file, scope, holder):
                yield from _unconverted(engine, file, sent, converters)
    nearby = [each for each in converters if each.scope.name in file.text] or converters
    for holder in holders.values():
        yield from _lost(engine, file, holder.written, nearby)


def _comes_from_outside(file: SourceFile, scope: FunctionMappings, holder: Holder) -> bool:
    """A helper that its own file calls may well be handed what is already converted."""
    is_copy = holder.made_by.rpartition(".")[2] in ("copy", "deepcopy")
    is_given = is_copy or (holder.is_parameter and not holder.made_by)
    return is_given and file.text.count(f"{scope.name}(") == 1


def _sent(engine: EngineContext, scope: FunctionMappings) -> Iterator[MappingEntry]:
    """The entries that put sampling parameters into a request."""
    written = (entry for holder in scope.holders.values() for entry in holder.written)
    literal = (entry for entries in scope.literals for entry in entries)
    return (entry for entry in (*literal, *written) if entry.key == engine.config.sampling_key)


def _unknown(engine: EngineContext, file: SourceFile, entries: list[MappingEntry]) -> Iterator[Finding]:
    for entry in entries:
        if entry.key not in engine.surface.sampling_fields:
            hint = _hint(engine, entry)
            message = f"{engine.surface.title} has no sampling parameter `{entry.key}` and ignores it{hint}"
            yield engine.finding(
                UNKNOWN_KEY, severity="error", place=(file.path, entry.line), subject=entry.key, message=message
            )


def _hint(engine: EngineContext, entry: MappingEntry) -> str:
    fields, advice = engine.surface.sampling_fields, engine.hints.fields.get(entry.key)
    return remedy(entry.key, advice if advice and advice.target in fields else None, fields)


def _upstream_keys(engine: EngineContext, file: SourceFile, scope: FunctionMappings) -> Iterator[Finding]:
    for request in (*scope.literals, *(holder.written for holder in scope.holders.values())):
        if any(entry.key == engine.config.sampling_key for entry in request):
            for entry in request:
                if advice := engine.hints.request_keys.get(entry.key):
                    message = f"`{entry.key}` is a request key of upstream's engine{remedy(entry.key, advice, ())}"
                    yield engine.finding(
                        UPSTREAM_KEY,
                        severity="warning",
                        place=(file.path, entry.line),
                        subject=entry.key,
                        message=message,
                    )


def _unconverted(
    engine: EngineContext, file: SourceFile, sent: MappingEntry, converters: list[Converter]
) -> Iterator[Finding]:
    """The fork's inner form goes out as it is, although its converters have keys to rename."""
    for converter in converters:
        if renamed := sorted(converter.read - set(engine.surface.sampling_fields)):
            message = (
                f"`{sent.key}` is sent without `{converter.scope.name}`, "
                f"so {engine.surface.title} ignores keys such as `{renamed[0]}`"
            )
            yield engine.finding(
                UNKNOWN_KEY, severity="warning", place=(file.path, sent.line), subject=sent.key, message=message
            )
            return


def _lost(
    engine: EngineContext, file: SourceFile, entries: list[MappingEntry], converters: list[Converter]
) -> Iterator[Finding]:
    if not converters or any(each.takes_everything for each in converters):
        return
    passed = {key for each in converters for key in each.scope.texts}
    for entry in entries:
        if entry.key not in passed:
            first = converters[0]
            message = f"`{entry.key}` is set, but `{first.scope.name}` in {first.path} does not pass it to the request"
            yield engine.finding(
                LOST_KEY, severity="warning", place=(file.path, entry.line), subject=entry.key, message=message
            )


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
