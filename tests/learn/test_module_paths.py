"""Module paths, as `rules learn` finds them and as `init --rename` takes them."""

import pytest

from tests.learn.ported import ported, proposals
from tests.repos import Repo, adopt

GO = {
    "go.mod": "module example.org/acme/tool\n",
    **{f"{n}/{n}.go": f'package {n}\n\nimport (\n\t"example.org/acme/tool/base"\n)\n' for n in ("load", "save")},
}
NEW_GO = (
    "// Copyright 2024 The example.org/acme/tool authors\n"
    "// A tool by acme; see https://example.org/acme/tool/issues/12\n"
    'import "{0}"\nimport "{0}/issues/list"\n'
    'import "example.org/acme/toolbox"\nimport "example.org/acme/tool-extras"\nimport "example.org/acme/log"\n'
    'import "cdn.example.org/acme/tool"\n'
)
JAVA = {
    f"src/com/acme/tool/{n.lower()}/{n}.java": f"package com.acme.tool.{n.lower()};\n\nimport com.acme.tool.Base;\n"
    f"\nclass {n} extends Base {{}}\n"
    for n in ("Load", "Save")
}
NEW_JAVA = 'package {0}.net;\nimport com.acme.commons.Log;\nimport com.other.Tool;\nString path = "/{1}/x.txt";\n'
NPM = {f"{n}.js": f"import {{ {n} }} from '@acme/{n}'\nconst base = require('@acme/base')\n" for n in ("load", "save")}
NEW_NPM = "import a from '{0}/net'\nimport b from '@acme-labs/net'\n// Write to help@acme.example about acme\n"
PYTHON = {
    f"acme/tool/{n}.py": f"from acme.tool.base import {n}_all\nimport acme.log\n\n{n}_all()\n" for n in ("load", "save")
} | {"acme/tool/base.py": "load_all = save_all = print\n"}
NEW_PYTHON = "import {0}.base\nimport acme.log\nfrom {1}\n\n# A tool by acme\n"
CASES = {
    "go": (
        *(GO, "example.org/acme/tool", "example.net/libre/kit"),
        {"new.go": NEW_GO.format("example.org/acme/tool")},
        {"new.go": NEW_GO.format("example.net/libre/kit")},
    ),
    "go, another owner only, and no go.mod": (
        *(
            {path: text for path, text in GO.items() if path != "go.mod"},
            "example.org/acme/tool",
            "example.org/libre/tool",
        ),
        {"new.go": NEW_GO.format("example.org/acme/tool")},
        {"new.go": NEW_GO.format("example.org/libre/tool")},
    ),
    "go, one more step": (
        *(GO, "example.org/acme/tool", "example.org/acme/tool/libre"),
        {"new.go": NEW_GO.format("example.org/acme/tool")},
        {"new.go": NEW_GO.format("example.org/acme/tool/libre")},
    ),
    "java": (
        *(JAVA, "com.acme.tool", "org.libre.tool"),
        {"src/com/acme/tool/net/Net.java": NEW_JAVA.format("com.acme.tool", "com/acme/tool")},
        {"src/org/libre/tool/net/Net.java": NEW_JAVA.format("org.libre.tool", "org/libre/tool")},
    ),
    "npm": (NPM, "@acme", "@libre", {"new.js": NEW_NPM.format("@acme")}, {"new.js": NEW_NPM.format("@libre")}),
    "python": (
        *(PYTHON, "acme.tool", "libre.kit"),
        {"acme/tool/net.py": NEW_PYTHON.format("acme.tool", "acme import tool")},
        {"libre/kit/net.py": NEW_PYTHON.format("libre.kit", "libre import kit as tool")},
    ),
}


def renamed(files, old, new):
    return ported(
        files, *dict({old.replace(".", "/"): new.replace(".", "/")}, **{old.replace(".", r"\."): new}).items()
    )


@pytest.mark.parametrize("is_learned", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_a_module_path_is_renamed_and_its_neighbours_are_not(tmp_path, case, is_learned):
    base, old, new, added, wanted = CASES[case]
    upstream, fork = adopt(
        tmp_path, base, renamed(base, old, new), *([] if is_learned else ["--rename", f"{old}={new}"])
    )
    found = proposals(fork, "--accept").values()
    assert {(each["rule"]["from"], each["rule"]["to"]) for each in found} == ({(old, new)} if is_learned else set())
    assert all(each["support"] >= 2 and each["supporting_examples"] for each in found)
    assert fork.syncbot("rules", "check").status == 0
    fork.commit()
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []
    upstream.commit(added)
    assert fork.syncbot("merge", "--format", "json").statuses == dict.fromkeys(wanted, "added")
    assert {path: fork.read(path) for path in wanted} == wanted


def test_a_scope_with_packages_that_the_fork_keeps_is_not_renamed_whole(tmp_path):
    base = {f"{n}.js": f"import {n} from '@acme/client'\nimport wire from '@acme/wire'\n" for n in "abc"}
    _, fork = adopt(tmp_path, base, ported(base, ("@acme/client", "@libre/client")))
    assert [each["summary"] for each in proposals(fork).values()] == ["@acme/client -> @libre/client"]


def test_a_package_whose_folders_stayed_moves_no_file(tmp_path):
    _, fork = adopt(tmp_path, JAVA, ported(JAVA, (r"com\.acme", "org.libre")))
    [proposal] = proposals(fork).values()
    assert (proposal["rule"]["from"], proposal["rule"].get("forms")) == ("com.acme.tool", None)


def test_importing_from_another_module_renames_none(tmp_path):
    base = {f"{n}.py": f"from acme.slow import {n}\n" for n in "abc"} | {"acme/slow.py": "a = b = c = 1\n"}
    _, fork = adopt(tmp_path, base, base | {f"{n}.py": f"from acme.quick import {n}\n" for n in "abc"})
    assert proposals(fork) == {}


@pytest.mark.parametrize("rename", ["a//b=c/d", "/a/b=c/d", "a/../b=c/d", "a/b=", "a/b=c d", "@=b", "acme=@libre/kit"])
def test_a_bad_path_is_refused(tmp_path, rename):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    upstream.commit(GO)
    fork.commit(GO)
    state = fork.state()
    run = fork.syncbot("init", "--upstream", upstream.root, "--at", "HEAD", "--rename", rename)
    assert (run.status, fork.state()) == (2, state)
    assert f"--rename {rename} " in run.err


def test_a_python_dependency_that_moved_is_followed(tmp_path):
    base = {f"{n}.py": f"import acme.tool.{n}\nimport acme.log\n" for n in "abc"}
    _, fork = adopt(tmp_path, base, ported(base, ("acme.tool", "libre.kit")))
    assert [rule["kind"] for rule in (each["rule"] for each in proposals(fork).values())] == ["name", "module"]


def test_a_package_that_got_a_scope_changes_only_in_imports(tmp_path):
    base = {f"{n}.js": f"const {n} = require('acme')\n" for n in "abc"}
    upstream, fork = adopt(tmp_path, base, ported(base, ("acme", "@libre/client")))
    fork.syncbot("rules", "learn", "--accept")
    fork.commit()
    upstream.commit({"new.js": "import acme from 'acme/lite'\nimport 'acme-extras'\n"})
    fork.syncbot("merge")
    assert fork.read("new.js") == "import acme from '@libre/client/lite'\nimport 'acme-extras'\n"
