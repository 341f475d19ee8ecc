"""syncbot works when installed away from its checkout, from a wheel and from a git URL alike."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.repos import Repo

ROOT = Path(__file__).parent.parent


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=["wheel", "git URL"])
def installed(request, tmp_path):
    """The command in a new environment, which borrows its dependencies, but not syncbot, from this one."""
    source = Repo(tmp_path / "source")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (source.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source.root / name)
    source.commit()
    pip = [sys.executable, "-m", "pip", "--quiet"]
    target = f"git+{source.root.as_uri()}"
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source.root)
        (target,) = tmp_path.glob("syncbot-*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(*pip, "--python", venv / "bin/python", "install", "--no-deps", target)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source.root)
    assert run(venv / "bin/python", "-c", "import syncbot; print(syncbot.__file__)", cwd=tmp_path).startswith(str(venv))
    return venv / "bin/syncbot"


def test_the_demo_and_a_new_fork_on_the_runtime(installed, tmp_path):
    assert run(installed, "--version", cwd=tmp_path).startswith("syncbot 0.")
    assert "The cutoff is" in run(installed, "demo", "demo", cwd=tmp_path)
    (tmp_path / "new").mkdir()

    run(installed, "init", "--runtime", "--upstream", tmp_path / "demo/upstream", "--at", "v1", cwd=tmp_path / "new")

    assert (tmp_path / "new/runtime/rollout_runtime/__init__.py").is_file()
    assert (tmp_path / "new/tadpole/reward.py").is_file()


@pytest.mark.parametrize(("line", "offered"), [("syncbot me", "merge"), ("syncbot merge --con", "--continue")])
def test_shell_completion(line, offered):
    words = {"_SYNCBOT_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}

    done = subprocess.run([sys.executable, "-m", "syncbot"], env=os.environ | words, capture_output=True, text=True)

    assert done.stdout.split() == [offered]


def test_nothing_in_the_package_knows_the_first_pair():
    sources = {path: path.read_text().lower() for path in (ROOT / "syncbot").rglob("*.py")}

    assert [
        path for path, text in sources.items() for name in ("slime", "vime", "sglang", "vllm") if name in text
    ] == []
