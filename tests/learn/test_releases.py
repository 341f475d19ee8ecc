"""`rules learn` finds what each side writes for its own releases, and nothing that only looks like it."""

import pytest

from tests.learn.ported import PROJECT, ported, proposals, rules_of
from tests.repos import Repo

VERSION = {"tadpole/version.py": '__version__ = "{v}"\n'}


def at(files, version, day=1):
    return {path: text.replace("{v}", version).replace("{d}", f"2024-01-0{day}") for path, text in files.items()}


def adopted(folder, upstream_commits, fork_commits):
    """Each commit is the files that it writes, in upstream's words."""
    upstream, fork = Repo(folder / "upstream"), Repo(folder / "fork")
    for files in upstream_commits:
        upstream.commit(PROJECT | files)
    for files in fork_commits:
        fork.commit(ported(PROJECT | files))
    run = fork.syncbot("init", "--upstream", upstream.root, "--at", upstream.head, "--rename", "tadpole=newt")
    assert run.status == 0, run.err
    fork.commit()
    return upstream, fork


def released(files, *versions):
    return [at(files, version, day) for day, version in enumerate(versions, 1)]


def learned(fork):
    rules = rules_of(proposals(fork), "release")
    return {path: rule.get("stamps") or rule["changelog"] for rule in rules for path in rule["scope"]}


def test_learned_rules_take_a_release_without_a_conflict(tmp_path):
    files = VERSION | {
        "BUG.md": "Say that you run tadpole {v}, or update.\n\nPython version 3.8\n",
        "CITATION.cff": "title: tadpole\nversion: {v}\ndate-released: {d}\n",
    }
    upstream, fork = adopted(tmp_path, released(files, "1.0", "1.1"), [at(files, "7.0", 7)])
    found = proposals(fork, "--accept")
    assert {rule["scope"][0]: rule["stamps"] for rule in rules_of(found, "release")} == {
        "/BUG.md": ["Say that you run newt <version>"],
        "/CITATION.cff": ["version: <version>", "date-released: <date>"],
        "/tadpole/version.py": ['__version__ = "<version>"'],
    }
    [evidence] = found["release-bug-md"]["supporting_examples"]
    assert (evidence["line"], evidence["note"]) == (1, "upstream's releases 1.0 and 1.1 were here; the fork has 7.0")
    assert (fork.syncbot("rules", "check").status, learned(fork)) == (0, {})

    fork.commit()
    upstream.commit(
        at(files | {"BUG.md": "Say that you run tadpole {v}, or upgrade.\n\nPython version 3.9\n"}, "1.2", 3)
    )

    assert fork.syncbot("merge").status == 0
    assert fork.read("BUG.md") == "Say that you run newt 7.0, or upgrade.\n\nPython version 3.9\n"
    assert fork.read("CITATION.cff") == "title: newt\nversion: 7.0\ndate-released: 2024-01-07\n"


@pytest.mark.parametrize(
    ("path", "text", "form"),
    [
        ("pyproject.toml", '[project]\nversion = "{v}"\n', 'version = "<version>"'),
        ("setup.py", 'setup(\n    version="{v}",\n)\n', 'version="<version>"'),
        ("package.json", '{\n  "version": "{v}"\n}\n', '"version": "<version>"'),
        ("VERSION", "{v}\n", "<version>"),
        ("src/tadpole/__init__.py", "__version__: str = '{v}'\n", "__version__: str = '<version>'"),
        ("internal/version/version.go", 'const Version = "v{v}"\n', 'const Version = "v<version>"'),
    ],
)
def test_a_declaration_needs_no_history(tmp_path, path, text, form):
    _, fork = adopted(tmp_path, released({path: text}, "1.0"), released({path: text}, "1.0+fork.1"))

    assert learned(fork) == {f"/{path}": [form]}


def test_what_moves_in_step_but_is_no_stamp_is_not_proposed(tmp_path):
    files = VERSION | {
        "requirements.txt": "pond>={v}\n",
        "install.sh": "pip install pond=={v}\n",
        "tadpole/wire.py": 'VERSION = "{v}"\n',
        "tadpole/net.py": 'PROTOCOL_VERSION = "{v}"\nminVersion = "{v}"\n',
        "settings.yaml": "schema:\n  version: {v}\n",
        "Cargo.toml": '[dev]\npond = "{v}"\n',
    }
    _, fork = adopted(tmp_path, released(files, "1.0", "1.1"), released(files, "7.0"))

    assert list(learned(fork)) == ["/tadpole/version.py"]


def test_a_value_that_equals_the_version_by_chance_is_not_proposed(tmp_path):
    def files(version, image, based_on):
        return at(VERSION, version) | {"run.sh": f"run cache:{image}\n", "ABOUT.md": f"Made from {based_on}.\n"}

    upstream = [files("1.0", "0.4", "1.0"), files("1.1", "1.1", "1.1")]
    _, fork = adopted(tmp_path, upstream, [files("1.0", "0.4", "1.0"), files("7.0", "7.0", "1.0")])

    assert list(learned(fork)) == ["/tadpole/version.py"]


def test_a_bundled_librarys_version_is_not_the_projects(tmp_path):
    def files(version, bundled):
        return at(VERSION, version) | {"six/__init__.py": f'__version__ = "{bundled}"\n'}

    _, fork = adopted(tmp_path, [files("1.0", "2.0")], [files("7.0", "2.5")])

    assert list(learned(fork)) == ["/tadpole/version.py"]


