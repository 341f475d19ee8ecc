"""The rules that rename one module path, for `init --rename` and `rules learn`."""

from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.kinds.name.module_paths import is_reversed_domain
from syncbot.rules.rule import Example


def module_path_rules(rule_id: str, old: str, new: str, *, moves_folders: bool = True) -> list[NameRule | ModuleRule]:
    """A dotted path also stands for its folders. In Python, an import can spell it in pieces too."""
    reason = f"The fork calls {old} {new}."
    examples = [Example(before=old, after=new)]
    rule = NameRule(id=rule_id, reason=reason, source=old, to=new, match="path", examples=examples)
    is_dotted = "." in old and all(step.isidentifier() for step in f"{old}.{new}".split("."))
    if is_dotted and moves_folders:
        rule.forms = {old.replace(".", "/"): new.replace(".", "/")}
    if "\\" in old:
        rule.forms = {old.replace("\\", "\\\\"): new.replace("\\", "\\\\")}  # as a string spells it
    if not is_dotted or is_reversed_domain(old) or not old.islower():
        return [rule]
    example = Example(before=f"import {old}", after=f"import {new}", file="example.py")
    imports = ModuleRule(
        id=f"{rule_id}-imports", reason=reason, scope=["*.py", "*.pyi"], source=old, to=new, examples=[example]
    )
    return [rule, imports]
