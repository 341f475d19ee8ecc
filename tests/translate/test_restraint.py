"""A rule rewrites what it understands. Anything else stays as upstream wrote it, and is listed."""

import argparse

import pytest

from tests.translate.helpers import asked, custom, shipped, translated

URL = '"http://node:1/flush_cache"'
NEW_URL = '"http://node:1/reset_prefix_cache"'
SPARE = "--sglang-ep-num-redundant-experts"

STAYS = {
    "a default of a lookup": ("a.py", f'u = settings.get("url", {URL})\n'),
    "a key of a cache": ("a.py", f"hit = cache.get({URL})\n"),
    "a client that may be anything": ("a.py", f"def f(client):\n    client.get({URL})\n"),
    "a parameter named like the library": ("a.py", f"def f(requests):\n    requests.get({URL})\n"),
    "a URL among the parameters": ("a.py", f"requests.get(proxy, params={{'to': {URL}}})\n"),
    "a URL that goes elsewhere too": ("a.py", f"u = {URL}\nrequests.get(u)\nurlopen(u)\n"),
    "a URL in another language": ("a.js", f"fetch({URL})\n"),
    "wget": ("a.sh", f"wget -q \\\n  {URL}\n"),
    "a URL in a shell variable": ("a.sh", f'U={URL}\ncurl "$U"\n'),
    "curl with unknown options": ("a.sh", f"curl $OPTIONS {URL}\n"),
    "curl with two URLs": ("a.sh", f"curl {URL} http://node:1/metrics\n"),
    "a page that names the method": ("a.md", "Send `GET /flush_cache` first.\n"),
    "a page's Python": ("a.md", f"```python\nrequests.get(\n    {URL}\n)\n```\n"),
    "a switch set by a variable": ("a.py", 'overrides = {"disable_piecewise_cuda_graph": not fast}\n'),
    "a switch set to zero": ("a.py", 'overrides = {"disable_piecewise_cuda_graph": 0}\n'),
    "a switch that is off in YAML": ("a.yaml", "overrides:\n  disable_piecewise_cuda_graph: no\n"),
    "a size that may be one": ("a.py", 'overrides = {"ep_size": ranks}\n'),
    "a switch that the mapping turns off": ("a.yaml", "overrides:\n  ep_size: 4\n  enable_expert_parallel: false\n"),
    "a key that is fetched": ("a.py", 'overrides = {"tp_size": 2}\nn = overrides.get("tp_size", 1)\n'),
    "a key that is tested on a copy": ("a.py", 'overrides = {"page_size": 2}\nc = dict(overrides)\n"page_size" in c\n'),
    "a key that is a parameter": ("a.py", 'def f(tp_size): ...\noverrides = {"tp_size": 2}\nf(**overrides)\n'),
    "a key that is read in another file": ("a.py", 'n = group.overrides["tp_size"]\n'),
    "a key that is interpolated": ("a.yaml", "overrides:\n  tp_size: 2\ngpus: ${overrides.tp_size}\n"),
    "a key whose new name is taken": ("a.yaml", "overrides:\n  context_length: 2\n  max_model_len: 3\n"),
    "two keys with one new name": ("a.py", 'overrides = {"tp": 2, "tp_size": 4}\n'),
    "an option that is there already": (
        "a.sh",
        "run --sglang-disable-piecewise-cuda-graph --vllm-compilation-config 3\n",
    ),
    "a value among several": ("a.py", 'ok = args.sglang_attention_backend in ("fa3", "triton")\n'),
    "a value compared later": ("a.py", 'd = getattr(args, "sglang_kv_cache_dtype")\nhalf = d == "bf16"\n'),
    "a value without a counterpart": ("a.py", 'ok = "wave" != args.sglang_attention_backend\n'),
    "a value of a folded flag": ("a.py", "ok = args.sglang_speculative_algorithm == chosen\n"),
    "a value in a variable": ("a.sh", "run --sglang-attention-backend $KERNEL\n"),
    "an option with a default": ("a.py", 'p.add_argument("--sglang-attention-backend", default="fa3")\n'),
    "an attribute whose new name is taken": ("a.py", "n = args.sglang_context_length or args.vllm_max_model_len\n"),
    "an option with unseen keywords": ("a.py", 'p.add_argument("--sglang-folder", **k)\nhasattr(a, "sglang_folder")\n'),
    "a flag whose new name is taken": ("a.sh", "run --sglang-context-length 2 --vllm-max-model-len 4\n"),
    "a value in YAML": ("a.yaml", "sglang_kv_cache_dtype: bf16\n"),
    "a route in a query": ("a.sh", 'curl "http://proxy/x?to=http://node/flush_cache"\n'),
    "a continued command in a comment": ("a.sh", f"# wget \\\n#   {URL}\n"),
    "a record": ("a.py", 'cases = [("--sglang-page-size", "8", True)]\n'),
    "a list that is unpacked": ("a.py", 'first, *rest = ["--sglang-enable-metrics", "--b"]\n'),
    "a list that is zipped": ("a.py", 'zip(["--sglang-enable-metrics", "--b"], values)\n'),
    "a switch before false": ("a.sh", "run --sglang-disable-piecewise-cuda-graph false\n"),
    "a key that is spread under another name": (
        "a.py",
        'overrides = {"tp": 2}\no = overrides\ndef f(tp): ...\nf(**o)\n',
    ),
    "a key that a page talks of": ("a.md", "```yaml\noverrides:\n  tp_size: 2\n```\nRaise `tp_size`.\n"),
    "a list that goes on a list for ssh": ("a.py", 'c = ["ssh", host]\nc += ["pkill", "sglang"]\nrun(c)\n'),
    "a function that calls ssh": ("a.sh", 'far() { ssh node "$@"; }\nfar pkill sglang\n'),
    "a size of zero": ("a.sh", "run --sglang-ep-size 0\n"),
    "a size that is not set": ("a.yaml", "overrides:\n  ep_size: null\n"),
    "a switch set by an alias": ("a.yaml", "overrides:\n  disable_piecewise_cuda_graph: *slow\n"),
    "a mapping with an anchor": ("a.yaml", "overrides: &shared\n  context_length: 4\n"),
    "a key beside unseen ones": ("a.py", 'overrides = {**common, "context_length": 4}\n'),
    "a key as a keyword": ("a.py", "overrides = dict(seed=1, context_length=4)\n"),
    "a key that is added": ("a.py", 'overrides = {"tp": 1}\noverrides.update({"seed": 1, "tp": 4})\n'),
    "a key that becomes an attribute": ("a.py", 'overrides = {"tp_size": 2}\nbox = Box(overrides)\nbox.tp_size\n'),
    "a key's value that is compared": ("a.py", 'overrides = {"attention_backend": "fa3"}\nok = used == "fa3"\n'),
    "a list that is indexed": ("a.py", 'c = ["--sglang-page-size", "8", "--b", "1"]\nc[3] = "2"\n'),
    "a list joined by a variable": ("a.py", 'system(SPACE.join(["pkill", "sglang"]))\n'),
    "an array that is split again": ("a.sh", "STOP=(pkill -9 sglang)\n${STOP[@]}\n"),
    "a command in two parts": ("a.sh", 'WHAT="-9 sglang"\npkill $WHAT\n'),
    "a route whose new name is a key": ("a.py", 'a = {\n"/health_generate": 1,\n"/health": 2}\n'),
    "a page's indented command": ("a.md", "    wget \\\n      http://node/flush_cache\n"),
    "all names of a kept module": ("a.py", "from sglang.srt.ops import *\nsglang_pack()\n"),
    "a kept module that is loaded by name": ("a.py", 'm = import_module("sglang.srt.ops")\nm.sglang_pack()\n'),
    "a list that is joined later": ("a.py", 'c = ["pkill", "sglang"]\nrun(" ".join(c), shell=True)\n'),
    "a list for ssh": ("a.py", 'run(["ssh", host, "pkill", "-9", "sglang"])\n'),
    "words after ssh": ("a.sh", "ssh node pkill -9 sglang\n"),
    "words as parameters": ("a.py", 'spawn("pkill", "-9", "sglang")\n'),
    "a variable that is evaluated": ("a.sh", f'A="{SPARE} 2"\nC="run $A"\neval $C\n'),
    "a string that is split later": ("a.py", f'a = "{SPARE} 2"\nrun(a.split())\n'),
    "a result that is split": ("a.py", f'def a():\n    return "{SPARE} 2"\nrun(a().split(None))\n'),
    "an argument that is split": ("a.py", f'def go(n, text):\n    run(text.split(" "))\ngo(1, "{SPARE} 2")\n'),
    "a part of what is split": (
        "a.py",
        f'def a():\n    parts = ["--b 1"]\n    parts.append("{SPARE} 2")\n    return " ".join(parts)\n'
        'c = f"go {a()}"\nrun(re.split(r"\\s+", c))\n',
    ),
    "a path in the home folder": (
        "a.sh",
        "run --sglang-speculative-algorithm EAGLE --sglang-speculative-num-steps 2 "
        "--sglang-speculative-draft-model-path ~/draft\n",
    ),
    "pairs": ("a.py", 'for flag, value in [("--sglang-ep-size", "8"), ("--b", "1")]: ...\n'),
    "the values of a format": ("a.py", 'a = "%s %s" % ("--sglang-page-size", "8")\n'),
    "a field with its string's quote": ("a.py", 'a = f"run --sglang-page-size {sizes["a b"]} --b"\n'),
    "a field over several lines": ("a.py", 'a = f"run --sglang-page-size {sizes["a"\n]} --b"\n'),
    "a variable whose new name is taken": (
        "a.sh",
        "SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN=1 VLLM_ALLOW_LONG_MAX_MODEL_LEN=0 run\n",
    ),
    "a name of a kept module": (
        "a.py",
        "from sglang.srt.ops import (\n    sglang_pack,\n)\nsglang_pack(sglang_mode=1)\n",
    ),
    "a name under an alias": ("a.py", "from sgl_kernel import sglang_pack as pack\n"),
    "attributes of a kept module": ("a.py", 'import sglang.srt.ops as o\no.SGLangPool\ngetattr(o, "sglang_pack")\n'),
    "a kept name on a page": ("a.md", "```python\nfrom sglang.srt.ops import sglang_pack\nsglang_pack()\n```\n"),
    "an entry point in a kept module": ("a.toml", 'pack = "sglang.srt.ops:sglang_pack"\n'),
}

