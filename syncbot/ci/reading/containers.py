"""The parts of a `docker run` command."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from syncbot.ci.reading.shell_words import ShellWord

_FOR_A_TERMINAL = frozenset({"--rm", "-i", "-t", "-it", "-ti", "--tty", "--interactive"})
_WITHOUT_A_VALUE = _FOR_A_TERMINAL | {
    *("-d", "--detach", "--init", "--privileged", "--read-only", "-P", "--publish-all"),
    *("-q", "--quiet", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy"),
}
_ELSEWHERE = frozenset({"echo", "printf", "ssh", "xargs", "parallel", "-exec"})
"""After one of these, the words are not simply run here."""


class DockerRun(NamedTuple):
    options: list[str]
    """Shell text for each, with its value. Variables whose values are known are not among them."""
    environment: dict[str, str]
    image: ShellWord
    command: list[ShellWord]
    wrapper: list[ShellWord]
    """What stands before `docker`, such as `flock FILE`."""


def docker_run(words: list[ShellWord], exported: Mapping[str, str]) -> DockerRun | None:
    names = [posixpath.basename(word.value) for word in words]
    start = next((at for at, name in enumerate(names) if name in ("docker", "podman")), None)
    if start is None or _ELSEWHERE.intersection(names[:start]):
        return None
    wrapper, words = words[:start], words[start:]
    if [word.value for word in words[1:3]] == ["container", "run"]:
        words = [words[0], *words[2:]]
    if [word.value for word in words[1:2]] != ["run"]:
        return None
    options, environment, rest, entry = list[str](), {}, words[2:], []
    while rest and (flag := rest[0].value).startswith("-"):
        stands_alone = flag in _WITHOUT_A_VALUE or "=" in flag or (len(flag) > 2 and flag[1] != "-")
        option, rest = (rest[:1], rest[1:]) if stands_alone else (rest[:2], rest[2:])
        name, equals, value = option[-1].value.removeprefix("--env=").partition("=")
        is_variable = flag in ("-e", "--env") or flag.startswith("--env=")
        if is_variable and option[-1].is_known and (equals or name in exported):
            environment[name] = value if equals else exported[name]
        elif flag.partition("=")[0] == "--entrypoint":
            program = option[-1].value.removeprefix("--entrypoint=")
            options, entry = [*options, "--entrypoint ''"], [option[-1]._replace(value=program)] if program else []
        elif flag not in _FOR_A_TERMINAL and flag.partition("=")[0] != "--name":  # jobs cannot share a name
            options.append(" ".join(word.shell for word in option))
    return DockerRun(options, environment, rest[0], [*entry, *rest[1:]], wrapper) if rest else None
