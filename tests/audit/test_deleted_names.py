import textwrap

import pytest

from syncbot.audit.checks import deleted_names
from tests.audit.helpers import run


def severities(body):
    code = "def job(flag, items):\n    buffer = load()\n" + textwrap.indent(body, "    ") + "\n"
    return [finding.severity for finding in run(deleted_names, {"a.py": code})]


@pytest.mark.parametrize(
    "body",
    [
        "del buffer\nuse(buffer)",
        "del flag, buffer\nreturn buffer.size",
        "del (flag, buffer)\nbuffer[0] = 1",
        "del buffer\ndel buffer",
        "del buffer\nbuffer += 1",
        "del buffer\nbuffer = wrap(buffer)",
        "del buffer\nbuffer: int\nuse(f'{buffer}')",
        "del items\nfor item in items: pass",
        "del buffer\nif flag:\n    use(buffer)",
        "del buffer\nreturn [buffer[item] for item in items]",
        "del buffer\nreturn [buffer for buffer in buffer]",
        "if flag:\n    del buffer\nelse:\n    del buffer\nuse(buffer)",
        "with lock:\n    del buffer\nuse(buffer)",
        "try:\n    work()\nfinally:\n    del buffer\nuse(buffer)",
        "del buffer\ntry:\n    work()\nexcept OSError:\n    use(buffer)",
        "while True:\n    del buffer\n    break\nuse(buffer)",
        "for item in items:\n    del item\n    use(item)",
        "del buffer\ndef inner(size=buffer): pass",
        "try:\n    del buffer\nexcept NameError:\n    pass\nif flag:\n    use(buffer)",
        "try:\n    del buffer\n    work()\nexcept OSError:\n    use(buffer)",
        "try:\n    del buffer\n    work()\nexcept OSError:\n    pass\nuse(buffer)",
        "try:\n    del buffer\n    return\nfinally:\n    use(buffer)",
        "for item in items:\n    part = item\n    del part\nif flag:\n    use(part)",
        "if items:\n    part = load()\n    del part\nif flag:\n    use(part)",
        "try:\n    work()\nexcept OSError as error:\n    pass\nuse(error)",
    ],
)
def test_a_read_that_always_fails_is_an_error(body):
    assert severities(body) == ["error"]


@pytest.mark.parametrize(
    "body",
    [
        "if flag:\n    del buffer\nuse(buffer)",
        "if flag:\n    del buffer\nif items:\n    work()\nuse(buffer)",
        "if flag:\n    del buffer\nif flag:\n    use(buffer)",
        "for item in items:\n    use(buffer)\n    del buffer",
        "if flag:\n    del buffer\nif items:\n    use(buffer)",
        "for item in items:\n    buffer = item\n    del buffer\nuse(buffer)",
        "try:\n    work()\nexcept OSError as buffer:\n    pass\nuse(buffer)",
        "def inner():\n    return buffer\ndel buffer\ninner()",
        "inner = lambda: buffer\ndel buffer\ninner()",
        "del buffer\nreturn lambda: buffer",
        "try:\n    work()\n    del buffer\n    work()\nexcept OSError:\n    use(buffer)",
        "try:\n    work()\n    del buffer\n    return work()\nexcept OSError:\n    pass\nuse(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\nuse(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\n    raise\nfinally:\n    use(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\nif flag:\n    return\nuse(buffer)",
        "try:\n    work()\n    del buffer\nexcept OSError:\n    pass\nif flag:\n    use(buffer)",
        "for item in items:\n    if item.is_bad:\n        del buffer\n        continue\n    use(buffer)",
        "for item in items:\n    use(buffer)\n    if flag:\n        del buffer\n        continue\n    work()",
        "while flag:\n  bad = work()\n  if bad:\n    del buffer\n    continue\n  if items:\n    use(buffer)",
        "for item in items:\n    try:\n        use(buffer)\n    except OSError:\n        del buffer\n        continue",
        "for item in items:\n    if flag:\n        del buffer\n        continue\nuse(buffer)",
        "if flag:\n    del buffer\nif items:\n    return\nuse(buffer)",
    ],
)
def test_a_read_that_fails_on_some_path_is_a_warning(body):
    assert severities(body) == ["warning"]


