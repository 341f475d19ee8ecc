"""Generated commands and calls are run against a recorder, before and after translation, and must mean the same.

`in_forks_terms` is the oracle. It knows only its own tables, and nothing of how syncbot reads or writes a file.
"""

import json
import random
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.translate.helpers import shipped

RENAMED = {
    "pp-size": "pipeline-parallel-size",
    "context-length": "max-model-len",
    "disable-cuda-graph": "enforce-eager",
}
KERNELS = {"fa3": "FLASH_ATTN", "triton": "TRITON_ATTN"}
ROUTES = {"flush_cache": ("POST", "reset_prefix_cache"), "health_generate": (None, "health")}
SETTINGS = {
    "pp-size": ["2"],
    "context-length": ["4096"],
    "page-size": ["16"],
    "ep-size": ["1"],
    "grammar-backend": ["outlines"],
    "disable-radix-cache": [],
    "attention-backend": list(KERNELS),
    "enable-metrics": [],
    "disable-cuda-graph": [],
    "disable-piecewise-cuda-graph": [],
}


def settings_in_forks_terms(name, value):
    if name in ("page-size", "enable-metrics") or (name, str(value)) == ("ep-size", "1"):
        return []
    if name == "grammar-backend":
        return [("structured-outputs-config", {"backend": value})]
    if name == "disable-radix-cache":
        return [("enable-prefix-caching", not value)]
    if name == "disable-piecewise-cuda-graph":
        return [("compilation-config", {"cudagraph_mode": "FULL_DECODE_ONLY"})] if value else []
    return [(RENAMED.get(name, name), KERNELS[value] if name == "attention-backend" else value)]


def in_forks_terms(record):
    program, *words = record
    if program == "pkill":
        return ["pkill", *words[:-1], "-f", "[v]llm serve|VLL[M]::"]
    if program == "request":
        host, _, route = words[1].rpartition("/")
        method, route = ROUTES[route]
        return ["request", method or words[0], f"{host}/{route}"]
    if program == "configure":
        pairs = (
            pair for key, value in words[0].items() for pair in settings_in_forks_terms(key.replace("_", "-"), value)
        )
        return ["configure", {name.replace("-", "_"): value for name, value in pairs}]
    if program != "train":
        return record
    result, rest = ["train"], iter(words)
    for word in rest:
        name = word.removeprefix("--sglang-")
        if name == word:
            result.append(word)
            continue
        for new, value in settings_in_forks_terms(name, next(rest) if SETTINGS[name] else True):
            text = json.dumps(value, separators=(",", ":")) if isinstance(value, dict) else value
            result += [f"--{'no-' * (not value)}vllm-{new}"] if isinstance(value, bool) else [f"--vllm-{new}", text]
    return result


# The shell has no PATH, so it can start nothing but these functions and itself.
RECORDERS = r"""
record() { printf '%s\037' "$@"; printf '\036'; }
train() { record train "$@"; }
pkill() { record pkill "$@"; }
curl() {
  local method=GET url
  while (($#)); do case $1 in -X) method=$2; shift ;; http*) url=$1 ;; esac; shift; done
  record request "$method" "$url"
}
bash() { "$BASH" "$@"; }
ssh() { shift; "$BASH" -c "$*"; }
export -f record train pkill curl bash ssh
"""


