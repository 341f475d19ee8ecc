"""What comes out of a list, dict or tuple, as far as its annotation or the builtin that made it tells."""

from collections.abc import Sequence

from syncbot.upgrade.tracing import Expression, Traced, TracedItems

_MAPPINGS = ("dict", "mapping")
_SEQUENCES = ("list", "sequence", "set", "iterable", "iterator", "generator", "collection", "deque", "queue")
_STAND_FOR_THEIR_VALUE = ("awaitable", "future", "task", "objectref", "actorhandle")
_KEEP_THE_ITEMS = ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "aiter", "deque", "tqdm")
_PICK_AN_ITEM = ("next", "anext", "min", "max", "choice")
_GIVE_AN_ITEM = ("get", "pop", "popleft", "setdefault", "get_nowait")

BUILTINS = (*_KEEP_THE_ITEMS, *_PICK_AN_ITEM, "enumerate", "zip")


def is_known(found: Traced) -> bool:
    return found is not None and not isinstance(found, Expression)


def sequence_of(item: Traced) -> Traced:
    return TracedItems(item, item) if is_known(item) else None


def mapping_of(key: Traced, value: Traced) -> Traced:
    return TracedItems(key, value) if is_known(key) or is_known(value) else None


def tuple_of(members: Sequence[Traced]) -> Traced:
    first = next(filter(is_known, members), None)
    return TracedItems(first, first, tuple(members)) if first else None


def annotated_as(head: str, arguments: Sequence[Traced], is_variadic: bool) -> Traced:
    """For `head[arguments]`. The end of the name decides, so that `defaultdict` and `AsyncGenerator` count too."""
    head = head.lower()
    if head.endswith(_MAPPINGS) and len(arguments) == 2:
        return mapping_of(*arguments)
    if head == "tuple" and not is_variadic:
        return tuple_of(arguments)
    if head.endswith((*_SEQUENCES, "tuple")):
        return sequence_of(arguments[0])
    return arguments[0] if head in _STAND_FOR_THEIR_VALUE else None


def result_of_builtin(name: str, arguments: Sequence[TracedItems]) -> Traced:
    if name == "zip":
        return sequence_of(tuple_of([each.looped for each in arguments]))
    if name == "enumerate":
        return sequence_of(tuple_of([None, arguments[0].looped]))
    return arguments[0].looped if name in _PICK_AN_ITEM else sequence_of(arguments[0].looped)


def result_of_method(items: TracedItems, name: str) -> Traced:
    match name:
        case "items":
            return sequence_of(tuple_of([items.looped, items.indexed]))
        case "keys":
            return sequence_of(items.looped)
        case "values":
            return sequence_of(items.indexed)
        case "copy":
            return items
    return items.indexed if name in _GIVE_AN_ITEM else None
