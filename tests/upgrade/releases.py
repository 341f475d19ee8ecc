"""Two releases of a small made-up engine, and forks that run on the first."""

import difflib
import json
import re
import zipfile
from textwrap import dedent

from tests.repos import adopt

OLD = {
    "motor/__init__.py": 'raise SystemExit("the engine must never be imported")\n',
    "motor/envs.py": """
        import os
        VARIABLES = {"MOTOR_LOG_LEVEL": 1, "MOTOR_POLL_SECONDS": 2, "MOTOR_GRAPH_LIMIT": 3, "MOTOR_TRACE": 4}
    """,
    "motor/config.py": """
        from dataclasses import dataclass
        from typing import Literal

        Backend = Literal["flash", "triton", "paged_v1"]

        @dataclass
        class DraftConfig:
            steps: int = 1
            tree_width: int = 2

        @dataclass
        class Sampling:
            max_tokens: int = 16
            best_of: int = 1
            seed: int = 0
    """,
    "motor/api/cli.py": """
        from dataclasses import dataclass
        from motor.config import Backend, DraftConfig

        @dataclass
        class ServerArgs:
            backend: Backend = "flash"
            draft: DraftConfig | None = None
            max_batch: int = 8
            swap_space: int = 0
            graph_limit: int = 0
            eager: bool = False

            @classmethod
            def add_flags(cls, parser):
                parser.add_argument("--old-cache", help="Deprecated: use `--memory-share` instead.")
                for name in vars(cls):
                    parser.add_argument(f"--{name}")
    """,
    "motor/api/server.py": """
        from motor import envs
        from motor.transfer import Update

        class Complete(Model):
            prompt: str
            echo: bool = False

        class Entry(Model):
            token: str
            score: float

        class Reply(Model):
            entries: list[Entry]

        @app.post("/complete")
        def complete(request: Complete):
            return envs.MOTOR_LOG_LEVEL, envs.MOTOR_POLL_SECONDS, envs.MOTOR_GRAPH_LIMIT, envs.MOTOR_TRACE

        @app.post("/reset")
        def reset_cache(raw: Request):
            pass

        @app.post("/pause")
        def pause(mode: str = "keep", wait: bool = False):
            pass

        @app.post("/update")
        async def update(raw: Request):
            return (await raw.json()).get("info")

        @app.post("/call")
        async def call(raw: Request):
            pass

        if __name__ == "__main__":
            pass
    """,
    "motor/transfer.py": """
        from dataclasses import dataclass

        @dataclass
        class Update:
            names: list[str]
            shapes: list[int]
            packed: bool = False

        def send(tensors, group, packed=False):
            return group.broadcast(tensors)

        def open_group(address, port):
            return Store(address, port).connect().barrier().group

        def legacy():
            return 1
    """,
    "motor/codec.py": """
        def decode(data, strict=False):
            return Reader(data).read_all(strict)
    """,
    "motor/worker.py": """
        from abc import abstractmethod

        class Runner:
            def __init__(self):
                self.queue = []

        class Worker:
            def __init__(self, rank):
                self.runner = Runner()

            def load(self, path, strict=True):
                pass

            def wake(self, tags):
                for tag in tags:
                    self.allocator.restore(tag, self.buffers, self.device)

            def step(self, batch):
                self.resume()
                return batch

            def profile(self):
                pass

            def busy(self):
                pass

        def current() -> "Worker | None":
            pass
    """,
}


def changed(files, path, *pairs):
    text = files[path]
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return {path: text}


