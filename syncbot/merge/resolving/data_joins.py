"""Shows that two sides' edits of YAML, TOML or JSON are to different keys, and that a join has just those edits."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence

import yaml

from syncbot.merge.resolving.keyed import merge_values
from syncbot.merge.resolving.ranges import bound_one_range
from syncbot.merge.resolving.site import Site
from syncbot.text.language import Language

_Leaves = dict[tuple[str, ...], str]


def loaded(language: Language, text: str) -> object:
    """The data, or None. YAML with an alias counts as unreadable, since an edit there reaches other places."""
    try:
        if language != "yaml":
            return tomllib.loads(text) if language == "toml" else json.loads(text)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, Loader=yaml.SafeLoader)):
            return None
        return yaml.safe_load(text)
    except (ValueError, RecursionError, yaml.YAMLError):
        return None


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """A list is one value, since its order and the places of its items may matter."""
    yield path, "{}" if isinstance(value, dict) else repr(value)
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from _leaves(inner, (*path, str(key)))


def _changed(base: _Leaves, side: _Leaves) -> set[tuple[str, ...]]:
    return {path for path, _ in base.items() ^ side.items()}


def is_sound_data(site: Site, joined: Sequence[str]) -> bool:
    versions = [loaded(site.language, site.file_with(lines)) for lines in (*site.block, joined)]
    if not all(isinstance(each, dict) for each in versions):
        return False
    ours, base, theirs, result = (dict(_leaves(each)) for each in versions)
    mine, others = _changed(base, ours), _changed(base, theirs)
    for some, rest, side in ((mine, others, theirs), (others, mine, ours)):
        if not some or any(path[:length] in rest for path in some for length in range(len(path) + 1)):
            return False
        words = {word for path in rest for word in re.findall(r"[\w-]+", side.get(path, ""))}
        if any(path[-1] in words for path in some):
            return False  # a value may refer to the key, as `${size}` does
    if bound_one_range(map(".".join, mine), map(".".join, others)):
        return False
    return result == merge_values(ours, base, theirs)
