"""Generated edits of both sides: a file that comes out clean has every change of both.

The oracle shares no code with syncbot. It keeps each file as a plain model, merges the models, and reads the merged
file back with Python's own parser, with bash, or by splitting lines.
"""

import ast
import copy
import random
import subprocess
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import pytest
import yaml

from syncbot.merge.accounting import gate
from tests.repos import adopt

FILES = 120
CONTRADICTION = object()


def three_way(base, ours, theirs):
    return theirs if ours in (base, theirs) else ours if theirs == base else CONTRADICTION


def by_key(base, ours, theirs):
    merged = {key: three_way(base.get(key), ours.get(key), theirs.get(key)) for key in {*base, *ours, *theirs}}
    return {key: value for key, value in merged.items() if value is not None}


class Python:
    """Imports, and functions whose statements are drawn from so few that both sides often write the same one."""

    suffix = "py"
    MODULES = ("abc", "csv", "json", "math", "os", "re")
    CALLS = tuple(f"print({word!r})" for word in ("free", "flush", "log", "sync", "wait"))

    def start(self, rng):
        functions = {f"job{n}": [f"print({n})", *rng.sample(self.CALLS, 2)] for n in range(rng.randint(1, 4))}
        return {"": [f"import {name}" for name in sorted(rng.sample(self.MODULES, 3))], **functions}

    def edit(self, rng, model):
        name = rng.choice([*model][1:] if rng.random() < 0.6 else [[*model][-1]])
        body, imports = model[name], model[""]
        unused = [call for call in self.CALLS if call not in body] or [f"print({rng.random()})"]
        match rng.randrange(7):
            case 0:
                body.insert(rng.randint(1, len(body)), rng.choice(unused))
            case 1:
                body.append(unused[0])
            case 2 if len(body) > 1:
                del body[rng.randrange(1, len(body))]
            case 3:
                model[name] = model.pop(name)
            case 4:
                model[f"new{rng.randrange(10**6)}"] = [f"print({rng.randrange(10**6)})", unused[0]]
            case 5:
                model[""] = sorted({*imports} ^ {f"import {rng.choice(self.MODULES)}"})
            case 6 if imports:
                lazy = imports.pop(rng.randrange(len(imports)))
                body += [line for line in (lazy, f"print({lazy.split()[1]})") if line not in body]

    def write(self, model):
        functions = (
            f"def {name}():\n" + "".join(f"    {line}\n" for line in body) for name, body in [*model.items()][1:]
        )
        return "\n\n".join(["".join(f"{line}\n" for line in model[""]), *functions])

    def meaning(self, model):
        return {(name, line): 1 for name, body in model.items() for line in body}

    def read(self, files):
        return [self._read(ast.parse(file.read_text()).body) for file in files]

    def _read(self, body):
        found = Counter(("", ast.unparse(node)) for node in body if isinstance(node, ast.Import))
        found.update((node.name, ast.unparse(line)) for node in body for line in getattr(node, "body", ()))
        return dict(found)


class Shell:
    """A continued command. Its last flag has its value on a line of its own."""

    suffix = "sh"
    FLAGS = ("--load", "--port", "--seed", "--size", "--tag", "--top", "--warm")

    def start(self, rng):
        return {flag: str(rng.randrange(3)) for flag in rng.sample(self.FLAGS, 3)} | {"--out": "folder"}

    def edit(self, rng, model):
        items, at = [*model.items()], rng.randrange(len(model))
        fresh = rng.choice([flag for flag in self.FLAGS if flag not in model])
        match rng.randrange(4):
            case 0:
                items.insert(at, (fresh, str(rng.randrange(3))))
            case 1 if at < len(items) - 1:
                del items[at]
            case 2 if at < len(items) - 1:
                items[at] = (items[at][0], str(rng.randrange(3)))
            case 3:
                items[at] = (fresh, items[at][1])
        model.clear()
        model.update(items)

    def write(self, model):
        lines = (f"{flag} \\\n  {value}" if value == "folder" else f"{flag} {value}" for flag, value in model.items())
        return " \\\n  ".join(["record", *lines]) + "\n"

    def meaning(self, model):
        return model

    def read(self, files):
        script = 'record() { echo "$@"; }; for file; do . "$file"; done'
        printed = subprocess.run(["bash", "-c", script, "bash", *files], capture_output=True, text=True).stdout
        return [
            pairs_once(zip(words[::2], words[1::2], strict=False)) for words in map(str.split, printed.splitlines())
        ]


