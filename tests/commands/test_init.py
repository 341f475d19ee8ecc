import pytest

from tests.repos import Repo, syncbot


@pytest.fixture
def pair(tmp_path):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    upstream.commit({"acme/a.txt": "Acme\n"})
    fork.commit({"zenith/a.txt": "Zenith\n"})
    return upstream, fork


def test_from_a_subfolder_with_a_relative_upstream(pair):
    _, fork = pair

    run = syncbot(
        "init", "--upstream", "../../upstream", "--at", "main", "--rename", "Acme=Zenith", cwd=fork.root / "zenith"
    )

    assert run.status == 0
    assert "source: ../upstream" in fork.read(".syncbot/config.yaml")
    assert fork.git("status", "--porcelain") == "?? .syncbot/"
    assert fork.syncbot("rules", "check").status == 0
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        (("--at", "nonesuch"), "unknown revision"),
        (("--at", "main", "--profile", "nonesuch"), "slime-vime"),
        (("--at", "main", "--rename", "acme"), "OLD=NEW"),
    ],
)
def test_bad_input_writes_nothing(pair, options, saying):
    upstream, fork = pair

    run = fork.syncbot("init", "--upstream", upstream.root, *options)

    assert (run.status, saying in run.err) == (2, True)
    assert fork.git("status", "--porcelain", "--ignored") == ""


def test_it_does_not_overwrite(pair):
    upstream, fork = pair
    fork.write({".syncbot/config.yaml": "mine"})

    assert fork.syncbot("init", "--upstream", upstream.root, "--at", "main").status == 2
    assert fork.read(".syncbot/config.yaml") == "mine"


def test_other_commands_say_to_init_first(pair):
    assert "syncbot init" in pair[1].syncbot("status").err
