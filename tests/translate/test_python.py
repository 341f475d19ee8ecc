"""Imports, calls and HTTP requests."""

import pytest

from tests.translate.helpers import asked, custom, shipped, translated

MOVES = custom(
    "kind: module, from: pkg.old, to: pkg.parts.new",
    "kind: module, from: pkg.util.helper, to: lib.tools.aid",
    "kind: module, from: pkg.util.gone",
)
IMPORTS = {
    "import pkg.old.deep\npkg.old.deep.f()\n": "import pkg.parts.new.deep\npkg.parts.new.deep.f()\n",
    "import pkg.old as o\n": "import pkg.parts.new as o\n",
    "import pkg.older, other.pkg.old\n": "import pkg.older, other.pkg.old\n",
    'load("pkg.old.f")\n': 'load("pkg.parts.new.f")\n',
    "from pkg import old\n": "from pkg.parts import new as old\n",
    "from ..old import f\n": "from ..parts.new import f\n",
    "from ..old import *\n": "from ..parts.new import *\n",
    "from ..util import helper as h\n": "from lib.tools import aid as h\n",
    "if a:\n    from pkg.util import (\n        helper,\n        rest,\n    )\n": (
        "if a:\n    from lib.tools import (\n        aid as helper,\n    )\n    from pkg.util import rest\n"
    ),
    "try: from pkg.util import rest, helper\nexcept E: pass\n": (
        "try: from pkg.util import rest; from lib.tools import aid as helper\nexcept E: pass\n"
    ),
    "import pkg.util as u\nu.helper()\n": "import pkg.util as u\nimport lib.tools\nlib.tools.aid()\n",
}


@pytest.mark.parametrize(("before", "after"), IMPORTS.items())
def test_imports(before, after):
    assert translated("pkg/sub/a.py", before, MOVES) == after


def test_a_name_without_a_counterpart_is_kept_and_sent_to_review():
    assert asked("pkg/sub/a.py", "from pkg.util import gone\n", MOVES) == ["pkg.util `gone` is imported from it"]


def test_a_call_is_found_through_its_alias_and_gets_its_import_once():
    rules = custom(
        "kind: call, callee: lib.start, to: launch, imports: from rt import launch, "
        "keywords: {n: size}, drop_keywords: [x]"
    )
    before = '"""Doc."""\nfrom lib import start as go\n\ngo(x=1, n=2)\ngo(\n    n=3,\n    x=4,\n)\nown.start(n=5)\n'
    after = '"""Doc."""\nfrom lib import start as go\nfrom rt import launch\n\n'
    after += "launch(size=2)\nlaunch(\n    size=3,\n)\nown.start(n=5)\n"

    assert translated("a.py", before, rules) == after


def test_a_method_keeps_its_receiver():
    rules = custom("kind: call, callee: '*.reload.remote', to: '*.load.remote'")

    assert translated("a.py", "pool[0].engine.reload.remote(1)\n", rules) == "pool[0].engine.load.remote(1)\n"


def test_a_payload_is_followed_through_its_variable_and_other_dicts_stay():
    before = (
        "class A:\n"
        "    async def ask(self, params):\n"
        '        url = f"http://{self.router}/generate"\n'
        "        body = {\n"
        '            "sampling_params": params,\n'
        '            "return_logprob": True,\n'
        "        }\n"
        '        body["input_ids"] = batch["input_ids"]\n'
        "        await post(url, body)\n"
    )

    assert translated("a.py", before).splitlines()[2:] == [
        '        url = f"http://{self.router}/inference/v1/generate"',
        "        body = {",
        '            "sampling_params": {**params, "logprobs": 1},',
        "        }",
        '        body["token_ids"] = batch["input_ids"]',
        "        await post(url, body)",
    ]
    assert any("keys of `params` are set elsewhere" in text for text in asked("a.py", before))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('s.request("GET", base + "/flush_cache")\n', 's.request("POST", base + "/reset_prefix_cache")\n'),
        ('u = f"{b}/flush_cache"\ns.get(u)\nd.get(k)\n', 'u = f"{b}/reset_prefix_cache"\ns.post(u)\nd.get(k)\n'),
    ],
)
def test_the_method_changes_with_the_route(before, after):
    session = "s = requests.Session()\n"

    assert translated("a.py", session + before) == session + after


def test_a_method_that_cannot_be_changed_safely_is_sent_to_review():
    assert "known to send a request" in asked("a.py", 'get(f"{b}/flush_cache")\n')[0]


@pytest.mark.parametrize(
    "text",
    [
        'open("engine/generate.py")\n',
        'post(f"{router}/v2/generate")\n',
        'post(f"{thumbnails}/generate")\n',
        'app.router.add_post("/health_generate", alive)\nget(f"{me}/health_generate")\n',
    ],
)
def test_an_unrelated_route_stays(text):
    assert translated("a.py", text) == text


def test_a_space_that_libcst_would_drop_stays():
    text = 'def f():\n    try: pass\n    except A : httpx.get(b + "/flush_cache")\n'

    assert translated("a.py", text) == text.replace('get(b + "/flush_cache', 'post(b + "/reset_prefix_cache')


@pytest.mark.parametrize("trouble", ["    )(\n", "    x = (" + '"a" ' * 400 + ")\n"], ids=["broken", "400 strings"])
def test_what_cannot_be_parsed_gets_the_text_rules_and_a_note(trouble):
    result = shipped().translate("a.py", f'import slime\ndef f():\n{trouble}    s.get(b + "/flush_cache")\n'.encode())

    assert result.data.startswith(b"import vime\n")
    assert b"/flush_cache" in result.data
    assert "only the text rules" in result.notes[0]


def test_a_rule_that_would_break_the_syntax_is_not_applied():
    result = custom("kind: text, pattern: one, to: '('").translate("a.py", b"A = one\n")

    assert result.data == b"A = one\n"
    assert "(r0) would break its syntax" in result.notes[0]
