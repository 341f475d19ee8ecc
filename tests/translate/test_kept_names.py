"""Where a name rule leaves upstream's spelling, and the look-alikes where it does not."""

import base64
import hashlib

import pytest

from syncbot.git.runner import Git
from syncbot.translate.mirror import Mirror
from tests.repos import Repo
from tests.translate.helpers import asked, custom, translated

RULE = "kind: name, from: heron, to: egret"
NOISE = base64.b64encode(hashlib.sha512(b"noise").digest()[:48]).decode()
KEPT = {
    "legal": [
        ("LICENSE.md", "Heron may be used by anybody.\n"),
        ("third_party/NOTICE.txt", "Made at Heron.\n"),
        ("AUTHORS", "The Heron team\n"),
        ("a.py", "# Copyright 2021 Heron GmbH\r\n"),
        ("a.c", "/*\n * (C) 2019 Heron\n */\n"),
        ("a.py", "# (c) Heron GmbH\n"),
        ("a.html", "<p>&copy; Heron</p>\n"),
        ("a.py", "# Copyright 2019 Somebody\n#           2021 Heron GmbH\n"),
        ("a.go", "// SPDX-FileCopyrightText: Heron and friends\n"),
        ("a.sh", "# Licensed to the owners of\n# Heron under one agreement.\n"),
        ("a.py", '__author__ = "Heron Team"\n'),
        ("pyproject.toml", 'authors = [\n  {name = "Heron Labs"},\n]\n'),
        ("Chart.yaml", "maintainers:\n  - name: Heron Labs\n"),
        ("a.md", "Heron is a trademark of its owner.\n"),
        ("a.md", "Write to help@heron.example for more.\n"),
        ("refs.bib", "% Papers on heron\n"),
        ("a.md", "```\n@misc{heron_2024,\n  title = {{Heron}: wading},\n  note = {heron.sh}\n}\n```\n"),
        ("a.py", 'PAPER = """\n@article{x,\n  title={Heron at scale}\n}"""\n'),
        ("a.md", "# Birds\n\n## Authors\n\n- Ann, of Heron Labs\n\n### Earlier\n\nThe Heron team\n"),
        ("a.md", "## Authors and thanks\n\nThe Heron team\n"),
        ("a.rst", "Maintainers\n-----------\n\nThe Heron team\n"),
        (".github/CODEOWNERS", "* @heron-bot @birds/heron_core\n"),
        (".github/bot.yml", "updates:\n  - reviewers:\n      - birds/heron-core\n"),
    ],
    "addresses": [
        ("a.md", "[docs](https://heron.example/heron/start.html)\n"),
        ("a.py", 'HOME = "https://forge.example/birds/heron"\n'),
        ("a.sh", "git clone git@forge.example:birds/heron.git\n"),
        ("a.md", "Read heron.readthedocs.io first.\n"),
        ("a.py", "# As in birds/heron#41\n"),
        ("a.py", 'HOME = (\n    "https://forge.example/birds/"  # long\n    "heron/tree/"\n    f"{x}/heron"\n)\n'),
        ("a.py", 'HOME = "https://" "heron.example/a"\n'),
        ("a.js", "const home = 'https://forge.example/' +\n  'heron';\n"),
        ("a.sh", "curl https://forge.example/birds/\\\nheron\n"),
        ("a.py", "# See https://forge.example/birds/\n# heron/blob/main/a.py\n"),
        ("a.py", 'HOME = ("forge.org/birds/"\n  "heron")\n'),
        ("a.md", "Call api.heron.app today.\n"),
        ("a.yaml", "host: api.heron.io\n"),
        ("a.py", 'HOST = "eu.heron.cloud:443"\n'),
    ],
    "packages": [
        ("requirements-dev.txt", "flask-heron>=2\n"),
        ("pyproject.toml", 'dependencies = [\n  "types-heron",\n]\n'),
        ("setup.py", 'setup(install_requires=["heron_extras"])\n'),
        ("package.json", '{"dependencies": {"@types/heron": "1"}}\n'),
        ("ci.sh", "pip install -U mock-heron\n"),
        ("ci.sh", "docker pull birds/heron:3\n"),
        ("Gemfile", "gem 'heron-rails'\n"),
        ("a.py", "Model.from_pretrained('birds/heron-7b')\n"),
        ("Dockerfile", "FROM birds/heron:3\n"),
        ("a.sh", "hf download --repo-type dataset birds/heron-7b\n"),
        ("a.md", "`huggingface-cli download birds/Heron-7B`\n"),
        ("a.py", 'fetch(repo_id="birds/heron-7b")\n'),
        ("a.py", 'snapshot_download(\n    "birds/heron-7b",\n)\n'),
        ("a.py", 'add("--model", type=str, default="birds/heron-7b")\n'),
        ("a.sh", 'MODEL_ID="${MODEL_ID:-birds/heron-7b}"\n'),
        ("a.sh", "serve --model birds/heron-7b\n"),
        ("a.sh", "docker run --rm -it --gpus all \\\n  -v a/b:/c -e A='b c' birds/heron bash\n"),
        ("a.py", 'run(["podman", "run", "-d", "birds/heron:3"])\n'),
        ("Dockerfile", "COPY --from=birds/heron /a /a\n"),
        ("a.yaml", "container: birds/heron:3\n"),
        ("a.yaml", "image:\n  repository: birds/heron\n"),
        ("a.py", 'NEEDED = ["heron-kernels>=1"]\n'),
        ("a.py", 'gpu_deps += ["heron_kernels[all] >= 1", "heron-extras"]\n'),
        ("setup.py", 'GPU = ["heron_kernels~=1"]\n'),
        ("a.py", 'metadata.version("heron-kernels")\n'),
        ("a.yaml", "specs:\n  - conda-forge::heron-x\n"),
        ("a.sh", "conda install birds::heron\n"),
        ("a.py", 'Engine("birds/Heron-1.5B-chat")\n'),
        ("a.sh", "docker build . -t birds/heron\n"),
        ("a.toml", 'gpu = ["heron-kernels>=1"]\n'),
        ("a.sh", "conda create -y heron-x\n"),
    ],
    "data": [
        ("uv.lock", 'name = "heron"\n'),
        ("a.html", '<script integrity="sha384-Qm/heron+9x"></script>\n'),
        ("a.py", f'LOGO = "{NOISE}/Heron+{NOISE}"\n'),
        ("a.py", 'PACKET = b"\\x05heron\\x01"\n'),
        ("a.py", 'REPLY = "$5\\r\\nheron\\r\\n"\n'),
        ("a.py", 'KEY = "Qm9v/heron+YmFyxx=="\n'),
        ("SUMS", f"{'ab12' * 16}  heron.tar\n"),
        ("api_pb2.py", "NAME = 'heron'\n"),
        ("a.ipynb", '{"cells": [{"outputs": [{"text": "heron"}]}]}\n'),
        ("key.txt", "-----BEGIN PUBLIC KEY-----\nab/heron/cd\n-----END PUBLIC KEY-----\n"),
        ("model/tokenizer.json", '{"vocab": {"heron": 7}}\n'),
        ("vocab.txt", "heron\n"),
        ("merges.txt", "heron s\n"),
        ("requirements.txt", "heron==1.0 \\\n    --hash=sha256:ab12\n"),
        ("pins.txt", "heron[fast]==1.0 --hash=sha256:ab12\n"),
    ],
    "clashes": [
        ("a.py", "heron_size = 1\negret_size = 2\nprint(heron_size)\n"),
        ("a.py", "SIZES = {'heron': 1, 'egret': 2}\n"),
        ("a.sh", "HERON_DIR=a\nEGRET_DIR=b\nls $HERON_DIR\n"),
        ("a.toml", "[heron]\n[egret]\n"),
        ("a.yaml", "heron: 1\negret: 2\n"),
        ("a.py", "add('--heron-size')\nadd('--egret-size')\nprint(args.heron_size)\n"),
        ("a.sh", "case $1 in\n  heron|crane) a ;;\n  egret|stork) b ;;\nesac\n"),
        ("a.sh", 'if [ "$1" = heron ]; then a; elif [[ $1 == egret* ]]; then b; fi\n'),
        ("a.sh", "if a; then BIRD=heron; else BIRD=egret; fi\n"),
        ("a.sh", "for bird in heron egret; do a; done\n"),
        ("a.yaml", "run: |\n  [ $B = heron ] && a\n  [ $B = egret ] && b\n"),
        ("Dockerfile", "RUN case $B in \\\n  heron|crane) a ;; \\\n  egret) b ;; esac\n"),
        ("a.md", "```sh\ncase $B in\n  heron) a ;;\n\n  egret) b ;;\nesac\n```\n"),
        ("a.yaml", "birds: [heron, egret]\n"),
        ("a.yaml", "- bird: heron\n- bird: egret\n"),
        ("a.md", "Heron is faster\nthan egret.\n"),
        ("a.md", "| bird | speed |\n| - | - |\n| heron | 1 |\n| **Egret** | 2 |\n"),
        ("a.md", "Use `--heron-size` or `--egret-size`.\n"),
        ("a.md", "## Heron\n\nTall.\n\n## Egret\n\nWhite.\n"),
        ("a.py", "# Unlike egret,\n# heron waits.\n"),
        ("a.py", 'print("Choose heron or egret.")\n'),
    ],
}