CHANGES = {
    "a session": (
        "a.py",
        f"async def f():\n    async with aiohttp.ClientSession() as s:\n        await s.get(url={URL})\n",
        f"async def f():\n    async with aiohttp.ClientSession() as s:\n        await s.post(url={NEW_URL})\n",
    ),
    "a client on an object": (
        "a.py",
        f"class A:\n    def f(self):\n        self.c = httpx.Client()\n    def g(self): self.c.get({URL})\n",
        f"class A:\n    def f(self):\n        self.c = httpx.Client()\n    def g(self): self.c.post({NEW_URL})\n",
    ),
    "a URL that is also logged": (
        "a.py",
        f"u = {URL}\nlog.info(f'at {{u}}')\nrequests.get(u)\n",
        f"u = {NEW_URL}\nlog.info(f'at {{u}}')\nrequests.post(u)\n",
    ),
    "curl": ("a.sh", f"curl -sf -m 5 \\\n  {URL} > log\n", f"curl -X POST -sf -m 5 \\\n  {NEW_URL} > log\n"),
    "a string beside what is split": (
        "a.py",
        'a = "--sglang-disable-prefill-cuda-graph --b"\nrun(shlex.split(a))\nwords = output_of(a).split()\n',
        'a = "--vllm-compilation-config \'{\\"cudagraph_mode\\":\\"FULL_DECODE_ONLY\\"}\' --b"\n'
        "run(shlex.split(a))\nwords = output_of(a).split()\n",
    ),
    "curl with a method": ("a.sh", f"curl {URL} -X GET\n", f"curl {NEW_URL} -X POST\n"),
    "curl in a list": ("a.py", f'run(["curl", {URL}])\n', f'run(["curl", "-X", "POST", {NEW_URL}])\n'),
    "a URL from a format": ("a.py", 'httpx.get("%s/flush_cache" % b)\n', 'httpx.post("%s/reset_prefix_cache" % b)\n'),
    "a URL that is joined": (
        "a.py",
        'httpx.get(urljoin(b, "flush_cache"))\n',
        'httpx.post(urljoin(b, "reset_prefix_cache"))\n',
    ),
    "curl with a bare host": ("a.sh", "curl localhost/flush_cache\n", "curl -X POST localhost/reset_prefix_cache\n"),
    "a value that stays, and is used elsewhere": (
        "a.yaml",
        "overrides:\n  moe_runner_backend: marlin\nname: marlin\n",
        "overrides:\n  moe_backend: marlin\nname: marlin\n",
    ),
    "a sentence": ("a.md", "Call `/flush_cache` first.\n", "Call `/reset_prefix_cache` first.\n"),
    "a tuple of one": (
        "a.py",
        'a = ("--sglang-cuda-graph-backend-decode", "disabled", "--sglang-cuda-graph-backend-prefill", "disabled")\n',
        'a = ("--vllm-enforce-eager",)\n',
    ),
    "a key and a variable of its name": (
        "a.py",
        'overrides = {"context_length": context_length}\n',
        'overrides = {"max_model_len": context_length}\n',
    ),
    "a list that is run": (
        "a.py",
        'run(["pkill", "sglang"]); " ".join(words)\n',
        'run(["pkill", "-f", "[v]llm serve|VLL[M]::"]); " ".join(words)\n',
    ),
}


