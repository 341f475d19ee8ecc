"""The adoption is one staged change that can be undone, and later merges start from it."""

import pytest
import yaml

from syncbot.adoption.hand_port import staging
from syncbot.fork import Fork
from syncbot.merge import checkout
from syncbot.rulecheck.examples import check_examples
from tests.hand_port import BASE, ENGINE, ROLLOUT, adopted, hand_port, notices
from tests.repos import adopt, syncbot

NEXT = {
    "acme/engine.py": ENGINE.replace('flush_cache")', 'flush_cache", timeout=5)'),
    "acme/rollout.py": ROLLOUT.replace('"return_logprob": True', '"return_logprob": True, "stream": False'),
}


@pytest.fixture
def repos(tmp_path):
    return hand_port(tmp_path)


@pytest.fixture
def fork(repos):
    return repos[1]


def assert_refused(fork, words, *options):
    before = fork.state(), fork.git("for-each-ref")
    run = fork.syncbot("runtime", "adopt", *options, "--format", "json")
    assert (run.status, words in run.json["error"]["message"]) == (2, True), run.err
    assert (fork.state(), fork.git("for-each-ref")) == before
    return run.json["error"]["fix"]


def test_a_dry_run_changes_nothing_and_says_what_a_real_one_does(fork, tmp_path):
    before = fork.state(), fork.git("count-objects", "-v"), fork.git("for-each-ref")

    preview = syncbot("runtime", "adopt", "--dry-run", "--repo", fork.root, "--format", "json", cwd=tmp_path).json

    assert (fork.state(), fork.git("count-objects", "-v"), fork.git("for-each-ref")) == before
    assert preview["state"] == "dry-run" and adopted(fork) == preview | {"state": "staged"}
    assert fork.head == preview["start"]
    assert {line[1] for line in fork.git("status", "--porcelain", "--ignored").splitlines()} == {" "}


def test_the_next_merge_takes_the_new_mirror_for_its_base(repos):
    upstream, fork = repos
    upstream.commit(NEXT)
    assert fork.syncbot("merge", "--dry-run", "--format", "json").statuses["zenith/rollout.py"] == "conflict"
    cutoff = adopted(fork)["cutoff"]
    fork.commit()

    assert fork.syncbot("merge", cutoff, "--format", "json").json["state"] == "up-to-date"
    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert (run.status, run.statuses) == (0, {"zenith/engine.py": "merged", "zenith/rollout.py": "merged"})
    assert 'requests_client.get(f"{self.engine_url}/flush_cache", timeout=5)' in fork.read("zenith/engine.py")
    assert "RETRIES = 5" in fork.read("zenith/rollout.py")
    assert [fork.syncbot(*words).status for words in (("rules", "check"), ("ledger", "check"), ("status",))] == [0] * 3
    assert "runtime adopt" not in fork.syncbot("report", "pr").out


def test_it_gives_the_runtime_that_a_new_fork_gets(repos, tmp_path):
    upstream, fork = repos
    syncbot("init", "--runtime", "--upstream", upstream.root, "--rename", "acme=zenith", "--repo", "new", cwd=tmp_path)

    adopted(fork)

    def shipped(root):
        paths = (path for top in ("runtime", ".syncbot/rules") for path in (root / top).rglob("*") if path.is_file())
        return {path.relative_to(root): path.read_bytes() for path in (*paths, root / ".syncbot/runtime.json")}

    assert shipped(fork.root) == shipped(tmp_path / "new")
    configs = [yaml.safe_load((root / ".syncbot/config.yaml").read_text()) for root in (fork.root, tmp_path / "new")]
    assert configs[0] | {"name": "new"} == configs[1]


def test_what_was_picked_stays_and_is_not_merged_twice(repos):
    upstream, fork = repos
    upstream.commit({"README.md": "acme\n", "acme/early.py": "X = 1\n"}, "Wait (#1)")
    upstream.commit({"acme/engine.py": ENGINE + "\n    def size(self):\n        return 1\n"}, "Add a size (#2)")
    if fork.syncbot("pick", "2").status == 1:
        text = fork.git("show", "HEAD:zenith/engine.py") + "\n\n    def size(self):\n        return 1\n"
        fork.write({"zenith/engine.py": text})
        fork.git("add", "zenith/engine.py")
        assert fork.syncbot("pick", "--continue").status == 0

    adopted(fork, "--restore", "zenith/engine.py")
    fork.commit()
    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert run.status == 0 and fork.read("zenith/early.py") == "X = 1\n"
    assert fork.read("zenith/engine.py").count("def size") == 1


