"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.fields import NonEmptyText, TextOrList, check_pattern, listed
from syncbot.rules.kinds.call import CallRule
from syncbot.rules.kinds.env import EnvRule
from syncbot.rules.kinds.exclude import ExcludeRule
from syncbot.rules.kinds.flag import FlagCase, FlagRule
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.kinds.own import OwnRule, Section
from syncbot.rules.kinds.patch import PatchRule
from syncbot.rules.kinds.path import PathRule
from syncbot.rules.kinds.precedence import PrecedenceRule
from syncbot.rules.kinds.protect import ProtectRule
from syncbot.rules.kinds.route import PayloadKey, RouteRule
from syncbot.rules.kinds.shell import ShellRule
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.kinds.watch import WatchRule
from syncbot.rules.rule import Example, Rule, Treatment
from syncbot.rules.rule_file import AnyRule, RuleFile
from syncbot.rules.written import PLACEHOLDER, FlagPlace

__all__ = [
    "PLACEHOLDER",
    "AnyRule",
    "CallRule",
    "EnvRule",
    "Example",
    "ExcludeRule",
    "FlagCase",
    "FlagFamilyRule",
    "FlagPlace",
    "FlagRule",
    "ModuleRule",
    "NameRule",
    "NonEmptyText",
    "OwnRule",
    "PatchRule",
    "PathRule",
    "PayloadKey",
    "PrecedenceRule",
    "ProtectRule",
    "RouteRule",
    "Rule",
    "RuleFile",
    "Section",
    "ShellRule",
    "TextOrList",
    "TextRule",
    "Treatment",
    "WatchRule",
    "check_pattern",
    "listed",
]
