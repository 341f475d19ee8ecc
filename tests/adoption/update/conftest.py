import shutil

import pytest

from syncbot.system import shipped

SIZE = """\
  - id: size
    kind: flag
    reason: The fork calls it the length.
    from: --size
    to: --length
    examples:
      - {file: run.sh, before: serve --size 1, after: serve --length 1}
"""
SHIPPED = {
    "rules/profiles/motor.yaml": "version: 1\npacks: [motor]\nledgers: motor\nconfig:\n  audit: {skip_paths: [/a/]}\n",
    "rules/motor/flags.yaml": f"version: 1\nrules:\n{SIZE}",
    "ledgers/motor/gaps.yaml": "version: 1\ngaps:\n  - id: G1\n    capability: Flying\n",
}


class Release:
    """What syncbot ships in these tests: one small profile."""

    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new)})

    def append(self, name, text):
        self.write({name: (self.root / name).read_text() + text})


@pytest.fixture
def release(tmp_path, monkeypatch):
    release = Release(tmp_path / "release")
    release.write(SHIPPED)
    shutil.copytree(shipped.shipped("rules", "implied"), release.root / "rules/implied")
    (release.root / "templates").symlink_to(shipped.shipped("templates"))
    monkeypatch.setattr(shipped, "PACKAGE", release.root / "syncbot")
    return release
