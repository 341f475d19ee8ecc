import pytest

from tests.learn.ported import PROJECT, ported, proposals, rules_of
from tests.repos import adopt


def test_a_rename_is_found_although_no_path_is_shared(tmp_path):
    base = {path: text for path, text in PROJECT.items() if path != "LICENSE"}
    _, fork = adopt(tmp_path, base, ported(base))
    [proposal] = proposals(fork).values()
    assert (proposal["rule"]["from"], proposal["rule"]["to"]) == ("tadpole", "newt")
    assert "forms" not in proposal["rule"]
    assert (proposal["support"], proposal["files"], proposal["against"]) == (15, 3, 0)


def test_irregular_casing_and_the_article_are_learned(tmp_path):
    base = {f"{n}.py": f"import oxdb\nclient_{n} = OxDBClient(OXDB_URL)\n# Needs an OxDB server\n" for n in "abc"}
    swaps = ("oxdb", "pgx"), ("OxDBClient", "PGXClient"), ("OXDB", "PGX"), ("an OxDB", "a pgX")
    _, fork = adopt(tmp_path, base, ported(base, *swaps))
    [rule] = rules_of(proposals(fork), "name")
    assert (rule["from"], rule["to"], rule["article"]) == ("oxdb", "pgx", "a")
    assert (rule["forms"], rule["prose"]) == ({"OxDB": "PGX"}, {"OxDB": "pgX"})


def test_a_spelling_that_the_fork_keeps_is_kept(tmp_path):
    _, fork = adopt(tmp_path, PROJECT, ported(PROJECT, ("tadpole", "newt"), ("Tadpole", "Newt")))
    assert rules_of(proposals(fork), "name")[0]["forms"] == {"TADPOLE": "TADPOLE"}


def test_a_name_of_two_words_wins_over_the_word_that_changed(tmp_path):
    base = {f"{n}.py": f"import fast_grid\nfast_grid.draw({n})\nFastGrid().show()\nspeed = 'fast'\n" for n in "abc"}
    _, fork = adopt(tmp_path, base, ported(base, ("fast_grid", "calm_grid"), ("FastGrid", "CalmGrid")))
    assert [(rule["from"], rule["to"]) for rule in rules_of(proposals(fork), "name")] == [("fast_grid", "calm_grid")]


def test_a_name_that_only_grew(tmp_path):
    swaps = ("tadpole", "tadpole_pro"), ("Tadpole", "TadpolePro"), ("TADPOLE", "TADPOLE_PRO")
    _, fork = adopt(tmp_path, PROJECT, ported(PROJECT, *swaps))
    assert [(rule["from"], rule["to"]) for rule in rules_of(proposals(fork), "name")] == [("tadpole", "tadpole_pro")]


def test_a_line_that_the_fork_kept_is_a_counter_example(tmp_path):
    credit = {"origin.txt": "Derived from tadpole.\n"}
    _, fork = adopt(tmp_path, PROJECT | credit, ported(PROJECT) | credit)
    proposal = proposals(fork)["rename-tadpole"]
    [place] = proposal["counter_examples"]
    assert (proposal["against"], place["path"], place["line"], place["text"]) == (
        1,
        "origin.txt",
        1,
        "Derived from tadpole.",
    )


def test_a_swap_that_the_fork_mostly_did_not_make_is_no_rename(tmp_path):
    base = {f"{n}.py": f"limit = size({n})\nfirst = size(1)\nsecond = size(2)\n" for n in "abc"}
    _, fork = adopt(tmp_path, base, ported(base, ("limit = size", "limit = length")))
    assert proposals(fork) == {}


def test_an_edit_in_one_file_needs_a_lower_threshold(tmp_path):
    base = {"a.py": "total = 1\nprint(total)\n"}
    _, fork = adopt(tmp_path, base, ported(base, ("total", "amount")))
    assert proposals(fork) == {}
    assert list(proposals(fork, "--min-support", "1")) == ["rename-total"]


