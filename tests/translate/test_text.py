"""Names, protected text, paths and raw bytes."""

import pytest

from syncbot.text.language import MAX_FILE_BYTES
from syncbot.translate.paths import is_safe
from tests.translate.helpers import asked, custom, shipped, translated


@pytest.mark.parametrize(
    "frame",
    [b"%s\r\n", b"%s\n", b"%s", b"\xef\xbb\xbf%s\n", b"# caf\xe9\n%s\n", b"x = 1\r%s\r", "# 中文\n%s\n".encode()],
)
def test_only_the_translated_words_change(frame):
    before = frame % b'import slime; httpx.get(b + "/flush_cache")'

    assert shipped().translate("a.py", before).data == frame % b'import vime; httpx.post(b + "/reset_prefix_cache")'


def test_a_binary_file_is_untouched():
    assert shipped().translate("a.bin", b"slime\0").data == b"slime\0"


def test_a_huge_file_passes_with_a_note():
    data = b"slime " * (MAX_FILE_BYTES // 6 + 1)

    result = shipped().translate("a.txt", data)

    assert (result.data == data, "not translated" in result.notes[0]) == (True, True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("useSlime HTTPSlime SLIMEConfig slime2 a_slime", "useVime HTTPVime VIMEConfig vime2 a_vime"),
        (r"line\nslime", r"line\nvime"),
        ("使用SGLang推理", "使用vLLM推理"),
        ("FakeSGLang an `sglang` job", "FakeVLLM a `vllm` job"),
    ],
)
def test_names_mind_their_case_and_neighbours(before, after):
    assert translated("a.txt", before) == after


def test_a_name_inside_a_longer_word_is_sent_to_review():
    assert translated("a.txt", "slimes") == "slimes"
    assert asked("a.txt", "slimes") == ["slimes `slime` is part of a longer word"]


def test_a_name_of_several_words_has_all_its_forms():
    rules = custom("kind: name, from: my_app, to: new_tool")

    assert translated("a.txt", "my-app MyApp MY_APP myApp", rules) == "new-tool NewTool NEW_TOOL newTool"


def test_a_new_name_that_holds_the_old_one_is_not_swapped_again():
    assert translated("a.txt", "acme", custom("kind: name, from: acme, to: acme_ng")) == "acme_ng"


def test_a_rule_acts_only_in_its_scope():
    rules = custom("kind: name, from: acme, to: zenith, scope: [src/, '!src/vendor/']")

    assert [translated(path, "acme", rules) for path in ("src/a", "src/vendor/a", "a")] == ["zenith", "acme", "acme"]


def test_a_moved_folder_moves_in_text_and_links_too():
    rules = custom("kind: path, from: tools/old, to: bin", "kind: name, from: acme, to: zenith")

    assert rules.paths.translate("tools/old/acme.sh") == "bin/zenith.sh"
    assert rules.paths.translate("tools/older/a") == "tools/older/a"
    assert translated("a.md", "tools/old/acme.sh, tools/older", rules) == "bin/zenith.sh, tools/older"
    assert rules.paths.link_target("tools/old/run", "../../acme/b") == "../zenith/b"


@pytest.mark.parametrize("earlier", ["tools/old", "tools/old/"])
def test_mentions_follow_the_later_of_two_rules_for_one_path_as_the_file_does(earlier):
    rules = custom(f"kind: path, from: {earlier}, to: bin", "kind: path, from: tools/old, to: scripts")

    assert rules.paths.translate("tools/old/run.sh") == "scripts/run.sh"
    assert translated("a.sh", "bash tools/old/run.sh", rules) == "bash scripts/run.sh"


@pytest.mark.parametrize(
    "path", ["../a", "a/../../b", "/a", ".git/config", "a/.GIT/x", "git~1/x", ".g\u200cit/x", ".syncbot/x"]
)
def test_unsafe_paths(path):
    assert not is_safe(path)


@pytest.mark.parametrize("path", [".gitignore", ".github/x", "a/.syncbot/x", "a..b"])
def test_safe_paths(path):
    assert is_safe(path)


def test_a_variable_in_a_protected_address_follows_its_definition():
    before = "ARG SGLANG_BASE=1\nFROM lmsysorg/sglang:${SGLANG_BASE}\nFROM slimerl/sglang:$SGLANG_BASE\n"

    assert translated("Dockerfile", before) == before.replace("SGLANG_BASE", "VLLM_BASE")


def test_a_route_that_the_file_registers_without_a_decorator_stays():
    text = 'self.app.get("/list_workers")(self.list_workers)\n'

    assert translated("a.py", text) == text


def test_quotes_that_never_close_do_not_hang_the_lexer():
    rest = '"$(' * 60

    assert translated("a.sh", f"run --sglang-page-size 4 --b {rest}") == f"run --b {rest}"