@pytest.mark.parametrize(("path", "text"), STAYS.values(), ids=STAYS)
def test_stays_and_is_listed(path, text):
    assert shipped().translate(path, text.encode()).data.decode() == text
    assert asked(path, text)


@pytest.mark.parametrize(("path", "before", "after"), CHANGES.values(), ids=CHANGES)
def test_changes_without_review(path, before, after):
    assert translated(path, before) == after
    assert asked(path, before) == []


CALL = "kind: call, callee: lib.start, to: launch, imports: from rt import launch, keywords: {n: size}"
ROUTE = "kind: route, from: /run, to: /go, payload: {ids: tokens}"


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (CALL, "import lib\ndef launch(): lib.start()\n"),
        (CALL, "import lib\nfrom other import launch\nlib.start()\n"),
        (CALL, "import lib\ndef f(lib): lib.start()\n"),
        (CALL, "import lib\nlib.start(n=1, size=2)\n"),
        (ROUTE, 'b = {"ids": 1}\nprint(b.get("ids"))\npost(u + "/run", json=b)\n'),
        (ROUTE, 'post(u + "/run", json={"ids": 1, "tokens": 2})\n'),
        (ROUTE, 'post(u + "/run", json={"ids": 1, **more})\n'),
        ("kind: module, from: pkg.util.helper, to: lib.aid", "import pkg.util as u\nlib = u.helper()\n"),
        ("kind: flag, from: --old, to: --new", 'p.add_argument("--old")\nprint(options.old)\n'),
        ("kind: flag, from: --old, to: --new", 'p.add_argument("--old")\np.add_argument("--new")\n'),
        ("kind: flag, from: --graphs, to: --eager, switch: true", 'run(["--graphs", "false"])\n'),
    ],
)
def test_a_forks_own_rule_holds_back_too(rule, text):
    assert translated("a.py", text, custom(rule)) == text
    assert asked("a.py", text, custom(rule))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'p.add_argument("--sglang-context-length")\n'),
        ("a.py", "kernel = args.sglang_attention_backend\n"),
        ("a.py", "check(args.sglang_speculative_algorithm)\n"),
        ("a.py", 'connection.run(["pkill", "sglang"])\n'),
        ("a.py", "half = args.sglang_kv_cache_dtype in HALF\n"),
        ("a.py", 'getattr(args, f"sglang_{name}")\n'),
        ("a.py", 'def stop():\n    return ["pkill", "sglang"]\n'),
        ("a.sh", "run --sglang-ep-size $RANKS\n"),
        ("a.sh", f"run {SPARE} $MORE\n"),
        ("a.sh", "run --sglang-kv-cache-dtype $TYPE\n"),
    ],
)
def test_a_change_that_depends_on_more_than_the_file_is_listed(path, text):
    assert "sglang" not in translated(path, text)
    assert asked(path, text)


@pytest.mark.parametrize("definition", ['"--sglang-folder"', '\r\n    "-f",\r\n    "--sglang-folder",\r\n    type=str'])
def test_upstreams_own_option_still_reaches_the_file_that_reads_it(definition):
    files = {"cli.py": f"parser.add_argument({definition})\n", "use.py": "args.sglang_folder"}
    program, *words = translated("run.sh", "train --sglang-folder /data\n").split()
    parser = argparse.ArgumentParser(program)

    exec(translated("cli.py", files["cli.py"]), {"parser": parser})

    assert eval(translated("use.py", files["use.py"]), {"args": parser.parse_args(words)}) == "/data"
    assert asked("cli.py", files["cli.py"])