def test_the_forks_own_rules_stay_unless_they_would_undo_the_binding(tmp_path):
    rules = """\
disable: [generate, router-title]  # ours
rules:
  - {id: spelling, kind: text, reason: Ours., pattern: colour, to: color}
  - {id: our-flush, kind: route, reason: Ours., from: /flush_cache, to: /reset_prefix_cache}
"""
    upstream, fork = hand_port(tmp_path, rules=rules)
    names, http = (f".syncbot/rules/1-sglang-vllm/{name}.yaml" for name in ("names", "http"))
    added = "\n  - {id: blog, kind: exclude, reason: Not ours., scope: /blog/}\n"
    edited = fork.read(http).replace("id: health\n", "id: health\n    already_applied: true\n")
    fork.commit({names: fork.read(names) + "# Read twice.\n", http: edited + added})

    report = adopted(fork)
    fork.commit()
    upstream.commit(NEXT | {"blog/a.md": "A.\n", "acme/paint.py": "colour = 1\n"})

    assert [*notices(report, "switched off")] == ["our-flush"]
    assert [*notices(report, "goes with the hand port's pack")] == ["health"]
    assert fork.read(names).endswith("# Read twice.\n") and names in notices(report, "It stays, although")
    assert "disable: [router-title]  # ours" in fork.read(".syncbot/rules/local.yaml")
    assert fork.syncbot("merge", "--commit").status == 0
    assert "/flush_cache" in fork.read("zenith/engine.py") and fork.read("zenith/paint.py") == "color = 1\n"
    assert not (fork.root / "blog").exists()


def test_a_shipped_profile_finds_its_runtime_profile_and_keeps_its_decisions(tmp_path):
    base = {"slime/backends/sglang_utils/x.py": "import slime\n", "README.md": "slime\n", "docker/version.txt": "1\n"}
    ours = {"vime/backends/vllm_utils/x.py": "import vime\n", "README.md": "Ours.\n", "docker/version.txt": "2\n"}
    upstream, fork = adopt(tmp_path, base, ours, "--profile", "slime-vime")

    assert "--profile" in assert_refused(fork, "would move vime/", "--profile", "slime")
    report = adopted(fork)
    fork.commit()
    upstream.commit({"README.md": "More.\n", "slime/y.py": "import slime\n", "examples/retool/a.py": ""})

    assert [*notices(report, "no longer follows")] == ["docker/version.txt"]
    assert check_examples(Fork(fork.root).rules) == []
    assert "dangling-reference" not in fork.syncbot("ledger", "check").out
    assert fork.syncbot("merge", "--commit").status == 0
    assert (fork.read("README.md"), fork.read("vime/y.py")) == ("Ours.\n", "import vime\n")
    assert not (fork.root / "examples").exists()


def test_a_rule_that_a_pack_replaced_returns_and_one_that_the_fork_switched_off_does_not(tmp_path):
    base = {"slime/backends/sglang_utils/x.py": "import slime\n", "stop.sh": "pkill -9 sglang\n"}
    ours = {"vime/backends/vllm_utils/x.py": "import vime\n", "stop.sh": "pkill -9 -f '[v]llm serve|VLL[M]::'\n"}
    _, fork = adopt(tmp_path, base, ours, "--profile", "slime-vime")
    pack = ".syncbot/rules/2-slime-vime/engine.yaml"
    fork.commit({pack: fork.read(pack).replace("disable: [", "disable: [other-stops, ")})

    adopted(fork)

    assert fork.read("stop.sh").startswith("pkill -9 -f '[v]llm serve|VLL[M]::|^vllm::router")
    assert yaml.safe_load(fork.read(".syncbot/rules/hand-port.yaml"))["disable"] == ["other-stops"]


def test_an_accepted_divergence_goes_only_if_the_file_is_now_the_mirrors(fork):
    paths = ("zenith/engine.py", "zenith/loss.py")
    assert fork.syncbot("audit", "accept-divergence", *paths, "--reason", "Ours.").status == 0
    fork.commit()

    adopted(fork, "--restore", paths[0])

    entries = yaml.safe_load(fork.read(".syncbot/ledgers/divergences.yaml"))["divergences"]
    assert [entry["path"] for entry in entries] == ["zenith/loss.py"]


