from tests.learn.ported import PROJECT, module, page, proposals, rules_of
from tests.repos import adopt


def scopes(found, kind):
    return sorted(pattern for rule in rules_of(found, kind) for pattern in rule["scope"])


def test_a_folder_that_the_fork_lacks_is_excluded_whole(tmp_path):
    lacking = {"blog/a.md": page("a"), "blog/2020/b.md": page("b"), "tadpole/gpu.py": "import cuda\n"}
    _, fork = adopt(tmp_path, PROJECT | lacking, PROJECT)
    assert scopes(proposals(fork), "exclude") == ["/blog/", "/tadpole/gpu.py"]


def test_a_lacking_file_that_the_fork_imports_has_a_counter_example(tmp_path):
    kept = PROJECT | {"main.py": "import os\nimport tadpole.gpu\n"}
    _, fork = adopt(tmp_path, kept | {"tadpole/gpu.py": "import cuda\n"}, kept)
    [place] = proposals(fork)["exclude-tadpole"]["counter_examples"]
    assert (place["path"], place["line"]) == ("main.py", 2)


def test_an_exclusion_names_an_awkward_path_and_no_other(tmp_path):
    kept = PROJECT | {"a1.md": page("kept")}
    upstream, fork = adopt(tmp_path, kept | {"a[1].md": "x\n", "a*: é #.md ": "y\n"}, kept)
    fork.syncbot("rules", "learn", "--accept")
    fork.commit()
    upstream.commit({"a1.md": "new\n", "a[1].md": "new\n", "a*: é #.md ": "new\n"})
    statuses = fork.syncbot("merge", "--dry-run", "--format", "json").statuses
    assert statuses == {"a1.md": "merged", "a[1].md": "held", "a*: é #.md ": "held"}


def test_a_moved_folder_is_one_rule_and_no_exclusion(tmp_path):
    guides = {"a.md": page("a"), "b.md": page("b")}
    base, ours = ({f"{folder}/{name}": text for name, text in guides.items()} for folder in ("guides", "site/manual"))
    _, fork = adopt(tmp_path, PROJECT | base, PROJECT | ours)
    [proposal] = proposals(fork, "--min-support", "3").values()
    assert (proposal["rule"]["kind"], proposal["rule"]["from"], proposal["rule"]["to"]) == (
        "path",
        "guides",
        "site/manual",
    )


def test_a_file_moved_out_of_a_folder_that_stayed_is_moved_alone(tmp_path):
    _, fork = adopt(tmp_path, PROJECT | {"tadpole/x.py": module("x")}, PROJECT | {"extra/x.py": module("x")})
    assert [(rule["from"], rule["to"]) for rule in rules_of(proposals(fork), "path")] == [
        ("tadpole/x.py", "extra/x.py")
    ]


def test_rewritten_prose_is_owned_and_rewritten_code_is_only_watched(tmp_path):
    def code(name, start, end):
        return "".join(f"{name}{number} = {number * 7}\n" for number in range(start, end))

    shared = code("shared", 0, 4)
    base = {"README.md": page("frogs"), "engine.py": shared + code("old", 0, 10), "logo.png": b"\0a"}
    ours = {
        "README.md": "We wrote this anew.\n",
        "engine.py": shared + "call(\n" + "".join(f" 'x{n}',\n" for n in range(10)) + ")\n",
        "logo.png": b"\0b",
    }
    _, fork = adopt(tmp_path, base, ours)
    found = proposals(fork)
    assert (scopes(found, "own"), scopes(found, "watch")) == (["/README.md", "/logo.png"], ["/engine.py"])
    assert found["watch-engine-py"]["against"] == 4


def test_a_file_that_was_only_cut_or_added_to_is_not_owned(tmp_path):
    base = {"cut.md": page("a", 40), "grown.md": page("b")}
    _, fork = adopt(tmp_path, base, {"cut.md": page("a", 5), "grown.md": page("b", 90)})
    assert proposals(fork) == {}
