"""A real upstream, `oak`, and its fork, `elm`, which equals its mirror until a test edits it."""

from textwrap import dedent

import pytest
import yaml

from tests.repos import Repo, adopt

RULES = r"""
version: 1
rules:
  - {id: engine, kind: name, reason: Another engine., from: steam, to: turbo, forms: {STEam: TURBO}, article: a,
     prose: {STEam: tURBO}}
  - {id: credit, kind: protect, reason: Credit stays., pattern: 'ref: STEam|acme/oak/pull/\d+'}
  - {id: image, kind: text, reason: Another registry., pattern: oakhub/oak, to: forest/elm}
  - {id: kill, kind: shell, reason: It has another name., from: [pkill, steam], to: [pkill, -f, turbo serve]}
  - {id: blog, kind: exclude, reason: Their history., scope: /blog/}
  - {id: readme, kind: own, reason: Our words., scope: /README.md}
  - {id: intro, kind: own, reason: Our introduction., scope: /guide.md, sections: [{heading: Intro}]}
"""
UPSTREAM = {
    "oak/__init__.py": "",
    "oak/engine.py": dedent("""\
        import os

        DEBUG = os.environ.get("OAK_DEBUG")


        # ref: STEam
        class STEamEngine:
            def __init__(self):
                self.loads = 0

            def load(self, path):
                self.loads += 1
    """),
    "train.py": "from oak.engine import STEamEngine\n\nSTEamEngine().load(path='a')\n",
    "run.sh": "#!/bin/bash\npkill steam\ndocker run oakhub/oak\n",
    "guide.md": "# Intro\n\nWelcome.\n\n# Use\n\noak drives STEam.\nSee acme/oak/pull/7.\n",
    "README.md": "oak\n",
    "blog/news.md": "News\n",
}


class Side(Repo):
    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write({path: self.read(path).replace(old, new)})


class AuditedFork(Side):
    upstream: Side

    def audit(self, *arguments):
        return self.syncbot("audit", "whole-tree", "--format", "json", *arguments).json

    def findings(self, *arguments):
        """The check, path and subject of each error and warning."""
        found = self.audit(*arguments)["findings"]
        return [(each["check"], each["path"], each["subject"]) for each in found if each["severity"] != "note"]

    def configure(self, **audit):
        config = yaml.safe_load(self.read(".syncbot/config.yaml"))
        self.write({".syncbot/config.yaml": yaml.safe_dump(config | {"audit": audit})})

    def skip_to(self, cutoff):
        """Record a sync that brought nothing over."""
        history = ".syncbot/ledgers/history.yaml"
        self.write({history: f"{self.read(history)}  - cutoff: {cutoff}\n"})


@pytest.fixture
def elm(tmp_path):
    ours = {"README.md": "elm, a fork of oak\n"}
    upstream, adopted = adopt(tmp_path, UPSTREAM, ours, "--rename", "oak=elm", rules=RULES)
    fork = AuditedFork(adopted.root)
    fork.upstream = Side(upstream.root)
    fork.git("config", "user.name", "Tester")
    fork.syncbot("translate", "HEAD", "--out", tmp_path / "mirror")
    fork.commit(Repo(tmp_path / "mirror").files() | ours)
    return fork
