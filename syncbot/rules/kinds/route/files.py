"""Tells the last part of a file's path from a route that is spelt the same."""

import re

_REACH = 200
# The text that a route is the end of: a word, or strings and variables that are added up.
_WHOLE = re.compile(r"""(?:\$\([^()]*\)|\{[^{}]*\}|\s*\+\s*|[^\s(),=<>`|;\[\]])*+\Z""")
_WEB_ADDRESS = re.compile(r"(?:https?|wss?)://")
_STARTS_AS_A_PATH = re.compile(r"""[fr]?["']?(?:\.{0,2}/|~|\w+://)|.*[^*]\*\Z""")
_NAMED_AS_A_FOLDER = re.compile(r"(?i)(?:dir(?:ectory|name)?|folder|(?<![a-z])(?:root|home|path|[cp]wd|tmp))(?![a-z])")
_NAMED_AS_AN_ADDRESS = re.compile(r"(?i)ur[li]|host|port(?![a-z])|addr|endpoint")
_TAKES_A_FILE = re.compile(
    r"(?:(?<![A-Za-z_])(?:open|\w*Path|glob|(?:os|osp|shutil)\.(?!environ|getenv)[\w.]+|(?:torch|np|numpy)\.(?:save|load))"
    r"\((?:[^()]|\([^()]*\))*"
    r"""|(?:^|[;&|("'`]|\b(?:then|do|sudo|RUN)\b)[ \t]*"""
    r"(?:cd|ls|mkdir|rm|rmdir|cp|mv|ln|cat|tee|tail|touch|chmod|chown|source|tar|rsync|COPY|ADD|WORKDIR|VOLUME)"
    r" [^\n;&|`()]*"
    r"|(?<=[ \d&])>>? *|\[ -[defsrwx] "
    r"""|(?:(?i:dir|directory|folder|file)|[a-z]Path)["']?(?: *[=:] *)|--[\w-]*(?:dir|folder|file) +)\Z""",
    re.MULTILINE,
)


def may_be_a_file(text: str, start: int) -> bool:
    """Whether the route at an offset ends a path, or is given to something that takes one."""
    before = text[max(0, start - _REACH) : start]
    whole = _WHOLE.search(before)
    assert whole is not None
    if _WEB_ADDRESS.search(whole[0]):
        return False
    if _STARTS_AS_A_PATH.match(whole[0]):
        return True
    if _NAMED_AS_AN_ADDRESS.search(whole[0]):
        return False
    return bool(_NAMED_AS_A_FOLDER.search(whole[0]) or _TAKES_A_FILE.search(before, 0, whole.start()))
