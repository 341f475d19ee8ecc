from syncbot.text.moves import LineIndex, distinct_lines

INDEX = LineIndex([("small", {"a", "b"}), ("large", set("abcuvwxyz")), ("other", {"a", "q"}), ("empty", set())])


def test_distinct_lines_ignore_indentation_and_blanks():
    assert distinct_lines("a\r\n\n  a\n \tb \n") == {"a", "b"}


def test_lines_moved_to_the_file_that_has_most_of_them_if_that_is_enough():
    lines = set("abcd")

    assert INDEX.moved_to(lines, fewest=3) == "large"
    assert INDEX.moved_to(lines, fewest=4) is None
    assert INDEX.moved_to(lines, fewest=2, besides="large") == "small"


def test_the_most_alike_file_is_not_merely_the_largest():
    assert INDEX.most_alike(set("abcd"), least_share=0.5) == "small"
    assert INDEX.most_alike(set("abcde"), least_share=0.5) is None
    assert INDEX.most_alike(set(), least_share=0.5) is None


def test_a_common_line_can_be_left_out():
    assert INDEX.sharing({"a", "q"}, most_holders=2) == {"other": 1}
