"""`engine upgrade` from end to end. Real pip downloads from a local folder."""

import json
import os
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jsonschema
import pytest

from syncbot.errors import SyncbotError
from syncbot.merge import checkout
from tests.repos import Repo, adopt
from tests.upgrade.releases import NEW, OLD, MotorFork, write_folder

FILES = {"run.sh": "train --motor-swap-space 4 --motor-eager\n", "requirements.txt": "motor==1.2.0\n"}
SURFACE = ".syncbot/surfaces/derived/motor-1.3.0.json"


@pytest.fixture
def fork(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return MotorFork(tmp_path, FILES)


def test_a_dry_run_changes_nothing_and_a_real_one_stages_what_it_said(fork):
    repo, before = fork.repo, fork.repo.state()

    dry = repo.syncbot("engine", "upgrade", "latest", "--dry-run", "--format", "json")
    assert (dry.status, repo.state()) == (1, before)
    jsonschema.validate(dry.json, json.loads((Path(__file__).parents[2] / "schemas/upgrade.schema.json").read_text()))

    fork.old.unlink(), fork.new.unlink()  # Both are in the cache.
    real = repo.syncbot("engine", "upgrade", "v1.3.0")
    assert repo.git("diff", "--cached", "--name-only").split() == [SURFACE, "Dockerfile", "requirements.txt"]
    assert sorted(dry.json["changed"]) == [SURFACE, "Dockerfile", "requirements.txt"]
    assert (real.status, repo.head, repo.git("diff")) == (1, before[0], "")

    again = real.out.splitlines()[-1].partition("#")[0].split()
    assert again == ["syncbot", "engine", "upgrade", "1.3.0", "--from", "1.2.0", "--dry-run"]
    assert "run.sh:1" in repo.syncbot(*again[1:]).out
    repo.write({"run.sh": "train --motor-eager\n"})
    assert repo.syncbot(*again[1:]).status == 0


def test_the_audit_has_a_surface_afterwards(fork):
    fork.upgrade()

    findings = fork.repo.syncbot("audit", "whole-tree", "--format", "json").json["findings"]

    of_the_engine = [
        (each["check"], each["severity"], each["subject"]) for each in findings if "engine" in each["check"]
    ]
    assert of_the_engine == [("unknown-engine-flag", "error", "--motor-swap-space")]


def test_the_same_release_changes_nothing_and_an_older_one_is_a_downgrade(fork):
    fork.upgrade()
    fork.repo.commit({"run.sh": "train --motor-watchdog 1\n"})
    before = fork.repo.state()

    same = fork.repo.syncbot("engine", "upgrade", "1.3")
    said, advice = same.out.splitlines()
    assert (same.status, said, fork.repo.state()) == (0, "The fork is on motor 1.3.0 already.", before)
    assert "--from" in advice

    back = fork.repo.syncbot("engine", "upgrade", "1.2.0", "--source", fork.old, "--old-source", fork.new)
    assert "1.3.0 to 1.2.0, a downgrade: 1 break" in back.out
    assert fork.repo.read("requirements.txt") == "motor==1.2.0\n"


def test_an_unknown_release_or_a_damaged_download_changes_nothing(fork):
    before = fork.repo.state()

    unknown = fork.repo.syncbot("engine", "upgrade", "9.9.9")
    fork.new.write_bytes(fork.new.read_bytes()[:200])
    damaged = fork.repo.syncbot("engine", "upgrade", "1.3.0")

    assert (unknown.status, damaged.status, fork.repo.state()) == (2, 2, before)
    assert "newest releases are 1.2.0, 1.3.0" in unknown.err
    assert "cannot download motor==1.3.0" in damaged.err


@pytest.mark.parametrize("fault", ["no page", "no wheel", "server error", "cut short", "unknown release"])
def test_a_download_that_fails_changes_nothing_and_the_next_one_works(fork, monkeypatch, fault):
    wheels, faults = {f"/{each.name}": each.read_bytes() for each in (fork.old, fork.new)}, [fault]

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            listed = [path for path in wheels if "unknown release" not in faults or fork.old.name in path]
            body = wheels.get(self.path) or "".join(f'<a href="{path}">{path[1:]}</a>' for path in listed).encode()
            is_failing = bool(faults) and (fork.new.name in self.path or fault == "no page")
            self.send_response({"no page": 503, "no wheel": 404, "server error": 500}.get(is_failing and fault, 200))
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:300] if is_failing else body)

    with HTTPServer(("127.0.0.1", 0), Index) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ("PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.delenv(name, raising=False)
        address = f"http://127.0.0.1:{server.server_port}/simple"
        for name, value in {"PIP_INDEX_URL": address, "PIP_RETRIES": "0", "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        before = fork.repo.state()

        failed = fork.repo.syncbot("engine", "upgrade", "1.3.0")
        after = fork.repo.state()
        faults.clear()
        again = fork.repo.syncbot("engine", "upgrade", "1.3.0")
        server.shutdown()

    assert (failed.status, after) == (2, before)
    assert ("has no wheel of motor 1.3.0" if fault == "unknown release" else "cannot download") in failed.err
    assert (again.status, fork.repo.read("requirements.txt")) == (1, "motor==1.3.0\n")


def test_bad_input_is_named(fork, tmp_path):
    (tmp_path / "junk.whl").write_text("junk")
    before = fork.repo.state()
    cases = {
        "is no release": ["1.3.0 --index-url=x"],
        "does not exist": ["1.3.0", "--source", tmp_path / "absent"],
        "is damaged": ["1.3.0", "--source", tmp_path / "junk.whl"],
        "has no package `motor`": ["1.3.0", "--source", tmp_path / "index"],
        "holds motor 1.2.0, not 1.3.0": ["1.3.0", "--source", fork.old],
    }
    for cause, arguments in cases.items():
        run = fork.repo.syncbot("engine", "upgrade", *arguments)
        assert (run.status, cause in run.err) == (2, True), run.err
    assert fork.repo.state() == before


def test_a_checkout_and_a_source_archive_read_as_a_wheel_does(fork, tmp_path):
    folder = write_folder(tmp_path / "checkout", {f"src/{path}": text for path, text in OLD.items()})
    with tarfile.open(tmp_path / "new.tar.gz", "w:gz") as archive:
        archive.add(write_folder(tmp_path / "unpacked", NEW), "motor-1.3.0")

    assert fork.report("--dry-run", "--source", tmp_path / "new.tar.gz", "--old-source", folder) == fork.report(
        "--dry-run"
    )


def test_an_archive_writes_nothing_outside_its_folder(fork, tmp_path):
    with zipfile.ZipFile(fork.new, "a") as wheel:
        wheel.writestr(f"{tmp_path}/escaped.py", "")
        wheel.writestr(f"{'../' * 12}{tmp_path}/escaped.py", "")

    assert fork.upgrade("--dry-run").status == 1
    assert not (tmp_path / "escaped.py").exists()


def test_a_real_run_needs_a_clean_checkout_and_no_merge(fork, tmp_path):
    fork.repo.write({"run.sh": "edited\n"})
    assert "dirty" in fork.upgrade().err

    fork.repo.commit()
    Repo(tmp_path / "upstream").commit({"README.md": "Changed\n"})
    fork.repo.syncbot("merge")
    before = fork.repo.state()
    run = fork.upgrade()
    assert (run.status, "merge" in run.err, "in progress" in run.err, fork.repo.state()) == (2, True, True, before)


def test_a_failure_while_writing_leaves_all_as_it_was(fork, monkeypatch):
    before, check_out = fork.repo.state(), checkout.check_out

    def fail_at_the_end(*arguments, **keywords):
        check_out(*arguments, **keywords)
        raise SyncbotError("the disk is full", "Make room.")

    monkeypatch.setattr(checkout, "check_out", fail_at_the_end)

    assert (fork.upgrade().status, fork.repo.state()) == (2, before)


def test_a_pin_that_is_no_release_needs_from(fork):
    fork.repo.commit({"Dockerfile": "FROM acme/motor-server:nightly\n"})

    refused = fork.upgrade("--dry-run")

    assert (refused.status, "--from" in refused.err) == (2, True)
    assert [each["path"] for each in fork.report("--dry-run", "--from", "1.2.0")["breaks"]] == ["run.sh"]


def test_a_fork_without_an_engine_is_told_so(tmp_path):
    _, repo = adopt(tmp_path, {"a": "a"}, {"a": "a"})

    run = repo.syncbot("engine", "upgrade", "1.3.0")

    assert (run.status, "no `engine` section" in run.err) == (2, True)