@pytest.mark.parametrize(("kind", "path", "text"), [(kind, *case) for kind in KEPT for case in KEPT[kind]])
def test_keeps_the_text_unless_the_rule_asks_for_it(kind, path, text):
    assert translated(path, text, custom(RULE)) == text
    assert "heron" not in translated(path, text, custom(f"{RULE}, also_in: [{kind}]")).lower()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "# Copyright Somebody\n# Starts heron\n"),
        ("a.py", "KEY = b'heron:1:a'\n"),
        ("license.py", "import heron\n"),
        ("a.py", "# Copyright 2021 Somebody\n# Heron's helpers\nimport heron\n"),
        ("a.py", 'setup(author=AUTHOR, name="heron", description="Copyright tools")\n'),
        ("a.json", '{"about": "Licensed under MIT", "name": "heron"}\n'),
        ("a.py", 'URL = f"https://forge.example/{heron.path}"\n'),
        ("a.sh", "curl http://localhost:80/heron http://heron:80 https://forge.example/$HERON_PATH\n"),
        ("a.py", 'open("heron://localhost")\n'),
        ("requirements.txt", "heron[fast]>=1\n"),
        ("a.py", 'load("tests/fixtures/heron/Model2_with_long_name/config_v2.json")\n'),
        ("a.py", "# egret_size was never used\nheron_size = 1\n"),
        ("a.md", "heron waits.\n\nAn egret flies.\n"),
        ("a.md", "heron, at https://forge.example/egret\n"),
        ("a.sh", "# no egret\necho 'an egret flies'\nheron start\n"),
        ("a.py", "import heron  # not egret\n"),
        ("a.py", 'get("https://forge.example/", "heron")\nget("http://localhost/" "heron")\n'),
        ("a.sh", 'git clone "https://forge.example/a" "heron"\n'),
        ("a.md", "See https://forge.example/\nheron is there.\n"),
        ("a.md", "## Authors\n\nSee [them](docs/heron.md).\n\n## Use\n\nStart heron.\n"),
        ("CODEOWNERS", "/heron/ @ann\n"),
        ("a.sh", "docker run -v heron/data:/d --name heron-1 alpine heron/run\n"),
        ("a.sh", "serve --model models/heron-7b --image docs/heron.png\n"),
        ("a.py", 'query("heron_size>=1")\ndeps = ["heron_setup"]\n'),
        ("a.cc", "birds::heron();\n"),
        ("tokenizer.py", "import heron\n"),
    ],
)
def test_renames_look_alikes(path, text):
    assert translated(path, text, custom(RULE)) == text.replace("heron", "egret").replace("Heron", "Egret").replace(
        "HERON", "EGRET"
    )


