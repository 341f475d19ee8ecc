"""A small project, and ways to port it by hand."""

import re


def module(name):
    return (
        f'"""The {name} stage of tadpole."""\n\n'
        "import os\n\n"
        f"from tadpole.base import TadpoleStage, register_{name}\n\n\n"
        f"class {name.title()}(TadpoleStage):\n"
        f"    def run_{name}(self, batch):\n"
        f'        home = os.environ["TADPOLE_HOME"]\n'
        f"        return register_{name}(batch, home)\n"
    )


def script(*flags):
    return "#!/bin/bash\nARGS=(\n" + "".join(f"  {flag}\n" for flag in flags) + ')\npython train.py "${ARGS[@]}"\n'


def page(topic, length=12):
    return "".join(f"Point {number} about {topic}.\n" for number in range(length))


PROJECT = {f"tadpole/{name}.py": module(name) for name in ("load", "score", "save")} | {"LICENSE": "Free to use.\n"}


def ported(files, *swaps):
    """Word substitution in paths and texts; by default of the project's name."""

    def swap(text):
        for old, new in swaps or [("tadpole", "newt"), ("Tadpole", "Newt"), ("TADPOLE", "NEWT")]:
            text = re.sub(old, new, text)
        return text

    return {swap(path): swap(text) if isinstance(text, str) else text for path, text in files.items()}


def proposals(fork, *options):
    run = fork.syncbot("rules", "learn", "--format", "json", *options)
    assert run.status == 0, run.err
    return {proposal["rule"]["id"]: proposal for proposal in run.json["proposals"]}


def rules_of(found, kind):
    return [proposal["rule"] for proposal in found.values() if proposal["rule"]["kind"] == kind]
