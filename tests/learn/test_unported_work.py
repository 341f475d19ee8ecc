"""A commit that the fork skipped or picked early, and the fork's own work, must not become rules."""

import pytest

from tests.learn.ported import PROJECT, page, ported, proposals, rules_of, script
from tests.repos import Repo, adopt


def adopted_after(folder, steps, ours, *options, later=(), fork_steps=()):
    """Upstream goes through `steps` up to the cutoff, and then through `later`."""
    upstream, fork = Repo(folder / "upstream"), Repo(folder / "fork")
    cutoff = [upstream.commit(step, f"Step {number} (#{number})") for number, step in enumerate(steps)][-1]
    for step in later:
        upstream.commit(step, "Later")
    for step in (ours, *fork_steps):
        fork.commit(step)
    assert fork.syncbot("init", "--upstream", upstream.root, "--at", cutoff, *options).status == 0
    fork.commit()
    return upstream, fork


def rejections(fork):
    """Why each thing was left out; nothing may have been proposed."""
    learned = fork.syncbot("rules", "learn", "--format", "json").json
    assert learned["proposals"] == []
    return {each["summary"]: each["problem"] for each in learned["rejected"]}


def users(name, folder="lib", start=0):
    """A function and its callers."""
    body = "".join(f"step_{number} = {number}\n" for number in range(8))
    callers = {
        f"{folder}/use{n}.py": f"from lib.base import {name}\n\n{body}first{n} = {name}({n + start})\n"
        for n in range(3)
    }
    return callers | {f"{folder}/base.py": f"def {name}(key):\n    return key\n"}


def test_a_rename_that_upstream_made_and_the_fork_skipped_is_not_undone(tmp_path):
    upstream, fork = adopted_after(
        tmp_path, [users("grab"), users("fetch"), {"x.txt": "x\n"}], users("grab") | {"x.txt": "x\n"}
    )
    assert '"Step 1 (#1)", which the fork has not ported' in rejections(fork)["fetch -> grab"]
    assert "# Left out fetch -> grab:\n#   upstream wrote fetch for grab in " in fork.syncbot("rules", "learn").out
    fork.syncbot("rules", "learn", "--accept")
    upstream.commit({"new.py": "def fetch(): ...\n"})
    fork.syncbot("merge")
    assert fork.read("new.py") == "def fetch(): ...\n"


def test_the_same_rename_is_learned_where_the_fork_made_it(tmp_path):
    _, fork = adopted_after(tmp_path, [users("fetch"), users("fetch", start=1)], users("grab", start=1))
    assert list(proposals(fork)) == ["rename-fetch"]


def test_a_skipped_rename_is_known_after_its_lines_changed_and_its_files_moved(tmp_path):
    moved = dict.fromkeys(users("fetch")) | users("fetch", "src", 5)
    steps = [users("grab"), users("fetch"), users("fetch", start=5), moved]
    _, fork = adopted_after(tmp_path, steps, users("grab", "src", 5))
    assert "(#1)" in rejections(fork)["fetch -> grab"]


@pytest.mark.parametrize("options", [(), ("--rename", "tadpole=newt")])
def test_a_skipped_rename_is_told_from_the_main_one_in_the_same_words(tmp_path, options):
    steps = [PROJECT | users("tadpole_grab"), users("tadpole_fetch")]
    _, fork = adopted_after(tmp_path, steps, ported(steps[0]), *options)
    assert list(proposals(fork)) == ([] if options else ["rename-tadpole"])


def test_a_rename_that_the_fork_picked_early_is_upstreams(tmp_path):
    _, fork = adopted_after(tmp_path, [users("grab")], users("fetch"), later=[users("fetch")])
    assert "after the cutoff" in rejections(fork)["grab -> fetch"]


def test_a_skipped_rename_is_known_although_its_commit_also_added_uses_of_the_earlier_name(tmp_path):
    new = {path: f"{text}grab_all = grab_one = grab_none = 1\n" for path, text in users("fetch").items()}
    _, fork = adopted_after(tmp_path, [users("grab"), new], users("grab"))
    assert "(#1)" in rejections(fork)["fetch -> grab"]


def test_a_skipped_rename_is_known_although_it_changed_only_some_copies_of_a_line(tmp_path):
    def pages(word, end=""):
        steps = "".join(f"Step {n}.\nEmpty the {each} now.\n\n" for n, each in enumerate(("store", word, word)))
        return {f"{name}.md": steps + end for name in "ab"}

    _, fork = adopted_after(
        tmp_path, [pages("store"), pages("depot", "One store, or another store.\n")], pages("store")
    )
    assert "(#1)" in rejections(fork)["depot -> store"]


def test_a_skipped_move_is_no_rule(tmp_path):
    old, new = ({f"{folder}/{name}.md": page(name) for name in "abc"} for folder in ("guides", "manual"))
    _, fork = adopted_after(tmp_path, [PROJECT | old, dict.fromkeys(old) | new], PROJECT | old)
    assert "upstream moved guides/a.md" in rejections(fork)["manual -> guides"]


def test_a_skipped_change_of_the_module_path_is_no_rule(tmp_path):
    old, new = ({f"{n}.go": f'import "example.org/{owner}/tool/{n}"\n' for n in "abc"} for owner in ("ann", "acme"))
    _, fork = adopted_after(tmp_path, [old, new], old)
    assert "(#1)" in rejections(fork)["example.org/acme/tool -> example.org/ann/tool"]