def test_only_the_kept_part_of_a_line_stays():
    text = "heron_port = 1  # https://forge.example/heron/issues/3\n"
    assert translated("a.py", text, custom(RULE)) == text.replace("heron_port", "egret_port")


def test_asks_about_what_the_fork_may_have_its_own_of():
    assert asked("a.md", "https://heron.example/ and https://forge.example/heron/pull/2\n", custom(RULE)) == [
        "heron.example/ the address is not the fork's; a `text` rule can give that"
    ]


def test_an_address_that_a_rule_moved_to_the_fork_is_renamed_to_its_end():
    rules = custom(RULE, "kind: text, pattern: birds/heron, to: marsh/egret")
    assert translated("a.md", "https://forge.example/birds/heron/tree/heron/a.py", rules) == (
        "https://forge.example/marsh/egret/tree/egret/a.py"
    )


def test_a_package_that_another_rule_writes_is_known_to_exist():
    rules = custom(RULE, "kind: text, pattern: hrn-router, to: egret-router")
    assert translated("requirements.txt", "heron-router\n", rules) == "egret-router\n"
    result = rules.translate("a.py", b"from heron_router.main import HeronArgs\n")
    assert (result.data, result.packages) == (b"from egret_router.main import EgretArgs\n", ())


def test_two_old_names_do_not_become_one():
    text = "heron_size = 1\ncrane_size = 2\nheron_age = 3\n"
    rules = custom(RULE, "kind: name, from: crane, to: egret")
    assert rules.translate("a.py", text.encode()).data.decode() == text.replace("heron_age", "egret_age")