NEW = {path: text for path, text in OLD.items() if path != "motor/codec.py"} | {
    "motor/wire/codec.py": OLD["motor/codec.py"].replace("strict=False", "*, lenient=True, strict_mode=False"),
    **changed(OLD, "motor/envs.py", "POLL_SECONDS", "POLL_INTERVAL_SECONDS", '"MOTOR_GRAPH_LIMIT": 3, ', ""),
    **changed(OLD, "motor/config.py", "paged_v1", "paged", "tree_width", "max_tree_width", "best_of", "top_k"),
    **changed(
        OLD,
        "motor/api/cli.py",
        *("max_batch", "max_batch_size", "swap_space", "memory_share"),
        *('"--old-cache", help="Deprecated: use `--memory-share` instead."', '"--watchdog"'),
    ),
    **changed(
        OLD,
        "motor/api/server.py",
        *(
            "POLL_SECONDS, envs.MOTOR_GRAPH_LIMIT, envs.MOTOR_TRACE",
            "POLL_INTERVAL_SECONDS",
            '"/reset"',
            '"/cache/clear"',
        ),
        *(", wait: bool = False", "", "echo: bool = False", "model: str", "token: str", "token_id: int"),
        *('if __name__ == "__main__":', "if False:"),
    ),
    **changed(
        OLD,
        "motor/transfer.py",
        *("packed: bool = False", "source: int = 0", "tensors, group, packed=False", "group, tensors"),
        *("def open_group", "def connect_group", "def legacy", "def unrelated"),
    ),
    **changed(
        OLD,
        "motor/worker.py",
        *("self.queue", "self.waiting", "path, strict=True", "path, device", "def wake", "def wake_up"),
        *("def profile(self)", "@abstractmethod\n            def close(self)"),
        *("def busy", "@property\n            def busy", "def step", "async def step"),
    ),
}

GUIDE = """\
version: 1
images: [motor-server]
argument_classes: [ServerArgs]
sampling_class: Sampling
variable_table: VARIABLES
request_parts: {info: Update}
replies: {/complete: [Reply]}
remote_calls: {/call: motor.worker.Worker}
mixins: {"*Extension": motor.worker.Worker}
mixin_settings: {worker_addon: motor.worker.Worker}
"""
ENGINE = {
    "name": "motor",
    "pin": {"path": "Dockerfile", "pattern": r"motor-server:v(\d+\.\d+\.\d+)"},
    "patches": ["patches/*/motor*.patch"],
    "programs": {"server": {"flag_prefix": "--motor-", "commands": ["motor serve"], "address": "motor"}},
    "variable_prefixes": ["MOTOR_"],
    "sampling_key": "sampling",
}


def source(text):
    return dedent(text).lstrip("\n")


def marked_breaks(files):
    """The lines that end in `# breaks: SUCCESSOR` or `# may`, each with its severity and successor."""
    return {
        (path, number, "error" if mark[1] == "breaks" else "warning", mark[2])
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search(r"# (breaks|may)(?:: (\S+))?$", line))
    }


def write_folder(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(source(text))
    return folder


def write_wheel(folder, release, files, requires=()):
    folder.mkdir(exist_ok=True)
    path, info = folder / f"motor-{release}-py3-none-any.whl", f"motor-{release}.dist-info"
    metadata = ["Metadata-Version: 2.1", "Name: motor", f"Version: {release}"]
    with zipfile.ZipFile(path, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, source(text))
        wheel.writestr(f"{info}/METADATA", "\n".join([*metadata, *(f"Requires-Dist: {each}" for each in requires)]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    return path


def patch_of(before, after):
    texts = ((path, source(before.get(path, "")), source(text)) for path, text in after.items())
    return "".join(
        "".join(
            difflib.unified_diff(
                old.splitlines(True), new.splitlines(True), f"a/{path}" if old else "/dev/null", f"b/{path}"
            )
        )
        for path, old, new in texts
    )


class MotorFork:
    def __init__(self, folder, files, new=NEW, requires=((), ()), old=OLD, **engine):
        ours = {"Dockerfile": "FROM acme/motor-server:v1.2.0-cuda\n"} | files
        _, self.repo = adopt(folder, {"README.md": "Upstream\n"}, ours)
        config = self.repo.read(".syncbot/config.yaml") + f"engine: {json.dumps(ENGINE | engine)}\n"
        self.repo.commit({".syncbot/config.yaml": config, ".syncbot/surfaces/reading/motor.yaml": GUIDE})
        self.old = write_wheel(folder / "index", "1.2.0", old, requires[0])
        self.new = write_wheel(folder / "index", "1.3.0", new, requires[1])

    def upgrade(self, *options):
        return self.repo.syncbot("engine", "upgrade", "1.3.0", "--source", self.new, "--old-source", self.old, *options)

    def report(self, *options):
        run = self.upgrade("--format", "json", *options)
        assert run.status in (0, 1), run.err
        return run.json
