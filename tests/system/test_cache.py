import shutil

from syncbot.system.cache import Cache, cache_folder


def test_only_new_items_are_computed_and_any_text_comes_back():
    seen = []

    def lengths(text):
        seen.append(text)
        return {len(text): (text,)}

    def mapped(*texts):
        return Cache("lengths").map(lengths, texts, ascii, dict[int, tuple[str]])

    assert mapped("ab", "caf\udce9") == [{2: ("ab",)}, {4: ("caf\udce9",)}]
    assert mapped("caf\udce9", "c", "c") == [{4: ("caf\udce9",)}, {1: ("c",)}, {1: ("c",)}]
    assert seen == ["ab", "caf\udce9", "c"]


def test_it_fills_again_after_it_was_deleted_while_open():
    cache = Cache("values")
    cache.put({"old": b"1"})
    shutil.rmtree(cache_folder())
    cache.put({"new": b"2"})
    assert cache.get(["old", "new"]) == {"new": b"2"}
    assert len(list(cache_folder().glob("values-*.sqlite"))) == 1
