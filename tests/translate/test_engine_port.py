"""What a word swap, a dropped flag or a copied value would get wrong in a port from one engine to another."""

import pytest

from tests.translate.helpers import asked, shipped, translated

SERVER = "sglang.launch_server"
DROP = "--sglang-page-size 4"


def listed_lines(path, text):
    firings = shipped().translate(path, text.encode()).firings
    return {firing.line for firing in firings if firing.action in ("review", "held")}


def each(*cases):
    return pytest.mark.parametrize(("path", "text"), cases)


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.yaml", f"args:\n  - -m\n  - {SERVER}\n  - --tp\n  - 2\n  - --unheard-of\n", {3, 4, 6}),
        ("a.yaml", f'command: ["python", "-m", "{SERVER}"]\nargs: ["--tp", "2"]\n', {1, 2}),
        ("a.yaml", f"command: >\n  python -m {SERVER} --port 1\n  --tp 2\n", {2, 3}),
        ("a.md", f"```yaml\n- {SERVER}\n- --tp\n```\n", {2, 3}),
        ("a.md", f'```sh\npython -m {SERVER} --port 1 "${{A[@]}}"\n```\n', {2}),
        ("a.json", f'{{"module": "{SERVER}",\n"args": ["--tp", "2"]}}\n', {1, 2}),
        ("a.toml", f'run = ["python", "-m", "{SERVER}", "--tp", "2"]\n', {1}),
        ("Dockerfile", f'ENTRYPOINT ["python", "-m", "{SERVER}"]\n\nCMD ["--model-path", "m"]\n', {1, 3}),
        ("Dockerfile", f"ENTRYPOINT python -m {SERVER} --port 1\n", {1}),
        ("a.sh", f'A=(\n  --unheard-of\n)\n\nother --b\n\npython -m {SERVER} "${{A[@]}}"\n', {2, 7}),
        ("a.sh", f"C=(python -m {SERVER} --port 1)\n\nC+=(--unheard-of)\n", {1, 3}),
        ("a.sh", f'python -m {SERVER} --port 1 "$@"\n', {1}),
        ("a.sh", f"python -m {SERVER} --port 1 $MORE\n", {1}),
        ("a.sh", f"python -m {SERVER} --trust-remote-code $EXTRA_ARGS\n", {1}),
        ("a.sh", f'C="python -m {SERVER} --port 1"\n$C --tp 2\n', {1, 2}),
        ("a.sh", f"python -m {SERVER} --enable-lora ${{N:+--tp $N}}\n", {1}),
        ("a.sh", f"xargs python -m {SERVER} --port 1 < flags\n", {1}),
        ("a.sh", f'cat <<E\ncommand: python -m {SERVER} --port 1\nargs: ["--tp", "2"]\nE\n', {2, 3}),
        ("a.md", f"```\npython -m {SERVER} --port 1\n  --tp 2\n```\n", {2, 3}),
        ("a.sh", f"M={SERVER}\npython -m $M --tp 2\n", {1, 2}),
        ("a.py", f'c = ["python", "-m", "{SERVER}"]\n\nc += ["--unheard-of"]\n\nc.extend(["--tp", n])\n', {1, 3}),
        ("a.py", f'run(["python", "-m", "{SERVER}", "--port", "1", *more])\n', {1}),
        ("a.py", f'run(["python", "-m", "{SERVER}", "--port", "1"] + more)\n', {1}),
        ("a.py", f'c = "python -m {SERVER} --port 1"\nc += " --tp 2"\n', {1, 2}),
        ("a.py", f'run(["python", "-m", "{SERVER}", "--port", str(port), "--tp", "2"])\n', set()),
        ("a.sh", f"python -m {SERVER} --port $PORT --tp 2 > log 2>&1 &\ntrain --dp 2\n", set()),
        ("a.sh", f"# starts {SERVER}\n", set()),
        ("a.md", f"Run `python -m {SERVER}` first.\n\n```sh\npython -m {SERVER} --tp 2\n```\n", set()),
    ],
)
def test_a_server_is_listed_with_the_flags_that_were_not_read(path, text, lines):
    assert listed_lines(path, text) == lines