class Requirements:
    suffix = "requirements.txt"
    NAMES = ("attrs", "click", "idna", "numpy", "rich", "six", "tqdm")

    def start(self, rng):
        items = [(name, "==1") for name in rng.sample(self.NAMES, 3)]
        return dict([*items[:2], ("-r", " base.txt"), *items[2:]])

    def edit(self, rng, model):
        items, name = [*model.items()], rng.choice(self.NAMES)
        if name not in model:
            items.insert(rng.randint(0, len(items)), (name, f"=={rng.randrange(3)}"))
        else:
            items = [(key, f"=={rng.randrange(3)}" if key == name else pin) for key, pin in items]
            items = [item for item in items if item[0] != name or rng.random() < 0.5]
        model.clear()
        model.update(items)

    def write(self, model):
        return "".join(f"{name}{pin}\n" for name, pin in model.items())

    def meaning(self, model):
        return {name: pin[2:] for name, pin in model.items() if name != "-r"}

    def read(self, files):
        lines = ([line for line in file.read_text().splitlines() if "==" in line] for file in files)
        return [pairs_once(line.split("==") for line in each) for each in lines]


class Keyed:
    """Entries in an order. Each is a value, a comment above it, and a layout."""

    def start(self, rng):
        return {f"k{number}": (self.value(rng, []), self.remark(rng), False) for number in range(rng.randint(2, 3))}

    def value(self, rng, earlier):
        return str(rng.randrange(10**6))

    def remark(self, rng):
        return rng.choice(["", f"About {rng.randrange(10**6)}."])

    def edit(self, rng, model):
        items, at = [*model.items()], rng.randrange(len(model))
        key, (value, remark, is_wrapped) = items[at]
        match rng.randrange(7):
            case 0 | 1:
                at = rng.choice([at, len(items)])
                items.insert(at, (f"k{rng.randrange(10**6)}", (self.value(rng, [*model][:at]), "", False)))
            case 2 | 3:
                items[at] = (key, (self.value(rng, [*model][:at]), remark, is_wrapped))
            case 4:
                items[at] = (key, (value, self.remark(rng), is_wrapped))
            case 5 if len(items) > 1:
                del items[at]
            case 6:
                items[at] = (key, (value, remark, not is_wrapped))
        model.clear()
        model.update(items)

    def write(self, model):
        entries = (f"# {each[1]}\n" * bool(each[1]) + self.entry(key, *each[::2]) for key, each in model.items())
        return "".join(entries)

    def meaning(self, model):
        return {key: value for key, (value, _, _) in model.items()}


class Module(Keyed):
    """Constants, some of which read an earlier one or draw a ticket, so that their order matters."""

    suffix = "module.py"

    def value(self, rng, earlier):
        number = rng.randrange(10**6)
        return rng.choice([str(number)] * 3 + [f"input({number})", *(f"{key} + {number}" for key in earlier[-1:])])

    def entry(self, key, value, is_wrapped):
        return f"{key} = (\n    {value}\n)\n" if is_wrapped else f"{key} = {value}\n"

    def read(self, files):
        bodies = (ast.parse(file.read_text()).body for file in files)
        return [pairs_once((node.targets[0].id, ast.unparse(node.value)) for node in body) for body in bodies]


class Unended(Module):
    """The same, where a side that wraps the last entry also takes the file's last newline away."""

    suffix = "unended.py"

    def entry(self, key, value, is_wrapped):
        return f"{key} = {value}\n"

    def write(self, model):
        return super().write(model)[: -1 if [*model.values()][-1][2] else None]


class Settings(Keyed):
    suffix = "yaml"

    def entry(self, key, value, is_wrapped):
        return f"{key}:\n  {value}\n" if is_wrapped else f"{key}: {value}\n"

    def read(self, files):
        pages = (yaml.compose(file.read_text()) for file in files)
        return [pairs_once((key.value, value.value) for key, value in getattr(page, "value", ())) for page in pages]


