from syncbot.text.wording import first_few, printable


def test_a_long_list_says_how_many_it_leaves_out():
    assert (first_few("ab", 2), first_few("abcde", 2)) == ("a, b", "a, b and 3 more")


def test_text_cannot_turn_a_terminals_line_around():
    assert printable("a\u202eb\x1b\n\t\xa0", keep_layout=True) == "a\\u202eb\\x1b\n\t\xa0"
    assert printable("a\nb") == "a\\nb"
