"""Writes any value into a pipeline so that neither YAML nor the CI service reads it as anything but text."""

import json
import re
from typing import Any

from markupsafe import Markup

from syncbot.text.wording import printable

_BEYOND_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_STRAY_BYTES = re.compile("[\ud800-\udfff]")


def _scalar(text: str) -> str:
    """JSON's strings are YAML's too, once a few more characters are spelt out."""
    quoted = json.dumps(_STRAY_BYTES.sub("\ufffd", text), ensure_ascii=False)
    return _BEYOND_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def for_github(value: Any) -> str:
    """GitHub evaluates `${{` even inside quotes, so that becomes an expression whose value is those characters."""
    if isinstance(value, int):
        return json.dumps(value)
    return _scalar(str(value).replace("${{", "${{ '${{' }}"))


def for_buildkite(value: Any) -> str:
    """Buildkite fills in variables as it uploads. `$$` is a plain `$`, unless a lone backslash pairs with the first."""
    if isinstance(value, int):
        return json.dumps(value)
    paired = re.sub(r"(?<!\\)((?:\\\\)*\\)\$", r"\1\\$", str(value))
    return _scalar(paired.replace("$", "$$"))


def comment(text: str) -> Markup:
    """For the rest of a comment's line."""
    return Markup(printable(text).replace("${{", "$ {{"))