def test_an_address_becomes_a_text_rule(tmp_path):
    pages = {
        f"{n}.md": f"Clone example.org/pond/tadpole for {n}.\nModels are at example.org/pond/zoo.\n" for n in "abc"
    }
    ours = ported(ported(PROJECT | pages, ("pond/tadpole", "river/newt")))
    _, fork = adopt(tmp_path, PROJECT | pages, ours)
    [rule] = rules_of(proposals(fork), "text")
    assert rule["examples"] == [{"before": "pond/tadpole", "after": "river/newt"}]


@pytest.mark.parametrize(
    "header",
    [
        "// Copyright {year} Tadpole Ltd. Tadpole is a trademark of Tadpole Ltd.\n",
        "/*\n * Licensed to Tadpole Ltd under one agreement. Tadpole Ltd\n * licenses this file to you.\n */\n",
        "// Made at Tadpole in {year}, for the customers of Tadpole.\n// Ask Tadpole before you pass it on.\n",
        "// https://pond.example/tadpole/terms and https://pond.example/tadpole/faq\n",
    ],
)
@pytest.mark.parametrize(
    "body", ["tadpole.open({n})\nlet tadpole_{n}\n", "// Tadpole pool {n}\nnew TadpolePool({n})\n"]
)
def test_the_main_rename_is_found_under_headers_that_keep_the_name(tmp_path, header, body):
    base, ours = (
        {f"{n}.js": header.format(year=2020 + n) + "\n" + text.format(n=n) for n in range(4)}
        for text in (body, ported({"": body})[""])
    )
    upstream, fork = adopt(tmp_path, base, ours)
    assert proposals(fork, "--accept")["rename-tadpole"]["against"] == 0
    assert fork.syncbot("rules", "check").status == 0
    fork.commit()
    top = header.format(year="2020-2031") + "\n"
    upstream.commit({"new.js": f"{top}new TadpoleError()\n"})
    fork.syncbot("merge")
    assert fork.read("new.js") == f"{top}new NewtError()\n"


@pytest.mark.parametrize(
    ("path", "top"),
    [
        ("LICENSE", "Copyright (c) 2020 The Tadpole Authors\n"),
        ("NOTICE", "Licensed to Tadpole Ltd under one agreement.\n"),
    ],
)
def test_the_projects_name_is_renamed_even_where_one_word_alone_has_it(tmp_path, path, top):
    base = {f"{n}.js": f"throw new TadpoleError({n})\n" for n in range(5)}
    _, fork = adopt(tmp_path, base | {path: top}, ported(base) | {path: top})
    assert list(proposals(fork)) == ["rename-tadpole"]


def test_a_known_swap_inside_a_longer_word_is_learned_from_one_file_whatever_the_fork_lacks(tmp_path):
    own = "libtadpole = load()\nlibtadpole.start()\n"
    unported = "".join(f"libtadpole.tune({n})\n" for n in range(9))
    ours = ported(PROJECT | {"a.py": own})
    upstream, fork = adopt(tmp_path, PROJECT | {"a.py": own + unported}, ours)
    found = proposals(fork, "--accept")
    assert list(found) == ["rename-tadpole", "rename-libtadpole"]
    assert [place["fork"] for place in found["rename-libtadpole"]["supporting_examples"]] == ["libnewt = load()"]

    fork.commit()
    upstream.commit({"b.py": "from a import libtadpole\n"})
    fork.syncbot("merge")
    assert fork.read("b.py") == "from a import libnewt\n"


@pytest.mark.parametrize(("swapped", "kept"), [(1, 0), (2, 1)])
def test_a_longer_word_that_the_fork_swapped_once_or_also_kept_is_not_learned(tmp_path, swapped, kept):
    changed, same = (
        {f"{name}{n}.txt": "Count the tadpoles.\n" for n in range(files)}
        for name, files in (("a", swapped), ("b", kept))
    )
    _, fork = adopt(tmp_path, PROJECT | changed | same, ported(PROJECT | changed) | same)
    assert list(proposals(fork)) == ["rename-tadpole"]
