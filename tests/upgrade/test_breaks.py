"""What the move to the next release breaks. A line that breaks ends in `# breaks: SUCCESSOR`, or in `# may`."""

import pytest

from tests.upgrade.releases import GUIDE, NEW, OLD, MotorFork, changed, marked_breaks, source

CASES = {
    "flags.sh": """
        train --motor-max-batch 4  # may: --motor-max-batch-size
        train --motor-swap-space 4  # breaks
        train --motor-old-cache 4  # breaks: --motor-memory-share
        train --motor-backend paged_v1  # breaks: paged
        train --motor-draft '{"tree_width": 2, "steps": 1}'  # breaks: max_tree_width
        motor serve --swap-space 4  # breaks
        train --motor-backend flash --motor-eager --motor-never-existed 1
    """,
    "variables.sh": """
        export MOTOR_POLL_SECONDS=1  # breaks: MOTOR_POLL_INTERVAL_SECONDS
        export MOTOR_GRAPH_LIMIT=1  # breaks: --graph-limit
        export MOTOR_TRACE=1  # breaks
        export MOTOR_LOG_LEVEL=1 MOTOR_NEVER_EXISTED=1
    """,
    "modules.sh": """
        python -m motor.api.server  # breaks
        python -m motor.codec  # breaks: motor.wire.codec
        sed -i s/a/b/ site-packages/motor/codec.py  # breaks: motor/wire/codec.py
        curl http://$motor_host:80/reset  # breaks: /cache/clear
        curl http://$motor_host:80/pause
    """,
    "imports.py": """
        from motor.transfer import Update
        from motor.transfer import legacy  # breaks
        from motor.transfer import open_group  # breaks: motor.transfer.connect_group
        from motor.nowhere import nothing

        def lazy(args):
            import motor.codec  # breaks: motor.wire.codec
            return args.motor_max_batch  # breaks: motor_max_batch_size

        PATCHED = "motor.worker.Worker.wake"  # may: motor.worker.Worker.wake_up
        KEPT = "motor.worker.Worker.load"
    """,
    "guarded.py": """
        try:
            from motor.transfer import legacy  # may
        except ImportError:
            legacy = None
        try:
            from motor.transfer import connect_group as connect
        except ImportError:
            from motor.transfer import open_group as connect
    """,
    "calls.py": """
        from motor import transfer, worker
        from motor.codec import decode  # breaks: motor.wire.codec.decode

        def run(tensors, group, given: worker.Worker):
            transfer.send(tensors, group)  # breaks
            transfer.send(tensors=tensors, group=group)
            transfer.send(tensors=tensors, group=group, packed=True)  # breaks
            transfer.Update([], [], packed=True)  # breaks
            transfer.Update([], [])
            decode(b"", True)  # breaks
            given.load("path")  # breaks
            given.step([])  # breaks
            given.busy()  # breaks
            worker.current().runner.queue.clear()  # breaks
            getattr(given, "profile", None)  # may
            group.wake([])

        class Holder:
            def __init__(self):
                self.worker = worker.Worker(0)

            def wake(self):
                self.worker.wake([])  # breaks: motor.worker.Worker.wake_up
    """,
    "pkg/__init__.py": "",
    "pkg/base.py": """
        from motor.worker import Worker

        class Own(Worker):  # breaks
            def wake(self, tags):  # breaks: motor.worker.Worker.wake_up
                pass

            def load(self, path, strict=False):  # breaks
                pass

            def helper(self):
                super().profile()  # breaks
                return self.runner.queue  # breaks

        class Tolerant(Worker):
            def load(self, *args, **kwargs):
                pass

            def close(self):
                pass

            def wake_up(self):  # may
                pass
    """,
    "pkg/user.py": """
        from .base import Tolerant

        Tolerant(0).profile()  # breaks
    """,
    "monkeypatch.py": """
        from motor.worker import Worker

        def load(self, path, strict=True):
            pass

        Worker.load = load  # breaks
        Worker.profile = print  # breaks
        setattr(Worker, "wake", print)  # breaks: motor.worker.Worker.wake_up
        Worker.added_by_the_fork = 1

        class Extension:
            def depth(self):
                return len(self.runner.queue)  # breaks

            def wake_up(self):  # breaks
                pass
    """,
    "client.py": """
        def pause(motor_url):
            post(f"{motor_url}/pause", params={"mode": "keep", "wait": 1})  # breaks

        def pause_by_address(motor_url):
            post(f"{motor_url}/pause?wait=1")  # breaks

        def update(motor_url):
            info = {"names": [], "shapes": []}
            info["packed"] = True  # breaks
            post(f"{motor_url}/update", json={"info": info})

        def complete(motor_url):
            reply = post(f"{motor_url}/complete", json={"prompt": ""})  # may
            return reply["entries"][0]["token"]  # may: token_id

        def sample():
            return {"sampling": {"seed": 1, "best_of": 2}}  # breaks

        def call(motor_url):
            post(f"{motor_url}/call", json={"method": "profile"})  # breaks
            post(f"{motor_url}/call", json={"method": "load", "kwargs": {"device": 0, "strict": 1}})  # breaks

        def unrelated():
            return {"wait": 1, "colour": 2, "size": 3}
    """,
}
FILES = {path: source(text) for path, text in CASES.items()}


