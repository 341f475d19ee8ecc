"""The fork only changed a name to its prose form, in comments, docstrings or documents."""

import re

from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.rules.kinds.name import NameRule
from syncbot.text.language import FREE_TEXT


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    forms = {form: rule.to for rule in site.file.rules.of(NameRule) for form in rule.prose.values()}
    forms = {form: name for form, name in forms.items() if form.lower() == name.lower()}
    if not forms or len(ours) != len(base) or site.language not in ("python", *FREE_TEXT):
        return None
    pattern = re.compile(rf"(?<![\w`./-])(?:{'|'.join(map(re.escape, forms))})(?![\w`/]|\.\w)")
    if any(
        len({pattern.sub(lambda form: forms[form[0]], line) for line in pair}) > 1
        for pair in zip(ours, base, strict=True)
    ):
        return None
    code, position = site.file.code, site.start
    for mine, old in zip(ours, base, strict=True):
        for form in pattern.finditer(mine) if mine != old and site.language == "python" else ():
            if code.is_code(position + form.start()) or code.is_in_short_string(position + form.start()):
                return None
        position += len(mine)
    respelt = dict(zip(base, ours, strict=True))
    return Answer(
        [respelt.get(line, line) for line in theirs],
        "fork",
        "The fork only respelt a name, on lines that upstream changed.",
    )


RESOLVER = Resolver(
    name="spelling",
    settles="The fork only changed a name to its prose form, in a comment, docstring or page.",
    resolve=resolve,
    rank=30,
)