@each(
    ("requirements.txt", "sglang==0.5.1\n"),
    ("requirements.txt", "sglang>=0.5\n"),
    ("requirements.txt", "sglang != 0.5.1\n"),
    ("requirements.txt", "sglang[all,srt]==0.5.1\n"),
    ("requirements.txt", "sglang[all]\n"),
    ("requirements.txt", "sglang @ git+https://forge.example/a/b.git@abc1234\n"),
    ("a.sh", 'pip install "sglang==${V}"\n'),
    ("a.sh", "pip install sglang-0.5.1-py3-none-any.whl\n"),
    ("a.sh", "SGLANG_COMMIT=abc123\ngit checkout $SGLANG_COMMIT\n"),
    ("a.sh", "SGLANG_PIN=0b3bb0cbe3\n"),
    ("a.sh", "git -C sglang checkout v0.5.1\n"),
    ("a.sh", "cd sglang && git checkout 0b3bb0c\n"),
    ("a.sh", "docker run registry.example/team/sglang:latest\n"),
    ("Dockerfile", "ARG SGLANG_IMAGE_TAG=nightly\nFROM sglang:${SGLANG_IMAGE_TAG}\n"),
    ("a.sh", "docker run slimerl/slime:v0.5.0rc0-cu126\n"),
    ("a.sh", "SGLANG_TARGET_VERSION=$1\n"),
    ("a.toml", 'sglang-router = "0.3"\n'),
    ("a.yaml", "image: team/base:sglang0.5.1\n"),
    ("a.yaml", "image: sglang:v0.5.1-cu126\n"),
    ("a.yaml", "sglang-version: 0.5\n"),
    ("a.toml", 'sglang = "^0.5.1"\n'),
    ("a.toml", 'sglang = { version = "0.5", optional = true }\n'),
    ("a.json", '{"sglang": "0.5.1"}\n'),
    ("a.py", 'MIN_SGLANG_VERSION = "0.5"\n'),
    ("a.py", 'ok = sglang.__version__ >= "0.5"\n'),
    ("a.py", 'ok = version("sglang") >= "0.5"\n'),
)
def test_a_version_of_one_engine_is_no_pin_of_the_other(path, text):
    assert translated(path, text) == text
    assert asked(path, text)


@each(
    ("a.py", 'run(["--sglang-page-size", "4"])\n'),
    ("a.py", 'run(("--sglang-enable-metrics",))\n'),
    ("a.py", f'a += """\nif x; then\n  {DROP}\nfi\n"""\n'),
    ("a.py", 'a = ["--sglang-page-size", "4"][1]\n'),
    ("a.py", f'run(["train", "{DROP}", "b"])\n'),
    ("a.py", f'a = given or "{DROP}"\n'),
    ("a.json", '{"args": ["--sglang-page-size", "4"]}\n'),
    ("a.sh", f'run "{DROP}" b\n'),
    ("a.sh", f'A=({DROP} --b 1)\nrun "${{A[3]}}"\n'),
    ("a.sh", f"A=({DROP} --b 1)\nn=${{#A[@]}}\n"),
    ("a.sh", "bash <<E\nif x; then\n  --sglang-enable-metrics\nfi\nE\n"),
    ("a.yaml", f"env:\n  {DROP}\nb: 1\n"),
    ("a.yaml", f'args:\n  - "{DROP}"\n'),
    ("a.toml", f'args = ["{DROP}"]\n'),
)
def test_a_flag_stays_where_its_place_cannot_be_empty(path, text):
    assert translated(path, text) == text
    assert asked(path, text)


@pytest.mark.parametrize(
    ("path", "before", "after", "is_listed"),
    [
        ("a.py", 'overrides = {"page_size": 4}\n', "overrides = {}\n", True),
        ("a.py", 'a = ["--sglang-page-size", "4", "--sglang-enable-metrics"]\n', "a = []\n", True),
        ("a.py", f'a = "{DROP} "\n', 'a = ""\n', True),
        ("a.sh", f"A=({DROP})\n", "A=()\n", True),
        ("a.sh", 'A="--sglang-ep-size 1"\n', 'A=""\n', True),
        ("a.py", 'a += ["--sglang-page-size", "4"]\n', "a += []\n", False),
        ("a.py", 'a.extend(["--sglang-page-size", "4"])\n', "a.extend([])\n", False),
        ("a.py", f'a += "{DROP} "\n', 'a += ""\n', False),
        ("a.sh", f"if x; then A+=({DROP}); fi\n", "if x; then A+=(); fi\n", False),
        ("a.sh", f'A+=" {DROP}"\n', 'A+=" "\n', False),
        ("a.md", f"```sh\n{DROP}\n```\n", "```sh\n```\n", False),
        ("a.sh", f"# {DROP}\nrun\n", "run\n", False),
    ],
)
def test_an_emptied_value_is_listed_unless_it_only_adds(path, before, after, is_listed):
    assert translated(path, before) == after
    assert bool(asked(path, before)) == is_listed


