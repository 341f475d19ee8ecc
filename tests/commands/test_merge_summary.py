"""A merge's summary opens with what needs a person, and ends with the next command."""

import shlex

from tests.repos import adopt, syncbot


def test_the_next_command_leads_through_a_whole_merge(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.py": "A = 1\n", "b.txt": "b\n"}, {"a.py": "A = 2\n", "b.txt": "b\n"})
    upstream.commit({"a.py": "A = 3\n", "b.txt": "c\n"}, "Three (#7)")
    upstream.git("tag", "it's")

    def follow(summary):
        label, program, *arguments = shlex.split(summary.splitlines()[-1])
        assert (label, program) == ("Next:", "syncbot")
        return syncbot(*arguments, cwd=tmp_path).out

    preview = syncbot("merge", "it's", "--dry-run", "--repo", fork.root, cwd=tmp_path).out
    merged = follow(preview)
    blocked = follow(merged)
    fork.write({"a.py": "A = 4\n"})
    finished = follow(blocked)

    assert preview.startswith("You have 1 conflict to resolve in the dry run")
    assert merged.splitlines()[2:4] == ["Conflicts:", "  a.py:1  from #7"]
    assert "b.txt" not in merged
    assert "cannot be finished yet" in blocked
    assert f"The cutoff is {upstream.head[:9]}" in finished
    assert "Passed on" in follow(finished)


def test_a_large_merge_fits_80_lines_and_names_a_file_with_the_whole(tmp_path):
    def files(folder, text):
        return {f"{folder}/{number}.py": text.format(number) for number in range(70)}

    watched = [f"{{id: w{n}, kind: watch, reason: Look., scope: /new/{n}.py}}" for n in range(70)]
    rules = f"version: 1\nrules: [{', '.join(watched)}]\n"
    upstream, fork = adopt(tmp_path, files("old", "A = {}\n"), files("old", "A = -{}\n"), rules=rules)
    upstream.commit(files("old", "A = {}.5\n") | files("new", "B{} = (\n"))
    whole = fork.syncbot("merge", "--dry-run", "--verbose").out.splitlines()

    lines = fork.syncbot("merge").out.splitlines()

    assert len(lines) <= 80
    assert lines[0].startswith("You have 70 conflicts to resolve, 70 places to review")
    assert [line for line in lines if line.startswith("  and ")] == ["  and 21 more files", "  and 63 more reasons"]
    assert lines[-4].endswith("and so does .git/syncbot/last-merge.txt.")
    assert fork.read(".git/syncbot/last-merge.txt").splitlines()[1:-2] == whole[1:-2]
    assert all(f"      new/{number}.py" in whole for number in range(70))


def test_a_clean_merge_says_so_first(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"})
    upstream.commit({"a.txt": "b\n"})

    lines = fork.syncbot("merge", "--commit").out.splitlines()

    assert lines[0].startswith("There is no conflict and no error")
    assert lines[-1] == "Next: syncbot verify"
