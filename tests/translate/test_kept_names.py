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
    ],
    "addresses": [
        ("a.md", "[docs](https://heron.example/heron/start.html)\n"),
        ("a.py", 'HOME = "https://forge.example/birds/heron"\n'),
        ("a.sh", "git clone git@forge.example:birds/heron.git\n"),
        ("a.md", "Read heron.readthedocs.io first.\n"),
        ("a.py", "# As in birds/heron#41\n"),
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
    ],
    "clashes": [
        ("a.py", "heron_size = 1\negret_size = 2\nprint(heron_size)\n"),
        ("a.py", "SIZES = {'heron': 1, 'egret': 2}\n"),
        ("a.sh", "HERON_DIR=a\nEGRET_DIR=b\nls $HERON_DIR\n"),
        ("a.toml", "[heron]\n[egret]\n"),
        ("a.yaml", "heron: 1\negret: 2\n"),
        ("a.py", "add('--heron-size')\nadd('--egret-size')\nprint(args.heron_size)\n"),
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
        ("a.md", "heron is no egret\n"),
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