@each(
    ("a.sh", "killall -9 sglang\n"),
    ("a.sh", "pkill -f sglang\n"),
    ("a.sh", "pkill -9 -f 'sglang::scheduler'\n"),
    ("a.sh", 'pkill -u root -f "python -m sglang"\n'),
    ("a.sh", "ps -ef | grep -v grep | awk '/sglang/ {print $2}'\n"),
    ("a.sh", "for name in ray sglang; do pkill $name; done\n"),
    ("a.sh", "python -m sglang_router.launch_server --tp 2\n"),
    ("a.py", 'sgl = import_module("sglang")\n'),
    ("a.sh", "pkill -KILL sglang\n"),
    ("a.sh", "kill $(pgrep -f sglang)\n"),
    ("a.sh", "ps aux | grep '[s]glang'\n"),
    ("a.py", 'run([\n    "pkill",\n    "-f",\n    "sglang",\n])\n'),
    ("a.py", 'found = "sglang" in process.name()\n'),
    ("a.py", "import sglang as sgl\nsgl.Engine()\n"),
    ("a.py", "import os, sglang as sgl\n"),
    ("a.py", "import sglang\nsglang.Engine()\n"),
    ("a.py", "from sglang import Engine\n"),
    ("a.py", "from sglang.utils import wait_for_server\n"),
    ("a.sh", "python -m sglang.bench_serving\n"),
    ("a.sh", "sglang serve --model-path m\n"),
    ("a.sh", "cp fix.py $SITE/sglang/srt/layers/sglang_ops.py\n"),
    ("a.sh", "pip install -e /src/sglang/python\n"),
    ("a.md", "See `python/sglang/version.py`.\n"),
    ("a.py", 'folder = root / "sglang" / "srt"\n'),
    ("a.py", 'ok = name.startswith("SGLANG_USE_")\n'),
    ("a.py", 'name = f"SGLANG_ENABLE_{feature}"\n'),
    ("a.sh", "unset ${!SGLANG_USE_@}\n"),
)
def test_what_only_upstreams_engine_has_keeps_its_name(path, text):
    assert translated(path, text) == text
    assert asked(path, text)


@each(
    ("a.py", 'own = {k[7:]: v for k, v in given if k.startswith("sglang_")}\n'),
    ("a.py", 'PREFIX = "sglang_router_"\nname = key[14:]\n'),
    ("a.py", 'ok = flag[:9] == "--sglang-"\n'),
    ("a.py", 'own = [k[6:] for k in given if k.startswith("SLIME_")]\n'),
    ("a.sh", '[[ $a == --sglang-* ]] && name="${a:9}"\n'),
    ("a.py", 'passed = [k for k in environ if k.startswith("SGLANG_")]\n'),
    ("a.py", 'ok = name.startswith("SGLANG_USE")\n'),
    ("a.yaml", "pass: [SGLANG_*]\n"),
    ("a.sh", "env | grep ^SGLANG_\n"),
)
def test_a_prefix_is_listed_where_its_length_or_its_reach_counts(path, text):
    assert 1 in listed_lines(path, text)


@each(
    ("a.py", 'name = key.removeprefix("sglang_")\n'),
    ("a.py", "from slime.rollout import sglang_rollout\nn = args.sglang_weight_version\n"),
    ("a.py", "with Fake() as sglang:\n    sglang.requests.clear()\n"),
    ("a.sh", "SGLANG_HOST=127.0.0.1\nSGLANG_SHARE=0.85\nSGLANG_LIMIT=10000000\ntail sglang.log\n"),
    ("a.sh", "pkill -9 sglang; pkill -9 ray; echo sglang is gone\ncurl http://sglang:30000/health\n"),
    ("a.md", "sglang:num_running_reqs counts what an SGLang checkout runs.\n"),
)
def test_plain_names_are_still_swapped(path, text):
    assert "sglang" not in translated(path, text).lower()
    assert asked(path, text) == []


