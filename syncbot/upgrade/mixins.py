"""The fork's classes that the engine mixes into one of its own, such as an extension of its worker."""

import re

from syncbot.text.source import SourceTree
from syncbot.upgrade.guide import SourceGuide


def mixin_hosts(files: SourceTree, guide: SourceGuide) -> dict[str, str]:
    """The guide's `mixins`, and each class that the fork gives to one of its `mixin_settings`."""
    hosts = dict(guide.mixins)
    for setting, host in guide.mixin_settings.items():
        given = re.compile(setting.replace("_", "[_-]") + r"""["'\]\s,:=(\\]+(?:default=["']|f["']\{\w+\})?([\w.]+)""")
        for file in files.written_in("python", "shell", "yaml"):
            for value in given.findall(file.text):
                constant = re.search(rf"""\b{re.escape(value)}\s*=[\s(]*["']([\w.]+)["']""", file.text)
                _, dot, name = (constant[1] if constant else value).rpartition(".")
                hosts |= {name: host} if dot else {}
    return hosts
