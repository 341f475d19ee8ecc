from functools import cache

from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.translator import Translator


@cache
def shipped():
    return Translator(RuleSet(pack_files(["sglang-vllm", "slime-vime"])))


def custom(*entries):
    rules = "".join(f"  - {{id: r{number}, reason: r, {entry}}}\n" for number, entry in enumerate(entries))
    return Translator(RuleSet({"rules.yaml": f"version: 1\nrules:\n{rules}".encode()}))


def translated(path, text, translator=None):
    """The translation, which must not have been rescued by the syntax guard and must not change a second time."""
    translator = translator or shipped()
    result = translator.translate(path, text.encode())
    assert result.notes == ()
    assert translator.translate(path, result.data).data == result.data
    return result.data.decode()


def asked(path, text, translator=None):
    """What the rules want reviewed."""
    firings = (translator or shipped()).translate(path, text.encode()).firings
    return [f"{firing.before} {firing.detail}".strip() for firing in firings if firing.action in ("review", "held")]