def test_an_import_is_renamed_only_if_upstream_has_the_package(tmp_path):
    text = "import heron_own\nfrom heron_other import HeronPool\n\nHeronPool(heron_own.HeronJob)\n"
    commit = Repo(tmp_path).commit({"a.py": text, "src/heron_own/__init__.py": ""})
    assert Mirror(Git(tmp_path), commit, custom(RULE)).read()["a.py"].decode() == (
        "import egret_own\nfrom heron_other import HeronPool\n\nHeronPool(egret_own.EgretJob)\n"
    )


def test_a_clash_in_a_script_leaves_the_paths_free_to_move():
    text = "[ $1 = heron ] || [ $1 = egret ]\npython heron/a.py\npython -m heron.b\n"
    assert translated("a.sh", text, custom(RULE)) == text.replace("heron/", "egret/").replace("heron.", "egret.")


def mirrored(tmp_path, rule, cases, others):
    """In each case, `<name>` must move and the plain name must stay."""
    old, new = rule
    files = {path: text.replace("<", "").replace(">", "") for path, text in cases.items()}
    commit = Repo(tmp_path).commit(files | dict.fromkeys(others, ""))
    found = Mirror(Git(tmp_path), commit, custom(f"kind: name, from: {old}, to: {new}")).translations(cases)
    for path, text in cases.items():
        wanted = text.replace(f"<{old}>", new).replace(f"<{old.title()}>", new.title())
        assert found[path].data.decode() == wanted
        assert any(firing.action == "held" for firing in found[path].firings) == (old in wanted.lower()), path


def test_what_another_package_defines_keeps_its_name(tmp_path):
    cases = {
        "a.py": "from bridge.utils import load_heron\n\nload_heron(<heron>_size=1)\nself.load_<heron>()\n",
        "b.py": "import models.zoo.heron\nfrom models.zoo.heron import (\n    Net,\n    HeronNet as <Heron>Base,\n)\n",
        "c.py": "import models as m\n\nm.zoo.heron.HeronNet(m.x, <heron>.y)\npatch('models.zoo.heron.f')\n",
        "d.py": "from models import HeronNet\n\n__all__ = ['HeronNet']\n\nclass <Heron>Job(HeronNet): ...\n",
        "e.py": "import_module('models.zoo.heron')\n",
        "f.md": "```python\nfrom models import HeronNet\nHeronNet(<heron>)\n```\n",
        "g.py": "from helper import <heron>_a\nfrom tools.run import <heron>_b\nfrom lib._built import <heron>_c\n",
        "h.py": "import pytest\nfrom web.conf import settings\n\npytest.mark.<heron>(settings.<heron>_url)\n",
        "i.yaml": "_target_: models.zoo.heron.Net\nother:\n  _target_: lib.<heron>.Net\n",
        "k.py": "import models\nif a: from nets import heron_net\n\ngetattr(models, 'HeronNet')(heron_net)\n",
        "l.md": "It wraps `zoo.models.heron`, and reads `train.rollout.<heron>`.\n",
        "m.sh": "serve --model heron/big --tokenizer <heron>/words\n",
        "j.md": "Go to heron.ai, or import `<heron>.io`.\n",
    }
    others = ["heron/__init__.py", "heron/io.py", "heron/words/a", "heron/bridge/__init__.py", "heron/bridge/utils.py"]
    others += ["docs/models.md", "examples/models/run.py", "tests/helper.py", "tools/run.py", "src/lib/__init__.py"]
    mirrored(tmp_path, ("heron", "egret"), cases, others)


def test_the_standard_library_keeps_a_word_that_the_project_renames(tmp_path):
    cases = {
        "a.py": "import queue\n\nself.<queue> = queue.Queue()\n\n\ndef f(<queue>: queue.Queue):\n    <queue>.put(1)\n",
        "b.py": "from queue import Queue\nfrom lib.<queue> import Job<Queue>\n\nf(<queue>=Queue())\n",
        "c.py": "import asyncio\nfrom . import <queue>\n\n<queue>.use(asyncio.Queue())\n",
    }
    mirrored(tmp_path, ("queue", "backlog"), cases, ["lib/__init__.py", "lib/queue.py"])
