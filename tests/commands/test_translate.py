from tests.repos import Executable, Link, Repo, adopt

RULES = "version: 1\nrules: [{id: blog, kind: exclude, reason: r, scope: /blog/}]\n"


def test_the_mirror_has_modes_and_links_and_leaves_out_what_is_excluded(tmp_path):
    base = {"acme/run": Executable("acme\n"), "go": Link("acme/run"), "blog/a": "acme", "out": Link("../outside")}
    _, fork = adopt(tmp_path, base, {}, "--rename", "acme=zenith", rules=RULES)

    run = fork.syncbot("translate", "main", "--out", tmp_path / "mirror", "--format", "json")

    assert run.statuses == {"blog/a": "excluded", "go": "translated", "out": "unsafe", "zenith/run": "translated"}
    assert Repo(tmp_path / "mirror").files() == {"zenith/run": Executable("zenith\n"), "go": Link("zenith/run")}
    fork.syncbot("translate", "main", "--all", "--out", tmp_path / "all")
    assert (tmp_path / "all/blog/a").read_text() == "zenith"


def test_a_folder_with_files_is_refused(tmp_path):
    _, fork = adopt(tmp_path, {"a": "theirs"}, {"a": "ours"})

    assert fork.syncbot("translate", "main", "--out", ".").status == 2
    assert fork.read("a") == "ours"
