from textwrap import dedent

import pytest

from syncbot.audit.checks import calls
from tests.audit.helpers import run

LIBRARY = """
    from dataclasses import dataclass
    import ray, torch

    def load(path, *, strict=False): ...
    def anything(*args, **kwargs): ...

    @ray.remote
    def task(size): ...

    class Base:
        def __init__(self, name): ...
        def start(self): ...
        def template(self):
            self.hook(1)

    class Child(Base):
        def __init__(self, *, size=1, **kwargs):
            super().__init__(**kwargs)
        def hook(self, value): ...

    class Net(torch.nn.Module): ...

    @dataclass
    class Point:
        x: int = 0

    class HTTPEngine:
        def reload(self, path): ...
        @staticmethod
        def port(number): ...

    RemoteEngine = ray.remote(HTTPEngine)

    class Manager:
        def check(self): ...
"""
IMPORTS = "from library import Base, Child, HTTPEngine, Net, Point, anything, load, task\n"


def faults(code, **files):
    """Auditing one file of many looks names up in another way, and must give the same."""
    files = {"library.py": LIBRARY, "main.py": IMPORTS + dedent(code), **files}
    findings = run(calls, files)
    others = {f"other{number}.py": "" for number in range(20)}
    assert run(calls, files | others, only=frozenset({"main.py"})) == findings
    return [(finding.check, finding.subject) for finding in findings]


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ("load('a', mode=1)", "mode"),
        ("load()", "path"),
        ("load('a', 'b')", "load"),
        ("Child(name='a', model=1)", "model"),
        ("Point(y=1)", "y"),
        ("def f():\n    engine = HTTPEngine()\n    engine.reload(path='a', version=1)", "version"),
        ("def f(engine: HTTPEngine | None):\n    engine.reload()", "path"),
        ("def f(handles):\n    [each.reload.remote(path='a', version=1) for each in handles]", "version"),
        ("def f(engine):\n    engine.reload.options(name='a').remote('a', files=[])", "files"),
        ("task.remote(size=1, shape=2)", "shape"),
        ("Child.options(cpus=1).remote(name='a', model=1)", "model"),
        ("class A:\n  def __init__(self):\n    self.e = HTTPEngine()\n  def f(self):\n    self.e.reload(1, x=1)", "x"),
    ],
)
def test_reports_arguments_that_do_not_fit(code, subject):
    assert faults(code) == [("wrong-arguments", subject)]


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ("Base('a').begin()", "begin"),
        ("HTTPEngine().stop()", "stop"),
        ("HTTPEngine.host(1)", "host"),
        ("def f():\n    engine = HTTPEngine()\n    engine.stop()", "stop"),
        ("def f(engine: HTTPEngine):\n    engine.stop()", "stop"),
        ("class A:\n  def f(self):\n    self.e = HTTPEngine()\n    self.e.stop()", "stop"),
        ("class Mine(Base):\n    def f(self):\n        return self.sise", "sise"),
        ("def f(handle):\n    handle.flush.remote()", "flush"),
        ("def f(engines):\n    engines[0].check.remote()", "check"),
    ],
)
def test_reports_a_method_that_is_not_there(code, subject):
    assert faults(code) == [("missing-method", subject)]


@pytest.mark.parametrize(
    "code",
    [
        "load('a', strict=True); load(*parts); load(**options); anything(1, b=2)",
        "Child(name='a', size=2).start(); Point(1); HTTPEngine.port(1); HTTPEngine().port(1)",
        "Net().forward(x=1)",
        "with raises(TypeError):\n    load()",
        "def f(load):\n    load(mode=1)",
        "def f(base: Base):\n    base.hook(1)",
        "def f(handle, engine):\n    handle.check.remote()\n    engine.reload.remote('a')",
        "def f(flag):\n    it = Base('a')\n    if flag:\n        it = make()\n    it.other()",
        "def f(point: Point):\n    point.extra = 1\n    return point.extra",
        "def f(actor):\n    class PostActor:\n        def post(self): ...\n    actor.post.remote()",
        "class Bag:\n  def __init__(self, key):\n    setattr(self, key, 1)\n  def f(self):\n    return self.size",
        "class Extension:\n    def f(self):\n        return self.device",
        "class Extension:\n    def f(self):\n        return self.load()",
        "class Options: ...\noptions = Options()\nparse(namespace=options)\noptions.name.strip()",
        "class One(metaclass=Singleton):\n    def __init__(self): ...\nOne.clear_instances()",
        "class Loop(Loop):\n    def f(self):\n        self.g()",
    ],
)
def test_keeps_quiet_on_calls_that_may_work(code):
    assert faults(code) == []


def test_a_method_in_a_conflicted_file_is_not_missed():
    conflicted = "class X:\n<<<<<<< fork\n    def flush(self): ...\n=======\n>>>>>>> upstream\n"
    assert faults("def f(handle):\n    handle.flush.remote()", **{"busy.py": conflicted}) == []


def test_an_untyped_call_is_reported_only_for_a_method_that_upstream_defines():
    fork = {"main.py": "def f(it):\n    it.pop_metrics()\n    it.from_pretrained()\n", "sync.py": "class Sync: ...\n"}
    [finding] = run(calls, fork, {"sync.py": "class Sync:\n    def pop_metrics(self): ...\n"})
    assert (finding.subject, finding.severity, finding.line) == ("pop_metrics", "warning", 2)
    assert finding.check == "missing-method"


@pytest.mark.parametrize("use", ["    def f(self):\n        self.flush()\n", "hook = Sync().flush\n"])
def test_a_class_without_a_constructor_misses_what_it_once_had(use):
    other, method = "class Other:\n    def flush(self): ...\nclass Sync:\n    size = 1\n", "    def flush(self): ...\n"
    fork = {"sync.py": other + use}
    assert run(calls, fork, {"sync.py": other}) == []
    assert [each.subject for each in run(calls, fork, {"sync.py": other + method})] == ["flush"]


def test_a_mixin_may_use_what_its_siblings_define():
    parts = "class Reader:\n  def peek(self): ...\nclass Parser:\n  def __init__(self):\n    self.peek()\n"
    assert faults("from parts import *\nclass Loader(Reader, Parser): ...", **{"parts.py": parts}) == []


def test_a_class_that_only_shares_a_word_with_a_handle_is_not_its_class():
    classes = "class Cache:\n    def drop(self): ...\nclass FileRef: ...\nclass LogWriter: ...\n"
    uses = "def f(ref, writers):\n    ref.drop.remote()\n    writers[0].drop.remote()\n"
    assert run(calls, {"a.py": classes + uses}) == []
    [finding] = run(calls, {"a.py": classes + uses + "import ray\nray.remote(LogWriter)\n"})
    assert "LogWriter" in finding.message


def test_a_word_for_any_actor_names_a_class_only_if_that_has_lost_the_method():
    train = "import ray\n@ray.remote\nclass TrainActor:\n    def step(self): ...\n"
    others = {"b.py": "class Engine:\n    def rest(self): ...\ndef f(actor):\n    actor.rest.remote()\n"}
    assert run(calls, {"a.py": train, **others}) == []
    [finding] = run(calls, {"a.py": train, **others}, {"a.py": train + "    def rest(self): ...\n"})
    assert "TrainActor" in finding.message