def run_shell(script, folder):
    command = [shutil.which("bash"), "--norc", "-c", RECORDERS + script]
    done = subprocess.run(
        command, env={"PATH": str(folder)}, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return [each.split("\037")[:-1] for each in done.stdout.split("\036")[:-1]] + ([done.stderr] if done.stderr else [])


def run_python(source, folder):
    """The code gets no `import`, so that these stand-ins are all that it can reach."""
    records = []

    def run(command, shell=False):
        if shell:
            records.extend(run_shell(command, folder))
        elif command[0] in ("ssh", "curl"):
            records.extend(run_shell(shlex.join(command), folder))
        else:
            records.append(list(command))

    def send(method, url, timeout=None):
        records.append(["request", method, url])

    http = SimpleNamespace(get=lambda url, **_: send("GET", url), post=lambda url, **_: send("POST", url), request=send)
    http.Session = lambda: http
    names = {"run": run, "requests": http, "shlex": SimpleNamespace(join=shlex.join, split=shlex.split)}
    names |= {"configure": lambda values: records.append(["configure", values]), "table": {}}
    names |= {"show": lambda value: records.append(["show", value]), "fetch": http.get}
    names["parse"] = lambda words: SimpleNamespace(
        **{flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    )
    exec(source, {"__builtins__": {"str": str, "getattr": getattr, "vars": vars}, **names})
    return records


def some_settings(rng):
    names = rng.sample(sorted(SETTINGS), rng.randint(1, 3))
    return [(name, rng.choice(SETTINGS[name]) if SETTINGS[name] else None) for name in names]


def some_command(rng):
    """Its words, and the value of `N` that any word `@` stands for."""
    kind = rng.random()
    if kind < 0.15:
        return ["pkill", *rng.choice([[], ["-9"]]), "sglang"], ""
    if kind < 0.3:
        return ["curl", *rng.choice([[], ["-sf"], ["-X", "GET"]]), f"http://node/{rng.choice(sorted(ROUTES))}"], ""
    words, variable = ["train"], ""
    for name, value in some_settings(rng):
        if value and not variable and rng.random() < 0.2:
            variable, value = value, "@"
        words += [f"--sglang-{name}", *([value] if value else []), *rng.choice([[], [], ["--lr", "1e-6"]])]
    return words, variable


def some_script(rng):
    words, variable = some_command(rng)
    program, *rest = [rng.choice(["$N", "${N}"]) if word == "@" else word for word in words]
    tail = " ".join(rest)
    line, continued = f"{program} {tail}", " \\\n  ".join([program, *rest])
    array = "A=(\n  " + rng.choice([" ", "\n  "]).join(rest) + "\n)\n"
    shapes = [
        line,
        continued,
        f"if true; then {line} || true; fi",
        f"f() {{\n  {continued}\n}}\nf",
        f'{array}{program} "${{A[@]}}"',
        f"{array}{program} ${{A[@]}}",
        f'{array}ssh node {program} "${{A[@]}}"',
        f'{array}bash -c "{program} ${{A[*]}}"',
        f"C=({line})\n${{C[@]}}",
        f'C=({line})\n"${{C[@]}}"',
        f'bash -c "{continued}"',
        f"bash -c '{line}'",
        f'ssh node "true && {line}"',
        f"ssh node \"bash -c '{line}'\"",
        f"ssh node {line}",
        f'far() {{ ssh node "$@"; }}\nfar {line}',
        f"eval {line}",
        f'eval "{line}"',
        f"bash <<END\n{line}\nEND",
        f"bash <<'END'\n{continued}\nEND",
        f'A="{tail}"\n{program} $A',
        f'A="{tail}"\nbash -c "{program} $A"',
        f'A="{tail}"\nbash <<END\n{program} $A\nEND',
        f'C="{line}"\n$C',
        f'C="{line}"\neval "$C"',
    ]
    return f"export N={variable}\n{rng.choice(shapes)}\n"


def some_command_in_python(rng):
    words, variable = some_command(rng)
    items = ["str(n)" if word == "@" else json.dumps(word) for word in words]
    gap = rng.choice([", ", ",\n    "])
    listed, tail = gap.join(items), gap.join(items[1:]) + "," * (len(items) == 2)
    prefix = "f" if variable else ""
    line, options = (" ".join(part).replace("@", "{n}") for part in (words, words[1:]))
    adjacent = "\n    ".join(f'{"f" * (word == "@")}"{word.replace("@", "{n}")} "' for word in words)
    shapes = [
        f"run([{listed}])",
        f"run(({listed}))",
        f"c = [{items[0]}]\nc.extend(({tail}))\nrun(c)",
        f"c = [{items[0]}]\nc += [{tail}]\nrun(c)",
        f'run(" ".join([{listed}]), shell=True)',
        f'c = [{listed}]\nrun(" ".join(c), shell=True)',
        f'gap = " "\nrun(gap.join([{listed}]), shell=True)',
        f"run(shlex.join([{listed}]), shell=True)",
        f'run(["ssh", "node", {listed}])',
        f'run(["ssh", "node", {prefix}"{line}"])',
        f'run({prefix}"{line}", shell=True)',
        f'run({prefix}"""\n{line}\n""", shell=True)',
        f"run(\n    {adjacent},\n    shell=True)",
        f"run({prefix}\"bash -c '{line}'\", shell=True)",
        f'run({prefix}"{line}".split())',
        f'run(shlex.split({prefix}"{line}"))',
        f'c = {prefix}"{line}"\nrun(c.split())',
        f'def c():\n    return {prefix}"{line}"\nrun(c().split())',
        f'def go(c):\n    run(c.split())\ngo({prefix}"{line}")',
        f'a = {prefix}"{options}"\nrun(f"{words[0]} {{a}}", shell=True)',
        f'a = {prefix}"{options}"\nrun(f"bash -c \'{words[0]} {{a}}\'", shell=True)',
        f'c = {prefix}"{line}"\nrun("bash -c \'%s\'" % c, shell=True)',
        f'run("bash -c \'" + {prefix}"{line}" + "\'", shell=True)',
        f'run("{line}".format(n=n), shell=True)',
    ]
    return f"n = {variable!r}\n{rng.choice(shapes)}\n"


def some_overrides(rng):
    pairs, variable = {}, None
    for name, text in some_settings(rng):
        value = rng.random() < 0.6 if text is None else int(text) if text.isdigit() else text
        is_variable = variable is None and rng.random() < 0.2
        variable = value if is_variable else variable
        pairs[name.replace("-", "_")] = "n" if is_variable else json.dumps(value) if text else repr(value)
    display = ", ".join(f'"{key}": {value}' for key, value in pairs.items())
    key = rng.choice(sorted(pairs))
    read = rng.choice(["0"] * 6 + [f'overrides["{key}"]', f'overrides.get("{key}")', f'"{key}" in overrides'])
    return f"n = {variable!r}\noverrides = {{{display}}}\nshow({read})\nconfigure(overrides)\n"


def some_attribute(rng):
    plain = [("context-length", "9"), ("max-running-requests", "4"), ("dtype", "half"), ("dist-timeout", "60")]
    name, value = rng.choice([*plain * 2, ("attention-backend", "fa3"), ("kv-cache-dtype", "bf16"), ("page-size", "8")])
    field = name.replace("-", "_")
    reads = [f"args.sglang_{field}", f'getattr(args, "sglang_{field}", None)', f'vars(args).get("sglang_{field}")']
    read = rng.choice([*reads * 2, f'getattr(args, "sglang_" + "{field}", None)'])
    use = rng.choice([f'show({read} == "{value}")', f'v = {read}\nshow(v in ("{value}", "other"))'])
    return f'args = parse(["--sglang-{name}", "{value}"])\n{use}\n'


def some_request(rng):
    route = rng.choice(sorted(ROUTES))
    url = rng.choice([f'"http://node/{route}"', f'f"{{base}}/{route}"', f'base + "/{route}"'])
    shapes = [
        f"requests.get({url})",
        f"requests.post({url}, timeout=1)",
        f'requests.request("GET", {url})',
        f"s = requests.Session()\ns.get(url={url})",
        f"def f():\n    u = {url}\n    requests.get(u)\nf()",
        f"u = {url}\nrequests.get(u)\nfetch(u)",
        f'requests.get(table.get("url", {url}))',
        f"show(table.get({url}))",
        f"fetch({url})",
    ]
    return f'base = "http://node"\n{rng.choice(shapes)}\n'


@pytest.mark.parametrize(
    ("generate", "path", "run", "count"),
    [
        (some_script, "a.sh", run_shell, 300),
        (some_command_in_python, "a.py", run_python, 300),
        (some_overrides, "a.py", run_python, 300),
        (some_attribute, "a.py", run_python, 150),
        (some_request, "a.py", run_python, 100),
    ],
)
def test_what_is_not_listed_means_the_same(generate, path, run, count, tmp_path):
    rng, unlisted = random.Random(7), 0
    for _ in range(count):
        before = generate(rng)
        result = shipped().translate(path, before.encode())
        if result.notes or any(firing.action in ("review", "held") for firing in result.firings):
            continue
        unlisted += 1
        after, records = result.data.decode(), run(before, tmp_path)

        assert records, before
        assert run(after, tmp_path) == list(map(in_forks_terms, records)), f"{before}\nbecame\n{after}"
    assert unlisted > count / 3
