import contextlib
import re
from pathlib import Path

from rollout_runtime import Engine

PAGE = Path(__file__).parents[3] / "docs/runtime.md"


def test_the_manuals_example_prints_what_the_page_shows(launched, config, monkeypatch, capsys):
    program, shown = re.search(r"(?s)```python\n(.*?)```.*?```text\n(.*?)```", PAGE.read_text()).groups()

    def reuse_the_running_server(asked):
        assert asked.model == config.model and asked.options.items() <= config.options.items()
        return contextlib.nullcontext(launched)

    monkeypatch.setattr(Engine, "launch", reuse_the_running_server)
    exec(program, {})

    assert capsys.readouterr().out == shown