def test_each_break_is_found_at_its_line_with_its_successor_and_nothing_else_is(tmp_path):
    breaks = MotorFork(tmp_path, FILES).report("--dry-run")["breaks"]

    marked = marked_breaks(FILES)
    assert {(each["path"], each["line"], each["severity"], each["successor"]) for each in breaks} == marked
    assert {(each["path"], each["line"]) for each in breaks if each["guarded"]} == {("guarded.py", 2), ("calls.py", 15)}


def test_a_release_that_changes_nothing_breaks_nothing(tmp_path):
    run = MotorFork(tmp_path, FILES, new=OLD).upgrade("--dry-run", "--format", "json")

    assert (run.status, run.json["breaks"]) == (0, [])


@pytest.mark.parametrize(("flag", "lines"), [("--watchdog", [1]), ("--eager", []), ("--never", [])])
def test_a_route_behind_a_new_flag_may_break(tmp_path, flag, lines):
    fork = MotorFork(tmp_path, {"run.sh": "curl http://$motor_host:80/complete\ncurl http://$motor_host:80/pause\n"})
    fork.repo.commit({".syncbot/surfaces/reading/motor.yaml": f"{GUIDE}route_switches: {{{flag}: [/comp*]}}\n"})

    breaks = fork.report("--dry-run")["breaks"]

    message = "motor 1.3.0 refuses `/complete` unless `--watchdog` is on"
    assert [(each["line"], each["severity"], each["message"]) for each in breaks] == [
        (line, "warning", message) for line in lines
    ]


def test_code_that_fits_the_new_release_is_not_reported(tmp_path):
    prompt = "class Prompt(TypedDict):\n    text: str\n"
    later = """
        class Prompt(TypedDict):
            if FAST:
                text: str
            salt: NotRequired[str]

        class Base(Model): ...
    """
    uses = """
        from motor import prompts, transfer
        from motor.worker import Worker

        async def repaired(worker: Worker, group, tensors):
            transfer.send(group, tensors)
            await worker.step([])
            prompts.Prompt(text="a")

        def wrapper(self, *given, **named):
            Worker.load(self, *given, **named)

        class Own(prompts.Base):
            def use(self):
                self.inherited_from_a_library()
    """
    old, new = OLD | {"motor/prompts.py": prompt}, NEW | {"motor/prompts.py": later}

    assert MotorFork(tmp_path, {"uses.py": source(uses)}, old=old, new=new).report("--dry-run")["breaks"] == []


def test_a_namesake_that_is_other_code_is_no_successor(tmp_path):
    new = NEW | {
        "motor/other.py": "def legacy(a, b):\n    return a + b\n",
        "motor/more.py": "def legacy():\n    pass\n",
    }
    new |= {"motor/wire/codec.py": "def decode(image):\n    return image.pixels\n"}
    files = {"a.py": "from motor.codec import decode\nfrom motor.transfer import legacy\n"}

    breaks = MotorFork(tmp_path, files, new=new).report("--dry-run")["breaks"]

    assert [(each["line"], each["successor"], each["mended"]) for each in breaks] == [
        (1, None, False),
        (2, None, False),
    ]


def test_an_opposite_is_no_successor(tmp_path):
    new = OLD | {
        **changed(OLD, "motor/transfer.py", "def open_group", "def close_group", "packed=False", "not_packed=True"),
        **changed(OLD, "motor/api/cli.py", "swap_space", "no_swap_space"),
    }
    uses = "from motor.transfer import open_group, send\nsend(1, 2, packed=True)\n"
    fork = MotorFork(tmp_path, {"use.py": uses, "run.sh": "motor serve --swap-space 1\n"}, new=new)

    assert [each["successor"] for each in fork.report("--dry-run")["breaks"]] == [None] * 3


def test_a_name_that_is_now_imported_only_for_types_is_gone(tmp_path):
    hidden = "if TYPE_CHECKING:\n            from motor.transfer import Update"
    new = OLD | changed(OLD, "motor/api/server.py", "from motor.transfer import Update", hidden)
    fork = MotorFork(tmp_path, {"a.py": "from motor.api.server import Update\n"}, new=new)

    fork.upgrade()

    assert fork.repo.read("a.py") == "from motor.transfer import Update\n"


@pytest.mark.parametrize(
    ("beside", "module"), [("", "motor.wire.codec"), ('sys.modules["motor.codec"] = stub\n', "motor.codec")]
)
def test_a_moved_import_is_rewritten_unless_a_stub_names_the_old_module(tmp_path, beside, module):
    fork = MotorFork(tmp_path, {"a.py": "from motor.codec import decode as read  # kept\r\n", "tests/stubs.py": beside})

    run = fork.upgrade()

    assert fork.repo.read("a.py") == f"from {module} import decode as read  # kept\r\n"
    assert run.status == (1 if beside else 0)