def test_abort_puts_everything_back_and_saves_later_edits(fork):
    before = fork.state()
    adopted(fork)
    fork.write({"zenith/engine.py": "later = 1\n", "README.md": "Not part of it.\n"})

    assert "--abort" in assert_refused(fork, "is staged")
    saved = adopted(fork, "--abort")["saved"]

    assert fork.git("show", f"{saved}:zenith/engine.py") == "later = 1"
    assert fork.git("status", "--porcelain", "--ignored") == " M README.md"
    fork.git("checkout", "README.md")
    assert fork.state() == before
    assert_refused(fork, "no adoption", "--abort")


def test_abort_undoes_an_adoption_that_was_killed_half_way(fork, monkeypatch):
    before, check_out = fork.state(), checkout.check_out

    def die(*arguments, **keywords):
        check_out(*arguments, **keywords)
        (fork.root / ".syncbot/config.yaml").unlink()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkout, "check_out", die)
        patch.setattr(staging, "_undo", lambda *_: None)
        assert fork.syncbot("runtime", "adopt").status != 0
    assert fork.state() != before

    adopted(fork, "--abort")

    assert fork.state() == before


def test_git_undoes_it_too(repos):
    upstream, fork = repos
    files = fork.state()[1:]
    adopted(fork)
    fork.git("reset", "--hard")
    assert fork.state()[1:] == files
    assert_refused(fork, "no adoption", "--abort")
    adopted(fork)
    fork.commit()

    assert_refused(fork, "on the runtime already")
    assert_refused(fork, "on the runtime already", "--dry-run")
    assert "git revert" in assert_refused(fork, "no adoption", "--abort")
    fork.git("revert", "--no-edit", "HEAD")

    assert fork.state()[1:] == files
    upstream.commit({"acme/new.py": ""})
    assert fork.syncbot("merge", "--format", "json").statuses == {"zenith/new.py": "added"}


def test_a_dirty_tree_is_refused_but_can_be_previewed(fork):
    fork.write({"zenith/loss.py": "unsaved = 1\n"})

    assert_refused(fork, "uncommitted changes in zenith/loss.py")
    assert [*notices(adopted(fork, "--dry-run"), "uncommitted")] == ["zenith/loss.py"]
    fork.write({".syncbot/rules/more.yaml": "version: 1\n"})
    assert_refused(fork, "uncommitted", "--dry-run")


def test_a_merge_in_progress_is_refused(repos):
    upstream, fork = repos
    upstream.commit(NEXT)
    assert fork.syncbot("merge").status == 1

    assert_refused(fork, "in progress")
    assert_refused(fork, "in progress", "--dry-run")
    assert_refused(fork, "no adoption", "--abort")


def test_a_file_in_the_runtimes_place_is_refused(fork):
    fork.write({"runtime/README.md": "Mine.\n"})
    assert_refused(fork, "does not track: runtime/README.md")

    fork.commit({"runtime/README.md": None, "runtime/mine.py": ""})
    assert_refused(fork, "the fork has runtime/mine.py")


def test_a_fork_without_an_engine_or_with_another_is_refused(fork, tmp_path):
    plain = adopt(tmp_path / "plain", BASE, BASE)[1]
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml").replace("name: vllm", "name: motor")})

    assert_refused(plain, "has no engine")
    assert_refused(plain, "has no engine", "--dry-run")
    assert_refused(fork, "this fork's engine is motor")


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("matches no file", ["--keep", "nonesuch.py"]),
        ("matches no file", ["--restore", "zenith/own.py"]),
        ("both name", ["--keep", "*.py", "--restore", "engine.py"]),
        ("no profile nonesuch", ["--profile", "nonesuch"]),
        ("--abort takes none", ["--abort", "--dry-run"]),
    ],
)
def test_bad_options_are_refused(fork, words, options):
    assert_refused(fork, words, *options)


def test_the_text_names_each_undone_edit_and_shows_its_lines_when_asked(fork):
    short, long = (fork.syncbot("runtime", "adopt", "--dry-run", *options).out for options in ((), ("-v",)))

    assert "  zenith/rollout.py: _native_body, generate, logprobs\n" in short
    assert "    logprobs: It replaced upstream's use of `meta_info`, `output_token_logprobs`.\n" in long
    assert '      +     return reply["choices"][0]["logprobs"]\n' in long


def test_a_file_that_would_replace_a_folder_of_the_forks_is_refused(tmp_path):
    _, fork = hand_port(tmp_path, {"notes": "Upstream's.\n"}, {"notes/mine.md": "Mine.\n"})

    assert_refused(fork, "clashes with a file or folder", "--restore", "notes")