@pytest.mark.parametrize(
    ("flags", "summary"), [(["--heap 1"], "--heap -> --memory"), (["--memory 1", "--fast"], "--fast is dropped")]
)
def test_a_skipped_change_of_flags_is_no_rule(tmp_path, flags, summary):
    old, new = ({f"{n}.sh": script(*each) for n in "abc"} for each in (["--memory 1"], flags))
    _, fork = adopted_after(tmp_path, [old, new], old)
    assert "(#1)" in rejections(fork)[summary]


def test_the_files_of_a_skipped_feature_are_not_excluded(tmp_path):
    feature = {"auth/keys.py": "keys = []\n", "main.py": "import auth.keys\n"}
    _, fork = adopted_after(tmp_path, [PROJECT | {"main.py": ""}, feature], PROJECT | {"main.py": ""})
    assert "(#1)" in rejections(fork)["not carried: auth/"]


def test_a_file_is_excluded_if_the_fork_took_the_rest_of_its_commit_or_deleted_it(tmp_path):
    steps = [PROJECT, {"a.md": page("a"), "a.zh.md": page("zh")}, {"ci.yml": "on: push\n"}]
    ours = PROJECT | {"a.md": page("a"), "ci.yml": "on: push\n"}
    _, fork = adopted_after(tmp_path, steps, ours, fork_steps=[{"ci.yml": None}])
    assert [rule["scope"] for rule in rules_of(proposals(fork), "exclude")] == [["/a.zh.md", "/ci.yml"]]


def test_files_that_upstream_rewrote_in_a_skipped_commit_are_not_the_forks_own(tmp_path):
    old = {"README.md": page("frogs"), "logo.png": b"\0a"}
    _, fork = adopted_after(
        tmp_path, [old, {"README.md": "".join(f"Line {n}\n" for n in range(12)), "logo.png": b"\0b"}], old
    )
    assert proposals(fork) == {}


@pytest.mark.parametrize("is_followed", [True, False])
def test_a_half_rewritten_page_is_owned_only_if_the_fork_passed_over_its_changes(tmp_path, is_followed):
    text, notes = page("frogs", 4) + "".join(f"Upstream's {n}\n" for n in range(12)), ["New: one\n", "New: two\n"]
    steps = [{"README.md": text}, *({"README.md": text + "".join(notes[:n]), f"{n}.py": f"x{n} = 1\n"} for n in (1, 2))]
    own = page("frogs", 4) + "".join(f"- {n}{n} = mine\n" for n in range(12)) + "".join(notes) * is_followed
    _, fork = adopted_after(tmp_path, steps, {"README.md": own, "1.py": "x1 = 1\n", "2.py": "x2 = 1\n"})
    assert list(proposals(fork)) == ["watch-readme-md" if is_followed else "own-readme-md"]


@pytest.mark.parametrize(
    ("ending", "text", "old", "new", "why"),
    [
        ("py", "import time\nstart{n} = time.{name}()\n", "time", "monotonic", "belongs to Python"),
        ("py", "import {name}\ndata{n} = {name}.loads(text)\n", "json", "orjson", "belongs to Python"),
        ("py", "rows{n} = self.{name}('rows')\n", "db.query", "cached", "only uses"),
        ("py", "log.{name}('we have come to step {n}')\n", "info", "debug", "only uses"),
        ("js", "const now{n} = {name}.now()\n", "Date", "performance", "only uses"),
        ("yaml", "job{n}:\n  level: {name}\n", "debug", "warning", "only uses"),
        ("yaml", "job{n}:\n  uses: steps/checkout@{name}\n", "v4", "v6", "only a number"),
    ],
)
def test_the_forks_use_of_something_else_is_no_rename(tmp_path, ending, text, old, new, why):
    base, ours = ({f"{n}.{ending}": text.format(n=n, name=name) for n in range(4)} for name in (old, new))
    _, fork = adopt(tmp_path, base, ours)
    [problem] = rejections(fork).values()
    assert why in problem


def test_a_new_function_beside_upstreams_is_no_rename(tmp_path):
    both = users("grab")["lib/base.py"] + "\n\ndef cached(key):\n    return key\n"
    _, fork = adopt(tmp_path, users("grab"), users("cached") | {"lib/base.py": both})
    assert "still defines grab in lib/base.py" in rejections(fork)["grab -> cached"]


@pytest.mark.parametrize("has_synced", [False, True])
def test_accepting_rules_rewrites_none_of_the_forks_lines(tmp_path, has_synced):
    def files(site, flag):
        return {f"{n}.sh": f"# See {site}/help\n" + script(f"{flag} 1") for n in range(6)}

    kept = {"old.sh": files("pond.example", "--memory")["0.sh"]}
    upstream, fork = adopt(tmp_path, files("pond.example", "--memory") | kept, files("river.test", "--heap") | kept)
    if has_synced:
        upstream.commit({"x.txt": "x\n"})
        fork.syncbot("merge")
        assert fork.syncbot("merge", "--continue").status == 0
    assert sorted(each["rule"]["kind"] for each in proposals(fork, "--accept").values()) == ["flag", "text"]
    fork.commit()
    upstream.commit({"new.sh": kept["old.sh"]})
    assert fork.syncbot("merge", "--format", "json").statuses == {"new.sh": "added"}
    assert (fork.read("old.sh"), fork.read("new.sh")) == (kept["old.sh"], fork.read("0.sh"))