@each(
    ("a.py", 'router = open("/generate")\n'),
    ("a.py", 'open(f"{engine}/generate")\n'),
    ("a.py", 'os.path.join(\n    top,\n    "/health_generate",\n)\n'),
    ("a.py", 'Path(top + "/pause_generation").touch()\n'),
    ("a.py", 'engine.log = f"/data/{run}/generate"\n'),
    ("a.py", 'engine.log = "/data" + "/generate"\n'),
    ("a.py", 'f(f"{engine_dir}/generate")\n'),
    ("a.py", 'engine.start(log_file="/generate")\n'),
    ("a.sh", "run ${ENGINE_ROOT}/generate\n"),
    ("a.sh", 'run "$OUT_DIR"/health_generate\n'),
    ("a.sh", "run ~/health_generate\n"),
    ("a.sh", "run s3://bucket/health_generate\n"),
    ("a.sh", "mkdir -p $ENGINE/generate\n"),
    ("a.sh", "engine > /generate\n"),
    ("a.sh", "engine --output-dir /generate\n"),
    ("a.sh", "engine /data/generate\n"),
    ("a.yaml", "mountPath: /health_generate\n"),
)
def test_a_file_is_no_route(path, text):
    assert translated(path, text) == text


@each(
    ("a.py", 'urlopen(f"{base_url}/health_generate")\n'),
    ("a.py", 'get(os.path.expandvars("http://$HOST/health_generate"))\n'),
    ("a.sh", 'cat log; curl "$URL/health_generate" > out\n'),
    ("a.yaml", "httpGet:\n  path: /health_generate\n"),
)
def test_a_route_near_files_is_still_one(path, text):
    assert translated(path, text) == text.replace("health_generate", "health")


@each(
    ("a.sh", "run --sglang-chunked-prefill-size -1\n"),
    ("a.sh", "run --sglang-chunked-prefill-size=0\n"),
    ("a.py", 'run(["train", "--sglang-chunked-prefill-size", "-1"])\n'),
    ("a.yaml", "overrides:\n  chunked_prefill_size: -1\n"),
    ("a.yaml", 'args:\n  - --sglang-chunked-prefill-size\n  - "-1"\n'),
    ("Dockerfile", 'CMD ["--sglang-chunked-prefill-size", "-1"]\n'),
    ("a.yaml", "args: [--sglang-dp, 2, --sglang-dp-size, 4]\n"),
    ("a.sh", "run --sglang-dp 2 --sglang-dp-size 4\n"),
    ("a.py", 'run(["train", "--sglang-pp-size", "2", "--sglang-pipeline-parallel-size", "2"])\n'),
)
def test_a_flag_stays_with_a_value_or_a_twin_that_the_fork_would_misread(path, text):
    assert translated(path, text) == text
    assert asked(path, text)


@pytest.mark.parametrize("flags", ["--chunked-prefill-size -1", "--tp 2 --tp-size 2", "--model a --model-path b"])
def test_a_servers_flag_stays_likewise(flags):
    text = f"python -m {SERVER} {flags}\n"

    assert translated("a.sh", text).endswith(f" {flags}\n")
    assert asked("a.sh", text)


@each(
    ("a.sh", "run --sglang-chunked-prefill-size $CHUNK\n"),
    ("a.py", "is_off = args.sglang_chunked_prefill_size == -1\n"),
    ("a.py", 'p.add_argument("--sglang-chunked-prefill-size", default=-1)\n'),
)
def test_a_value_that_may_be_such_a_one_is_listed(path, text):
    assert asked(path, text)


def test_a_switch_that_a_fold_sets_is_not_written_twice():
    assert (
        translated("a.sh", "run --sglang-ep-size 2 --sglang-enable-ep-moe\n") == "run --vllm-enable-expert-parallel\n"
    )
    assert asked("a.yaml", "overrides:\n  ep_size: 2\n  enable_ep_moe: false\n")
