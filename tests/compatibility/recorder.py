"""Records the syncbot that is imported. scripts/record_release.py runs this with a release first on the path."""

import datetime
import importlib
import json
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import yaml

import syncbot
from tests import repos
from tests.compatibility import interface, steps
from tests.compatibility.states import States

RELEASE = Path(syncbot.__file__).parent.parent
SCENARIOS = Path(__file__).parent / "scenarios"
_FOR_THE_RECORDER = ("interrupt", "status", "commit", "save")


class _FixedDate(datetime.date):
    @classmethod
    def today(cls):
        return cls(2020, 1, 1)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True

    def represent_str(self, data):
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _write_yaml(path, data):
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=118)
    path.write_text(f"# Written by scripts/record_release.py. Never edit it: it says what a release did.\n{text}")


def _interrupted(step, fork, copy):
    """Copies the checkout as a kill would leave it, before the last git command that runs under a journal."""
    start = subprocess.Popen.__init__

    def copy_and_start(*arguments, **options):
        if (fork.root / ".git/syncbot/journal.json").exists():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(fork.root, copy)
        start(*arguments, **options)

    with mock.patch.object(subprocess.Popen, "__init__", copy_and_start):
        fork.syncbot(*shlex.split(step["interrupt"]))
    return repos.Repo(copy) if copy.exists() else sys.exit(f"`{step['interrupt']}` wrote no journal")


def _command_of(line, names):
    words = ["syncbot", *shlex.split(line)]
    name = max((name for name in names if words[: len(name.split())] == name.split()), key=len)
    return name.removeprefix("syncbot ") + (" (sarif)" if "sarif" in words else "")


def record_scenario(path, out, scratch):
    """A step has the keys of steps.py, and these.

    interrupt   a command to cut short
    status      the exit status that the step is meant to show, if it is not 0
    commit      a message with which to commit all that has changed
    save        the name under which the result becomes a state
    """
    scenario, states = yaml.safe_load(path.read_text()), States(scratch / "states")
    upstream = repos.Repo(scratch / "upstream")
    for commit in scenario["upstream"]:
        upstream.commit(commit["write"], commit["message"])
        if "tag" in commit:
            upstream.git("tag", commit["tag"])
    states.save_upstream(upstream)
    commands, names = {}, interface.commands()
    for number, step in enumerate(scenario["steps"]):
        fork = steps.prepare(step, states, scratch / str(number))
        if "interrupt" in step:
            fork = _interrupted(step, fork, scratch / f"{number}-interrupted")
        if "run" in step:
            keys, outcome = steps.run(step, fork)
            if outcome["status"] != step.get("status", 0):
                sys.exit(f"`{step['run']}` in {step.get('from')} gave {outcome}")
            recorded = commands.setdefault(_command_of(step["run"], names), {"keys": [], "steps": []})
            recorded["keys"] = sorted({*recorded["keys"], *keys})
            replayed = {key: value for key, value in step.items() if key not in _FOR_THE_RECORDER}
            recorded["steps"].append(replayed | {"outcome": outcome})
        if "commit" in step:
            fork.commit(message=step["commit"])
        if "save" in step:
            states.save(step["save"], fork)
    for recorded in commands.values():
        recorded["keys"] = steps.fullest(recorded["keys"])
    states.write(out / scenario["stream"])
    _write_yaml(out / path.name, {"stream": scenario["stream"], "commands": commands})
    return states, commands


def _module_constants(pattern):
    """The finding names and resolver names are in tables, whose modules differ from release to release."""
    for module in pkgutil.walk_packages(syncbot.__path__, "syncbot."):
        if not module.name.endswith("__main__"):
            for name, value in vars(importlib.import_module(module.name)).items():
                if re.fullmatch(pattern, name):
                    yield from value


def _documented_names():
    """The first column of the table under "Using it as a library". A bare name is in the module of the one before."""
    section = (RELEASE / "docs/architecture.md").read_text().split("## Using it as a library")[1].split("\n## ")[0]
    for cell in re.findall(r"(?m)^\| (`syncbot\..*?) \|", section):
        first, *others = re.findall(r"`([\w.]+)", cell)
        yield from (first, *(f"{first.rpartition('.')[0]}.{name}" for name in others))


