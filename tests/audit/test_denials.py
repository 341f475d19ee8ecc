"""A sentence excuses a name only if it says of that very name that it is absent."""

import pytest

from syncbot.audit.engine.usage import usage_at
from syncbot.text.source import SourceFile


def usage(sentence, name="/flush"):
    start = sentence.index(name)
    return usage_at(SourceFile("a.md", sentence.encode()), start, start + len(name))


@pytest.mark.parametrize(
    "sentence",
    [
        "Call `/flush` so that old weights are not used.",
        "If the cache is not empty, call `/flush`.",
        "If the cache is not empty call /flush first.",
        "Do not forget to call `/flush`.",
        "`/flush` takes no arguments.",
        "`/flush` does not wait for running requests.",
        "`/flush` is not slow.",
        "No restart is needed after `/flush`.",
        "There is no need to wait: `POST /flush` returns at once.",
        "Call `/flush` without a body.",
        "Without `/flush`, the cache goes stale.",
        "A run with no `/flush` keeps its cache.",
        "If you do not call `/flush`, the cache goes stale.",
        "Call `/flush` instead of a restart.",
        "Instead of a restart, call `/flush`.",
        "Instead of `/reset`, `/flush` is called.",
        "It has no `/reset`, so use `/flush` instead.",
        "`/flush` drops the cache.",
        "It serves not only `/flush`.",
        "`/reset` -> `/flush`",
        "| `/flush` | no | Empties the cache. |",
        "如果没有请求\uff0c调用 `/flush`。",
    ],
)
def test_a_negation_of_something_else_excuses_nothing(sentence):
    assert usage(sentence) == "mention"


@pytest.mark.parametrize(
    "sentence",
    [
        "Motor has no `/flush`.",
        "There is no\n`POST /flush` here.",
        "Motor has no equivalent of `/flush`.",
        "Motor has no `/reset`, `/pause` or `/flush` route.",
        "Motor does **not** serve the `/flush` route.",
        "Motor doesn't currently support /flush.",
        "Motor no longer has `/flush`.",
        "Motor serves neither `/reset` nor `/flush`.",
        "Motor lacks `/flush`.",
        "Motor comes without `/flush`.",
        "Do not call `/flush`.",
        "Call `/reset`, not `/flush`.",
        "Call `/reset` instead of `/flush`.",
        "Call `/reset` rather than `/flush`.",
        "`/reset` replaces `/flush`.",
        "`/reset` (formerly `/flush`) empties it.",
        "`/flush` is not supported.",
        "`/flush` is no longer\nserved.",
        "`/flush` is not a route of Motor.",
        "The `/flush` and `/pause` routes were removed.",
        "`/flush` does not exist.",
        "`/flush` has no counterpart.",
        "`/flush`, which Motor does not serve, is skipped.",
        "`/flush` -> `/reset`",
        "| `/flush` | unsupported |",
        "Motor 不支持 `/flush`。",
        "`/flush` 已移除。",
    ],
)
def test_a_name_that_is_said_to_be_absent_is_excused(sentence):
    assert usage(sentence) == "denial"
