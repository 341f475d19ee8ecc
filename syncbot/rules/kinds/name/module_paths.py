"""Says what a module path is: a Go import path, a Java package, an npm scope, a dotted Python module and the like."""

import re

SEPARATOR = r"::|[./\\]"
MODULE_PATH = rf"@?\w[\w-]*+(?:(?:{SEPARATOR})[\w~][\w-]*+)*+"

_DOMAINS = ("com", "org", "net", "io", "dev", "edu", "gov", "ai", "co", "me", "de", "uk", "fr", "cn", "jp", "eu")
_FILE_ENDINGS = ("js", "ts", "py", "rs", "rb", "go", "sh", "md", "txt", "cpp", "h", "exe", "json", "yaml", "toml")


def is_module_path(name: str) -> bool:
    """`acme.io` and `Acme.js` are names that only have a dot in them."""
    if name.startswith("@") or re.search(r"::|[/\\]", name):
        return True
    steps = name.split(".")
    is_host_or_file = steps[-1].lower() in (*_DOMAINS, *_FILE_ENDINGS) and not is_reversed_domain(name)
    return len(steps) > 1 and all(step.isidentifier() for step in steps) and not is_host_or_file


def is_reversed_domain(path: str) -> bool:
    """As in `com.acme.tool`, which is no Python package."""
    return path.partition(".")[0] in _DOMAINS


def path_pattern(path: str) -> str:
    """Finds a path that is whole or goes on with another step: not in `tool-extras`, `toolbox` or `sub.example.org`.

    The text comes before the look at what precedes it, so that the search can skip to its first letter.
    """
    text = re.escape(path)
    return rf"{text}(?:(?<![\w-]{text})(?<!\w\.{text})|(?<=\\[nt]{text})|(?<=-[DX]{text}))(?!\w|-\w)"