class Page(Keyed):
    suffix = "md"

    def remark(self, rng):
        return ""

    def entry(self, key, value, is_wrapped):
        return f"- {key}: {value}\n"

    def read(self, files):
        return [pairs_once(line[2:].split(": ") for line in file.read_text().splitlines()) for file in files]


def pairs_once(pairs):
    """A key that is given twice has no one meaning, unless both say the same."""
    found = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else "twice"
    return found


class Outcome(NamedTuple):
    wrong: list
    """The versions of each file that came out clean but wrong."""
    clean: int
    settled: dict
    """For each clean file that a resolver settled: its versions, the resolvers, and the lines listed as dropped."""


def merge_generated(kind, seed, folder):
    rng, models = random.Random(seed), {}
    for number in range(FILES):
        base = kind.start(rng)
        models[f"case{number}/a.{kind.suffix}"] = sides = [base, copy.deepcopy(base), copy.deepcopy(base)]
        for side in sides[1:]:
            for _ in range(rng.randint(1, 2)):
                kind.edit(rng, side)
    base, ours, theirs = ({path: kind.write(sides[n]) for path, sides in models.items()} for n in range(3))
    upstream, fork = adopt(folder, base, ours)
    upstream.commit(theirs)

    report = fork.syncbot("merge", "--format", "json").json

    told = {file["path"] for file in report["files"] if file["status"] == "conflict"}
    told |= {each["path"] for each in report["findings"] if each["severity"] == "error"}
    clean = [path for path in models if path not in told]
    results = dict(zip(clean, kind.read([fork.root / path for path in clean]), strict=True))
    wrong = [path for path in clean if results[path] != by_key(*map(kind.meaning, models[path]))]
    versions = {path: (base[path], ours[path], theirs[path], fork.read(path)) for path in clean}
    settled = {
        path: (
            versions[path],
            {each["resolver"] for each in file["resolutions"]},
            {line[2:] for each in report["dropped"] if each["path"] == path for line in each["lines"]},
        )
        for file in report["files"]
        if file["status"] == "resolved" and (path := file["path"]) not in told
    }
    return Outcome([versions[path] for path in wrong], len(clean), settled)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [Python(), Shell(), Requirements()], ids=lambda kind: kind.suffix)
def test_a_clean_file_has_every_change_of_both_sides(kind, seed, tmp_path):
    wrong, clean, settled = merge_generated(kind, seed, tmp_path)

    assert wrong == []
    assert clean > FILES / 3 and settled, "a merge that refuses everything would pass too"


@pytest.mark.parametrize(
    ("kind", "reached"),
    [
        (Module(), {"comments", "neighbours", "insertions"}),
        (Unended(), {"last-newline"}),
        (Settings(), {"comments", "neighbours", "removed"}),
        (Page(), {"page-items"}),
    ],
    ids=lambda each: getattr(each, "suffix", ""),
)
def test_what_a_resolver_settles_is_right_and_what_it_overrules_is_listed(kind, reached, tmp_path):
    outcomes = [merge_generated(kind, seed, tmp_path / str(seed)) for seed in range(2)]
    settled = [each for outcome in outcomes for each in outcome.settled.values()]

    assert [each for outcome in outcomes for each in outcome.wrong] == []
    assert reached <= {name for _, names, _ in settled for name in names}
    for versions, _, listed in settled:
        base, ours, theirs, result = ([line.strip() for line in text.splitlines()] for text in versions)
        assert {*ours, *theirs} - {*base, *result} <= listed, versions
        assert not is_an_order_guessed(base, ours, theirs, result), versions


def is_an_order_guessed(base, ours, theirs, result):
    """Whether each side added a variable that draws a ticket, and no line of the base says which draws first."""
    names = [{line.partition(" ")[0] for line in side} for side in (base, ours, theirs)]
    drawn = [line.partition(" ")[0] if " = input(" in line else "" for line in result if not line.startswith("#")]
    mine, others = names[1] - names[0], names[2] - names[0]
    return any(mine & {*pair} and others & {*pair} for pair in pairwise(drawn))


def test_without_the_gate_the_oracle_finds_wrong_merges(tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "unaccounted", lambda path, versions: [])

    assert any(merge_generated(Python(), seed, tmp_path / str(seed))[0] for seed in range(3))