@pytest.mark.parametrize(
    ("versions", "is_own"),
    [
        (["1.0", "1.1", "1.2"], False),
        (["1.0", "1.1"], False),
        (["1.0+f1", "1.1+f1", "1.1+f2", "1.2"], False),
        (["1.0", "1.0.5", "1.1.5", "1.2"], True),
    ],
    ids=["follows", "is behind", "follows with a suffix", "equal by chance"],
)
def test_the_forks_history_says_whether_it_numbers_its_own_releases(tmp_path, versions, is_own):
    _, fork = adopted(tmp_path, released(VERSION, "1.0", "1.1", "1.2"), released(VERSION, *versions))

    assert bool(learned(fork)) == is_own


@pytest.mark.parametrize(("released_in", "is_own"), [(2020, False), (2022, True)])
def test_a_version_after_the_cutoff_is_upstreams_unless_the_fork_had_it_first(
    tmp_path, monkeypatch, released_in, is_own
):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2021-06-01T12:00:00Z")
    upstream, fork = adopted(tmp_path, released(VERSION, "1.0"), released(VERSION, "1.0", "2.0"))
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{released_in}-06-01T12:00:00Z")
    upstream.commit(at(VERSION, "2.0"))

    assert bool(learned(fork)) == is_own


def test_the_history_is_followed_through_a_rename(tmp_path):
    earlier = released({"eft/version.py": VERSION["tadpole/version.py"]}, "0.7", "0.8")
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    upstream.commit(PROJECT | at(VERSION, "1.0"))
    for files in (*earlier, {"eft/version.py": None} | ported(PROJECT | at(VERSION, "1.0"))):
        fork.commit(files)
    fork.syncbot("init", "--upstream", upstream.root, "--at", upstream.head, "--rename", "tadpole=newt")

    assert list(learned(fork)) == ["/tadpole/version.py"]


def test_upstreams_commits_after_the_cutoff_are_no_evidence(tmp_path):
    files = VERSION | {"ABOUT.md": "Tried with {v}.\n"}
    upstream, fork = adopted(tmp_path, released(files, "1.0"), [at(VERSION, "7.0") | {"ABOUT.md": "Tried with 3.3.\n"}])
    upstream.commit(at(files, "1.1"))

    assert list(learned(fork)) == ["/tadpole/version.py"]


def log(*entries):
    """An entry is its heading, and the release whose notes it has if that is another."""
    parts = (entry.partition("=") for entry in entries)
    notes = (f"## {title}\n\n### Fixed\n\n" + f"- Fault {of or title} is gone\n" for title, _, of in parts)
    return {"CHANGELOG.md": "# Changelog\n\n" + "\n".join(notes)}


@pytest.mark.parametrize(
    ("history", "forms"),
    [
        pytest.param([["1.0"]], ["## <version>"], id="left behind"),
        pytest.param([["7.0", "1.2", "1.1", "1.0"]], ["## <version>"], id="its own on top"),
        pytest.param([["eft v7.0", "1.1", "1.0"]], ["## <version>", "## eft v<version>"], id="its own headings"),
        pytest.param([["1.2", "1.1", "1.0"]], None, id="upstream's"),
        pytest.param([["1.1", "1.0"]], None, id="one is not ported yet"),
        pytest.param([["1.2", "7.0", "1.1", "1.0"]], None, id="both in turn"),
        pytest.param([["7.1=1.2", "7.0=1.1", "1.0"]], None, id="upstream's notes under its own numbers"),
        pytest.param([["7.0", "1.1", "1.0"], ["7.0", "1.2", "1.1", "1.0"]], None, id="upstream's below its own"),
    ],
)
def test_a_changelog_is_proposed_if_the_fork_does_not_take_upstreams_entries(tmp_path, history, forms):
    _, fork = adopted(tmp_path, [log("1.2", "1.1", "1.0")], [log(*entries) for entries in history])

    assert learned(fork).get("/CHANGELOG.md") == forms


@pytest.mark.parametrize("note", ["- Fault 1.2b is gone", "- Fault 1.3 is gone", "- A fault of our own is gone"])
def test_a_changelog_is_not_proposed_if_the_fork_takes_single_notes_with_its_ports(tmp_path, note):
    def entry(version):
        return f"## {version}\n" + "".join(f"- Fault {version}{part} is gone\n" for part in "abc")

    theirs = "## Unreleased\n- Fault 1.3 is gone\n" + "".join(map(entry, ("1.2", "1.1", "1.0")))
    ours = [entry("1.0"), f"## Unreleased\n{note}\n{entry('1.0')}"]
    _, fork = adopted(tmp_path, [{"CHANGELOG.md": theirs}], [{"CHANGELOG.md": text} for text in ours])

    assert bool(learned(fork)) == ("our own" in note)


def test_a_changelog_that_is_mostly_the_forks_is_bookkeeping_and_not_owned(tmp_path):
    _, fork = adopted(tmp_path, [log(*(f"1.{n}" for n in range(12)))], [log(*(f"7.{n}" for n in range(12)))])

    assert [each["rule"]["kind"] for each in proposals(fork).values()] == ["release"]
