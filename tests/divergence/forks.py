"""Small forks with edits of their own."""

from tests.repos import adopt


def renamed(text):
    return text.replace("acme", "zenith").replace("Acme", "Zenith").replace("ACME", "ZENITH")


def forked(folder, base, edited, rules=None):
    """Upstream has `base`. The fork is that with its own name, and then with the files `edited`."""
    ours = {renamed(path): renamed(text) if isinstance(text, str) else text for path, text in base.items()}
    ours = {path: text for path, text in (ours | edited).items() if text is not None}
    return adopt(folder, base, ours, "--rename", "acme=zenith", rules=rules)


def listed(fork, *arguments):
    run = fork.syncbot("divergence", "list", *arguments, "--format", "json")
    assert run.status == 0, run.err
    return run.json["edits"]


def restored(fork, *arguments):
    run = fork.syncbot("divergence", "restore", *arguments, "--format", "json")
    assert run.status == 0, run.err + run.out
    return run.json


def settings(**values):
    """A file whose lines are too far apart to conflict with each other."""
    names = {"FIRST": 1, "SECOND": 2, "THIRD": 3} | values
    return "".join(
        f"def {name.lower()}():\n    '''It is {name}.'''\n    return {value}\n\n\n" for name, value in names.items()
    )