def _names_written_into_forks():
    """By module. Where a rule moves a whole module, a fork may use any public name of it."""
    folder, targets = RELEASE / "runtime", set()
    for file in (RELEASE / "rules").glob("*-runtime/*.yaml"):
        for rule in yaml.safe_load(file.read_text())["rules"]:
            if rule["kind"] == "module" and rule.get("to", "").startswith("rollout_runtime."):
                targets.add(rule["to"])
            elif rule["kind"] == "call" and "rollout_runtime" in rule.get("imports", ""):
                targets.add(f"{rule['imports'].split()[1]}.{rule['to']}")
    found = {}
    for target in sorted(targets):
        if source := interface.module_source(folder, target):
            module, names = target, interface.bound_names(source, imported=False)
        else:
            module, _, name = target.rpartition(".")
            # A module that stands for a gap binds no name: it raises.
            names = {name} & interface.bound_names(interface.module_source(folder, module))
        found[module] = sorted({*found.get(module, ()), *(name for name in names if not re.match("_[^_]", name))})
    return found


def _schemas():
    """Of the stored files. The keys of a report are recorded with its command."""
    names = sorted({path.name.split(".")[0] for path in (RELEASE / "schemas").iterdir()} - {"upgrade"})
    return {name: repos.syncbot("schema", name, cwd=RELEASE).json for name in names}


def _used_keys(value, field, known):
    """The definition and key of each value of a file, following a JSON Schema."""
    for inner in field.get("anyOf", ()):
        yield from _used_keys(value, inner, known)
    if isinstance(value, list) and "items" in field:
        for each in value:
            yield from _used_keys(each, field["items"], known)
    elif isinstance(value, dict) and field.get("additionalProperties"):
        for each in value.values():
            yield from _used_keys(each, field["additionalProperties"], known)
    elif isinstance(value, dict) and "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        fields = known[name]["properties"]
        if "kind" not in fields or value.get("kind") in fields["kind"]["enum"]:
            for key, each in value.items():
                yield name, key
                yield from _used_keys(each, fields[key], known)


def _keys_never_stored(schemas, all_states):
    """A key that every kind of rule has need be stored for only one of them."""
    blobs = {each: states for states in all_states for each in states.files()}
    for name, schema in schemas.items():
        known, used = schema["$defs"], set()
        for (path, oid), states in blobs.items():
            if steps.format_of(path) == name:
                used |= set(_used_keys(yaml.safe_load(states.blob(oid)), schema, known))
        kinds = [set(each["properties"]) for each in known.values() if "kind" in each["properties"]]
        shared = set.intersection(*kinds) & {key for _, key in used} - {"kind"} if kinds else set()
        for definition, each in known.items():
            yield from (
                f"{definition}.{key}"
                for key in each["properties"]
                if (definition, key) not in used and key not in shared
            )


def record(out):
    out.mkdir(exist_ok=True)
    schemas, all_states, keys = _schemas(), [], {}
    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(datetime, "date", _FixedDate):
        for path in sorted(SCENARIOS.glob("*.yaml")):
            states, commands = record_scenario(path, out, Path(scratch, path.stem))
            all_states.append(states)
            for name, recorded in commands.items():
                keys[name] = steps.fullest([*keys.get(name, ()), *recorded["keys"]])
        holes = [f"no state stores {key}" for key in _keys_never_stored(schemas, all_states)]
    commands = interface.commands()
    leaves = [name for name in commands if not any(other.startswith(f"{name} ") for other in commands)]
    holes += [f"no step runs {name}" for name in leaves if name.removeprefix("syncbot ") not in keys]
    if holes:
        sys.exit("\n".join([*holes, "Extend tests/compatibility/scenarios/, and record again."]))
    described = {
        "commands": commands,
        "schemas": {name: interface.definitions(schema) for name, schema in schemas.items()},
        "findings": sorted(set(_module_constants(r"MEANINGS|[A-Z]+_FINDINGS"))),
        "resolvers": sorted(set(_module_constants("RESOLVERS"))),
        "python": {name: interface.parameters(name) for name in (*_documented_names(), "syncbot.fork.Fork.mirror")},
        "runtime_exports": sorted(interface.runtime_exports(RELEASE / "runtime")),
        "names_written_into_forks": _names_written_into_forks(),
    }
    _write_yaml(out / "interface.yaml", json.loads(json.dumps(described)))
    print("These were always null or empty, so any keys inside them are not recorded:")
    for name, found in keys.items():
        if empty := [key.partition(":")[0] for key in found if not key.endswith((":str", ":int", ":bool"))]:
            print(f"  {name}: {', '.join(empty)}")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
