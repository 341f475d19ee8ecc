"""The ways in which an object of the engine reaches the line that breaks. Lines are marked as in test_breaks.py."""

from tests.upgrade.releases import NEW, OLD, MotorFork, marked_breaks, source

POOL = {
    "motor/pool.py": """
        from contextlib import contextmanager
        from motor.transfer import Update
        from motor.worker import Runner, Worker

        class Pool:
            workers: list[Worker]
            by_name: "dict[str, Worker] | None"

            def __enter__(self):
                return self

            async def __aenter__(self) -> Worker: ...
            def __iter__(self) -> Iterator[Worker]: ...
            def __call__(self, size) -> Worker: ...
            async def stream(self) -> AsyncGenerator[Worker, None]: ...
            async def first(self) -> Worker: ...
            def pair(self) -> tuple[Runner, Worker]: ...
            def assign(self, worker: Worker): ...
            def either(self) -> Runner | Worker: ...

            @classmethod
            def create(cls) -> Self: ...

        class Lease:
            async def __aenter__(self) -> Worker: ...

        class Failure(Exception):
            worker: Worker

        @contextmanager
        def borrowed() -> Iterator[Worker]: ...

        def unannotated():
            return Worker(0)

        def register(function): ...

        class Front:
            def __init__(self, name, **options):
                self.update = Update(**options)
    """,
    "motor/public.py": '__all__ = ["kept", "hidden"]\nkept = hidden = 1\n',
}
NEW_POOL = {
    "motor/pool.py": POOL["motor/pool.py"].replace("(function)", "(function, name)").replace("size)", "count)"),
    "motor/public.py": POOL["motor/public.py"].replace(', "hidden"', ""),
}
START = "from motor import pool, transfer\nfrom motor.pool import Pool\nfrom motor.worker import Runner, Worker\n"
CASES = {
    "statements.py": """
        async def run(flag):
            with Pool() as entered, pool.borrowed() as lent:
                entered.workers[0].profile()  # breaks
                lent.profile()  # breaks
            async with pool.Lease() as leased:
                leased.profile()  # breaks
            with closing(Worker(0)) as closed, open("f") as other:
                closed.profile()  # breaks
                other.profile()
            stack.enter_context(pool.borrowed()).profile()  # breaks
            if found := Worker(0):
                found.profile()  # breaks
            (await Pool().first()).profile()  # breaks
            (Worker(0) if flag else None).profile()  # breaks
            (flag or Worker(0)).profile()  # breaks
            loose: Any = Worker(0)
            loose.profile()  # breaks
            try:
                pass
            except pool.Failure as error:
                error.worker.profile()  # breaks
    """,
    "containers.py": """
        async def run(given: Sequence["Worker"], anything):
            runner, worker = Pool().pair()
            runner.queue  # breaks
            worker.profile()  # breaks
            worker.queue, runner.profile
            one, (two, three), *_, last = anything, (Worker(0), 1), 2, 3, Runner()
            two.profile()  # breaks
            last.queue  # breaks
            one.profile(), three.profile()
            for each in given:
                each.profile()  # breaks
            async for streamed in Pool().stream():
                streamed.profile()  # breaks
            for number, (name, named) in enumerate(Pool().by_name.items()):
                named.profile()  # breaks
                name.profile(), number.profile()
            for left, right in zip(anything, Pool()):
                right.profile()  # breaks
                left.profile()
            [it.profile() for it in sorted(given[1:])]  # breaks
            [Worker(rank) for rank in anything][0].profile()  # breaks
            Pool().by_name.get("a").profile()  # breaks
            next(iter({"a": Worker(0)}.values())).profile()  # breaks

        class Holder:
            def use(self):
                self.listed[-1].profile()  # breaks
                self.stored["a"].profile()  # breaks
                self.declared[0].profile()  # breaks
                self.late.profile()  # breaks

            def __init__(self):
                self.listed, self.stored, self.late = [], {}, None
                self.declared: list[Worker] = []

            def start(self):
                self.listed.append(Worker(0))
                self.stored["a"] = self.late = Worker(0)
    """,
    "functions.py": """
        @lru_cache
        def make():
            return Worker(0)

        def several():
            yield make()

        def helper(first, second, kind=Worker):
            second.profile()  # breaks
            kind(0).profile()  # breaks
            first.profile()

        def uncalled(worker):
            worker.profile()

        class Fake:
            def profile(self): ...

        class Wrapper:
            def __init__(self, inner):
                self.inner = inner

            def use(self):
                self.inner.profile()  # breaks

        class OwnPool(Pool):
            spare: Runner

            def assign(self, worker):
                worker.profile()  # breaks

        def replacement(self, batch):
            self.runner.queue  # breaks

        Worker.busy_too = replacement
        make().profile()  # breaks
        next(several()).profile()  # breaks
        pool.unannotated().profile()  # breaks
        OwnPool.create().spare.queue  # breaks
        Pool()(1).profile()  # breaks
        Pool()(size=1)  # breaks
        cast(Worker, anything).profile()  # breaks
        copy.deepcopy(make()).profile()  # breaks
        helper(1, Fake()), helper(1, second=make()), Wrapper(make())

        @pool.register  # breaks
        def registered(): ...
    """,
    "handed_on.py": """
        async def run(worker: Worker, tensors, group):
            functools.partial(transfer.send, packed=True)  # breaks
            load = partial(worker.load, "path")
            load()  # breaks
            load(device=0)
            again = partial(load, strict=False)  # breaks
            again(device=0)
            partial(Worker, 0)().profile()  # breaks
            await asyncio.to_thread(worker.load, "path")  # breaks
            await loop.run_in_executor(None, transfer.send, tensors, group)  # breaks
            executor.submit(worker.load, "path", device=0)
            Thread(target=worker.load, args=("path",))  # breaks
            Thread(target=worker.load, args=("path",), kwargs={"device": 0})

        def actors():
            ray.remote(transfer.Update).remote([], [], packed=True)  # breaks
            actor = ray.remote(num_gpus=1)(Worker).options(name="a").remote(0)
            actor.profile.remote()  # breaks
            actor.load.options(name="b").remote("path")  # breaks
            actor.step.remote([])
            Remote = ray.remote(Pool)
            ray.get(Remote.options().remote().first.remote()).profile()  # breaks
    """,
    "keywords.py": """
        def shared():
            return dict(names=[], packed=True)  # breaks

        def run(flag):
            written = {
                "names": [],
                "packed": True,  # breaks
            }
            transfer.Update(**written)
            later = {"names": []}
            if flag:
                later["packed"] = True  # may
            transfer.Update(shapes=[], **later)
            transfer.Update(**{**shared(), "shapes": []})
            removed = {"names": [], "packed": True}
            removed.pop("packed")
            transfer.Update(**removed)
            filtered = {"packed": True}
            transfer.Update(**{key: value for key, value in filtered.items() if key in flag})
    """,
    "narrowing.py": """
        def run(modules, other):
            for each in modules:
                if isinstance(each, Worker) and other:
                    each.profile()  # breaks
                elif isinstance(each, Foreign):
                    each.profile()
                each.profile()
                if not isinstance(each, Runner):
                    continue
                each.queue  # breaks
            for each in other:
                each.queue
            assert isinstance(other, Worker)
            other.profile()  # breaks
    """,
    "forwarded.py": """
        def make(**options):
            return transfer.Update(**options)

        pool.Front("a", names=[], packed=True)  # breaks
        pool.Front(name="a", names=[], shapes=[])
        make(packed=True)  # breaks
        update = dataclasses.replace(transfer.Update([], []), packed=True)  # breaks
        update.packed  # breaks
        dataclasses.replace(update, names=[])
    """,
    "patching.py": """
        from own.helpers import describe

        GONE = (
            "profile",  # breaks
            "load",
        )

        def load(self, *given, **named):
            self._original("path")  # breaks
            self._original("path", device=0)

        def sent(worker):
            worker.profile()  # breaks

        Worker._original = Worker.load
        Worker.load = load
        Worker.load = lambda self, path, strict=True: None  # breaks
        Worker.load = lambda *given, **named: None
        for name in GONE:
            getattr(Worker, name)
        engine.call(sent)
        engine.call("load", kwargs=dict(path="a", device=0, strict=True))  # breaks
        describe(Worker(0))

        class Mixin:
            def wake(self, tags):  # breaks: motor.worker.Worker.wake_up
                self.runner.queue  # breaks

        class Mixed(Mixin, Worker):
            def close(self): ...
    """,
    "circles.py": """
        def one(a):
            return other(a)

        def other(b):
            b = [b, one(b)]
            return b[0]

        Nested = list["Nested"]
        value: Nested = one(value)
        value[0][0].profile()
        options = dict(options)
        transfer.Update(**options)
    """
    + "".join(f"    link{n + 1} = [link{n}][0]\n    " for n in range(300))
    + "    link300.profile()\n",
}
WITHOUT_THE_START = {
    "by_name.py": """
        NAME = "motor.worker"
        importlib.import_module(NAME).Worker(0).profile()  # breaks
        getattr(importlib.import_module("motor.worker"), "Worker")(0).profile()  # breaks
        sys.modules["motor.transfer"].legacy()  # breaks
        importlib.import_module("motor.codec")  # breaks: motor.wire.codec
    """,
    "mocks.py": """
        def load(self, path, strict=True): ...

        mock.patch("motor.worker.Worker.profile")  # breaks
        mock.patch("motor.worker.Worker.profile", create=True)  # may
        mock.patch("motor.worker.Worker.load", new=load)  # breaks
        monkeypatch.setattr("motor.worker.Worker.load", wraps(load)(load))  # breaks
        mock.patch("motor.worker.Worker.load")
    """,
    "serve.sh": "motor serve --worker-addon own.addons.ByFlag\n",
    "launch.py": """
        ADDON = "own.addons.ByConstant"
        options = {"worker_addon": ADDON, "reward": "own.addons.Unrelated"}
        HOOK = "motor.transfer:legacy"  # may
    """,
    "own/addons.py": """
        class Base:
            def shared(self):
                self.runner.queue  # breaks

        class NamedExtension(Base): ...

        class ByFlag:
            def use(self):
                self.profile()  # breaks

        class ByConstant:
            def use(self):
                self.profile()  # breaks

        class Unrelated:
            def use(self):
                self.profile()
    """,
    "own/helpers.py": """
        def describe(worker):
            worker.profile()  # breaks
    """,
    "own/__init__.py": "",
    "own/compat.py": """
        from motor.public import *
        from motor.transfer import *
        from os.path import *

        legacy()  # breaks
        send(1, 2, packed=True)  # breaks
        print(hidden)  # breaks
        print(kept, join, Update)

        def shadowed(legacy):
            legacy()
    """,
    "own/user.py": """
        from own import compat
        from .compat import open_group  # breaks: motor.transfer.connect_group
        from .compat import *

        compat.legacy()  # breaks
        legacy()  # breaks
        shadowed(kept)
    """,
}
FILES = {path: START + source(text) for path, text in CASES.items()}
FILES |= {path: source(text) for path, text in WITHOUT_THE_START.items()}


def test_a_break_is_found_however_the_object_got_there(tmp_path):
    breaks = MotorFork(tmp_path, FILES, old=OLD | POOL, new=NEW | NEW_POOL).report("--dry-run")["breaks"]

    found = {(each["path"], each["line"], each["severity"], each["successor"]) for each in breaks}
    assert found == marked_breaks(FILES)


def test_none_of_those_ways_makes_a_break_out_of_nothing(tmp_path):
    assert MotorFork(tmp_path, FILES, old=OLD | POOL, new=OLD | POOL).report("--dry-run")["breaks"] == []
