import pytest

from syncbot.audit.checks import links, script_paths
from syncbot.fork.audit_config import AuditConfig
from tests.audit.helpers import brief, run, tree

FILES = {"docs/guide/a b.md": "", "docs/guide/run.md": "", "scripts/models/m.sh": "", ".gitignore": "build/\n"}
OWN_FOLDER = 'DIR="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd)"\n'


def test_reports_a_dead_link_and_names_the_likely_target():
    [finding] = run(links, FILES | {"README.md": "Intro\n\nSee [it](docs/old/run.md#top).\n"})
    assert (finding.check, finding.line) == ("dead-link", 3)
    assert "did you mean docs/guide/run.md" in finding.message


def test_reports_a_dead_entry_in_a_table_of_contents():
    index = ".. toctree::\n   :maxdepth: 1\n\n   guide/run\n   Old <guide/old.md>\n"
    assert brief(run(links, FILES | {"docs/index.rst": index})) == [("dead-link", "docs/index.rst", 5, "guide/old.md")]


def test_keeps_quiet_on_links_that_work_or_are_not_files():
    page = """
        [a](guide/a%20b.md) [b](../scripts) [c](https://example.com/x) [d](#top) [e](guide/run.html) [f](/docs/guide)
        `x[0](y)` [built](../build/index.html)
        ```python
        handlers[name](argument)
        ```
    """
    assert run(links, FILES | {"docs/index.md": page}) == []


def test_a_link_into_a_copied_folder_is_checked_at_its_source():
    fork = {"docs/a.md": "[a](_copy/one/README.md)\n[b](_copy/two/README.md)\n", "examples/one/README.md": ""}
    settings = AuditConfig(copied_folders={"_copy": "examples"})
    assert [finding.line for finding in run(links, fork, settings=settings)] == [2]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("scripts/run.sh", OWN_FOLDER + 'source "${DIR}/../models/m.sh"\n'),
        ("scripts/run.sh", OWN_FOLDER + 'ROOT="$DIR/.." ; true\n. "$DIR"/gone.sh\n'),
        ("scripts/run.sh", 'source "$(dirname "$0")/gone.sh"\n'),
        ("docs/a.md", "```bash\nbash scripts/gone.sh\n```\n"),
        ("docker/Dockerfile", "COPY docker/gone.patch /tmp/\n"),
    ],
)
def test_reports_a_dead_path(path, text):
    assert [finding.check for finding in run(script_paths, FILES | {path: text})] == ["dead-path"]


def test_keeps_quiet_on_paths_that_exist_or_cannot_be_known():
    script = 'source "${DIR}/models/m.sh"\nsource "${DIR}/models/${NAME}.sh"\nsource $HOME/x.sh\nsource /etc/x.sh\n'
    assert run(script_paths, FILES | {"scripts/run.sh": OWN_FOLDER + script + "bash other/repo/x.sh\n"}) == []


def test_follows_the_projects_own_web_address_and_checkout():
    page = """
        [a](https://github.com/org/app/blob/main/scripts/gone.sh#L3) [b](https://github.com/org/app/tree/main/scripts)
        [c](https://github.com/org/other/blob/main/gone.sh) [d](https://github.com/org/app/blob/v1/gone.sh)
    """
    script = "source /root/app/scripts/models/m.sh\nsource /root/app/scripts/models/gone.sh\nsh /a/b/scripts/a.sh\n"
    files = FILES | {"app/__init__.py": "", "a.md": page, "a.sh": script}
    findings = run(links, files) + run(script_paths, files)
    assert [(finding.path, finding.line) for finding in findings] == [("a.md", 1), ("a.sh", 2)]


def test_a_link_from_the_sites_root_is_looked_for_under_every_folder():
    page = "[a](/use/cli) [b](/use/cli.html#top) [c](/logo.png) [d](/login) [e](/use/gone) [f](/gone.png) [g](/)"
    fork = {"site/pages/a.md": page, "site/pages/use/cli.mdx": "", "site/public/logo.png": b"\0"}
    assert [each.subject for each in run(links, fork)] == ["/use/gone", "/gone.png"]


def test_a_page_may_be_served_as_a_folder():
    fork = {"docs/a.md": "[b](../b/) [c](../c/) [b](../b.md)", "docs/b.md": ""}
    assert [each.subject for each in run(links, fork)] == ["../c/", "../b.md"]


@pytest.mark.parametrize("line", ["bash tools/prep.sh", "python3 ./tools/prep.sh", "source /root/elm/tools/prep.sh"])
def test_a_path_is_dead_also_when_its_whole_folder_is_gone(line):
    fork = {"elm/__init__.py": "", "run.sh": f"{line}\ncd other && bash tools/theirs.sh\n"}
    before = {"earlier": tree({"tools/prep.sh": ""})}
    [own] = run(script_paths, fork, **before)
    [shared] = run(script_paths, fork, fork, **before)
    assert [(each.line, each.severity, each.inherited) for each in (own, shared)] == [
        (1, "error", False),
        (1, "warning", True),
    ]


def test_a_script_that_upstream_removed_with_its_folder_is_missed_by_the_merge_and_the_audit(elm):
    elm.upstream.commit({"tools/prep.sh": "date\n"})
    elm.syncbot("merge", "--commit")
    elm.commit({"mine.sh": "bash tools/prep.sh\n"})
    elm.upstream.commit({"tools/prep.sh": None})

    assert [each["check"] for each in elm.syncbot("merge", "--format", "json").json["findings"]] == ["dead-path"]
    elm.syncbot("merge", "--continue")
    assert elm.findings() == [("dead-path", "mine.sh", "tools/prep.sh")]
