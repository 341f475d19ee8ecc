"""Upstream's text closes no issue, notifies nobody and links nothing."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from syncbot.report.markdown import code, escape, link
from tests.merge.pull_requests import done, forked, land
from tests.ported_fork import ported

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
KEYWORDS = ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"]
ISSUES = ["#7", "GH-7", "gh-7", "team/acme.js#7", "https://github.com/team/acme/issues/7#issuecomment-1"]
OTHERS = ["@some_one", "@team/core", "www.github.com/team/acme/pull/7", "HTTP://a.example/b_c", "ann@a.example"]
COMMITS = ["a5c3785", "a5c3785ed8" * 4]


def live(markdown):
    """What GitHub would act on: references in the rendered text outside code, and closing phrases in the source."""
    prose = html.unescape(re.sub(r"<code>.*?</code>|<[^>]*>", "\0", GITHUB.render(markdown)))
    references = re.findall(r"(?ai)#\d|\bGH-\d|https?://\w|www\.\w|(?<!\w)@\w", prose)
    return references + re.findall(rf"(?ai)\b(?:{'|'.join(KEYWORDS)}):? +(?:[\w./-]*#\d|GH-\d|https?://)", markdown)


@pytest.mark.parametrize("reference", [*ISSUES, *OTHERS, *COMMITS])
def test_a_reference_goes_whole_into_code_type(reference):
    assert escape(f"Fixes {reference}, 修复{reference} ({reference}).") == (
        f"Fixes `{reference}`, 修复`{reference}` (`{reference}`)."
    )


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_a_keyword_in_code_type_is_parted_from_its_issue(keyword):
    for phrase in (f"{word} {issue}" for word in (keyword, f"{keyword.upper()}:") for issue in ISSUES):
        assert live(f"`{phrase}`")
        assert live(f"{code(phrase)} {escape(f'`{phrase}`')}") == []


def test_ordinary_words_stay_as_they_are():
    text = "Fix a@b, HIGH-7 and glm-4 in 20260101, with `--top-k 5`"
    assert escape(text) == text


@given(st.lists(st.sampled_from([*ISSUES, *OTHERS, "fixes", *" `\\|_*<>&[]():#@a7é\n"]), max_size=8).map("".join))
def test_nothing_around_a_reference_brings_it_to_life(text):
    table = f"| a | b | c |\n| - | - | - |\n| {escape(text)} | {code(text)} | end |\n"

    assert live(table) == []
    assert not re.search(r"<(a|em|strong)\b", GITHUB.render(table))
    assert "<td>end</td>" in GITHUB.render(table)


def test_the_reports_own_link_leaves_no_mention_upstream():
    assert link("#7", "https://github.com/team/acme/pull/7") == "[`#7`](https://redirect.github.com/team/acme/pull/7)"
    assert link("#7", "https://git.example/team/acme/pull/7") == "[`#7`](https://git.example/team/acme/pull/7)"


def test_titles_paths_and_dropped_lines_are_inert_in_the_report_and_absent_from_commits(tmp_path):
    upstream, fork = ported(tmp_path, {"notes.txt": "one\n"})
    start = fork.commit({"notes.txt": "ours\n"})
    title = f"Fixes {ISSUES[-1]}, closes GH-8 for @ann (#1)"
    upstream.commit({"notes.txt": "resolves #9\n", "fix GH-10 (now).txt": "x\n"}, f"{title}\n\nCloses #11")
    fork.syncbot("merge", "--commit")
    fork.write({"notes.txt": "ours\n"})
    fork.syncbot("merge", "--continue")

    text = fork.syncbot("report", "pr").out

    assert all(each in text for each in ("closes `GH-8` for `@ann`", "resolves `#9`", "fix `GH-10`"))
    assert "## Changes that were dropped" in text
    assert live(text) == []
    messages = fork.git("log", "--format=%B", f"{start}..")
    assert "Sync with" in messages
    assert not re.search(r"#\d|GH-|@|://", messages)


def test_a_picks_message_mentions_nobody(tmp_path):
    upstream, fork = forked(tmp_path)
    kept = "See https://example.org/@ann and @ray.remote.\n\nCo-authored-by: bot <1+bot[bot]@users.example.org>"
    land(upstream, 1, {"new.txt": "x\n"}, "Thank @ann", f"(@Bob-2), `@team/core`, 感谢@cy.\n{kept}")

    done(fork, "pick", "1")

    assert fork.git("log", "-1", "--format=%B").startswith(
        f"Thank @ ann (#1)\n\n(@ Bob-2), `@ team/core`, 感谢@ cy.\n{kept}\n"
    )
