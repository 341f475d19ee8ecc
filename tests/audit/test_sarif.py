import json

FIRST, SECOND = (f"def {name}():\n    from elm.engine import Gone\n    return Gone\n\n\n" for name in ("one", "two"))


def fingerprints(elm, text):
    elm.write({"a.py": text, "b.py": FIRST})
    [log] = json.loads(elm.syncbot("audit", "whole-tree", "--format", "sarif").out)["runs"]
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in log["results"]]


def test_fingerprints_tell_repeats_apart_and_survive_moved_lines(elm):
    one, two, other_file = fingerprints(elm, FIRST + SECOND)

    assert len({one, two, other_file}) == 3
    assert fingerprints(elm, "# Moved.\n\n" + SECOND + FIRST) == [two, one, other_file]
    assert fingerprints(elm, SECOND) == [two, other_file]
    assert len(set(fingerprints(elm, "from elm.engine import Gone\n" * 2))) == 3
