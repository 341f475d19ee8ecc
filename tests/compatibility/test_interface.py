"""What a release offered is all still there. A later one may add to it."""

import pytest

from syncbot.audit.patches.audit import PATCH_FINDINGS
from syncbot.audit.prs.audit import PR_FINDINGS
from syncbot.review.checks import LEDGER_FINDINGS
from tests.compatibility import interface
from tests.compatibility.releases import HERE, RELEASES, recorded
from tests.repos import syncbot

pytestmark = pytest.mark.parametrize("release", RELEASES)

# These defaults moved to the profiles. The `ci matrix` steps show that a config without them gives the same matrix.
MOVED_DEFAULTS = ("ListKeys",)


def narrowed(place, released, today):
    """How an option, an argument or a key of a file now takes less than it did, or means something else."""
    if today is None:
        return [f"{place} is gone"]
    faults = {
        "is now required": today.get("required") and not released.get("required"),
        "takes other values": today.get("takes")
        not in (released.get("takes"), released.get("takes") == "one" and "many"),
        "has lost choices": "choices" in today and not set(released.get("choices", [None])) <= set(today["choices"]),
        "has another default": "default" in released and released["default"] != today.get("default"),
    }
    return [f"{place} {fault}" for fault, is_so in faults.items() if is_so]


def narrowed_all(place, released, today):
    if today is None:
        return [f"{place} is gone"]
    added = [f"{place} {key} is new and required" for key in today.keys() - released if today[key].get("required")]
    return added + [fault for key in released for fault in narrowed(f"{place} {key}", released[key], today.get(key))]


def test_commands_options_and_arguments(release):
    today, faults = interface.commands(), []
    released = recorded(release, "interface")["commands"]

    assert released.keys() - today.keys() == set()
    for name, command in released.items():
        faults += narrowed_all(name, command["options"], today[name]["options"])
        arguments = (dict(enumerate(each["arguments"], 1)) for each in (command, today[name]))
        faults += narrowed_all(f"{name}, argument", *arguments)
    assert faults == []


def test_the_definitions_keys_choices_and_defaults_of_each_schema(release, tmp_path):
    faults = []

    for name, released in recorded(release, "interface")["schemas"].items():
        today = interface.definitions(syncbot("schema", name, cwd=tmp_path).json)
        for definition, keys in released.items():
            kept = {key: {} for key in keys} if definition in MOVED_DEFAULTS else keys
            faults += narrowed_all(f"{name}: {definition}", kept, today.get(definition))

    assert faults == []


def test_finding_names(release, tmp_path):
    of_the_audit = syncbot("audit", "checks", "--format", "json", cwd=tmp_path).json["checks"]

    today = {*of_the_audit, *PATCH_FINDINGS, *PR_FINDINGS, *LEDGER_FINDINGS}

    assert set(recorded(release, "interface")["findings"]) - today == set()


def test_resolver_names(release, states_of, tmp_path):
    fork = states_of(release, "ported").restore("ready", tmp_path)
    without = [f"--without={name}" for name in recorded(release, "interface")["resolvers"]]

    known = fork.syncbot("merge", "--dry-run", *without)

    assert known.status == 1, known.err
    assert fork.syncbot("merge", "--dry-run", "--without=unheard-of").status == 2


def test_documented_python_names_take_the_same_parameters(release):
    for name, released in recorded(release, "interface")["python"].items():
        today = interface.parameters(name)
        by_position = [each for each in released if each["kind"] != "KEYWORD_ONLY"]

        assert today[: len(by_position)] == by_position, name
        assert [each for each in released if each not in today] == [], name
        assert [each for each in today if each not in released and "default" not in each] == [], name


def test_what_the_runtime_exports(release):
    runtime = HERE.parents[1] / "runtime"
    today = interface.runtime_exports(runtime)

    for name in recorded(release, "interface")["runtime_exports"]:
        assert name in today
        assert name in interface.bound_names(interface.module_source(runtime, today[name]))


def test_the_runtime_has_what_the_released_rules_wrote_into_forks(release):
    for module, names in recorded(release, "interface")["names_written_into_forks"].items():
        source = interface.module_source(HERE.parents[1] / "runtime", module)

        assert source, f"{module} is gone"
        assert set(names) - interface.bound_names(source) == set(), module