@pytest.mark.parametrize(
    "body",
    [
        "use(buffer)\ndel buffer",
        "try:\n    use(buffer)\n    del buffer\n    return True\nexcept OSError:\n    use(buffer)",
        "try:\n    del buffer\n    work()\nexcept OSError:\n    buffer = load()\n    use(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\n    raise\nuse(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\n    flag = False\nif flag:\n    use(buffer)",
        "try:\n    work()\nexcept OSError:\n    del buffer\n    flag = False\nif not flag:\n    return\nuse(buffer)",
        "for item in items:\n    buffer = item\n    if flag:\n        del buffer\n        continue\n    use(buffer)",
        "for item in items:\n  if item.is_first:\n    use(buffer)\n    del buffer\n    continue\n  work()",
        "while items:\n  if work():\n    del buffer\n    flag = 0\n    continue\n  if flag:\n    use(buffer)",
        "del buffer\nfor item in items:\n    if item.has_forerunner:\n        use(buffer)\n    buffer = item",
        "kept = True\nif flag:\n    del buffer\n    kept = False\nif kept:\n    use(buffer)",
        "if flag:\n    if items:\n        del buffer\nif not flag:\n    use(buffer)",
        "if flag:\n    part = load()\nif items:\n    use(part)\n    del part",
        "del buffer[0], buffer.size\nuse(buffer)",
        "del buffer\nbuffer = load()\nuse(buffer)",
        "del buffer\nimport buffer\nuse(buffer)",
        "del buffer\nwith load() as buffer:\n    use(buffer)",
        "del buffer\nif (buffer := load()):\n    use(buffer)",
        "del buffer\nreturn [buffer for buffer in items], lambda buffer: buffer",
        "del buffer\nmatch flag:\n    case [buffer]:\n        use(buffer)",
        "if flag:\n    del buffer\n    return\nuse(buffer)",
        "if flag:\n    del buffer\nelse:\n    use(buffer)",
        "if flag:\n    del buffer\nif not flag:\n    use(buffer)",
        "if flag:\n    del buffer\nreturn None if flag else buffer",
        "if flag:\n    del buffer\nif flag:\n    return\nuse(buffer)",
        "if flag:\n    del buffer\nif flag:\n    buffer = load()\nuse(buffer)",
        "for item in items:\n    use(item)\n    del item",
        "for item in items:\n    use(buffer)\n    del buffer\n    buffer = load()",
        "for item in items:\n    use(buffer)\n    if item.is_last:\n        del buffer",
        "for item in items:\n    use(buffer)\n    del buffer\n    break",
        "del buffer\ntry:\n    buffer = load()\n    work()\nexcept OSError:\n    use(buffer)",
        "del buffer\ntry:\n    buffer\nexcept NameError:\n    pass",
        "del buffer\nwith raises(UnboundLocalError):\n    buffer",
        "try:\n    work()\nexcept OSError as buffer:\n    raise\nuse(buffer)",
        "def inner():\n    return buffer\ninner()\ndel buffer",
        "del buffer\ndef inner():\n    return buffer\nbuffer = load()\ninner()",
        "def refill():\n    nonlocal buffer\n    buffer = 1\ndel buffer\nrefill()\nuse(buffer)",
    ],
)
def test_keeps_quiet_where_the_name_is_bound_or_guarded(body):
    assert severities(body) == []


def test_a_module_loses_its_own_names_but_not_the_builtins():
    code = "import os\nopen = 1\ndel os, open\nopen(os.devnull)\n"
    assert [(each.line, each.subject) for each in run(deleted_names, {"a.py": code})] == [(4, "os")]


def test_a_function_cannot_use_what_its_module_deletes_on_import():
    code = "import os, re\ndef setup():\n    re.purge()\ndef later():\n    return os.sep\nsetup()\ndel os, re\n"
    assert [(each.line, each.subject) for each in run(deleted_names, {"a.py": code})] == [(5, "os")]


def test_a_merge_reports_a_use_that_meets_the_other_sides_deletion(elm):
    code = "def job(load):\n    data = load()\n{}    print(1)\n    print(2)\n    print(3)\n{}"
    elm.upstream.commit({"job.py": code.format("", "")})
    elm.syncbot("merge", "--commit")
    elm.commit({"job.py": code.format("", "    return data\n")})
    elm.upstream.commit({"job.py": code.format("    del data\n", "")})
    findings = elm.syncbot("merge", "--format", "json").json["findings"]
    assert [(each["check"], each["subject"]) for each in findings] == [("deleted-name", "data")]
