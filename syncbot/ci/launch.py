"""How a suite's jobs start on one service: in which container, with which options, and after which commands."""

import re
import shlex
from typing import Any

import yaml
from markupsafe import Markup

from syncbot.ci.matrix import Job, MatrixSuite
from syncbot.ci.options import Service
from syncbot.errors import SyncbotError
from syncbot.ledgers.suites import Suites

_FOR_GPUS = "--gpus all --ipc host"
_DOCKER_PLUGIN = "docker#v5.12.0"
# GitHub's `container` takes no network or entry point, pulls the image itself, and has no shell to fill in variables.
_NEEDS_DOCKER_RUN = re.compile(r"(?<!\S)(?:--net|--network|--entrypoint|--pull|-w|--workdir)(?![\w-])|[$`]")
_VARIABLE = re.compile(r"(?<!\S)(?:-e|--env) (\w+)=\$\1\b")
_WORKING_FOLDER = re.compile(r"(?<!\S)(?:-w|--workdir)[ =]")
_STARTS_A_CONTAINER = re.compile(
    r"(?:docker|podman|nerdctl|apptainer|singularity|kubectl)(?:[ -]compose\b.*?| container)? +(?:run|exec)\b"
    r"|--container-image\b"
)
_LASTS_IN_ITS_SHELL = re.compile(r"(?:(?:exec|export|source|\.|trap) |\w+=).*")


class Launch:
    """What the templates ask about one suite."""

    def __init__(self, suite: MatrixSuite, service: Service, with_gpus: bool) -> None:
        self._suite, self._machine, self._with_gpus = suite, suite.machine, with_gpus
        machine, step = suite.machine, repr(suite.machine.buildkite_step) if service == "buildkite" else ""
        if "{image}" in step and (not suite.image or machine.dockerfile):
            cause = f"the `buildkite_step` of the suite {suite.name} has `{{image}}`, but there is no image to pull"
            raise SyncbotError(cause, "Give it an `image` and no `dockerfile`.", file=Suites.FILE)
        self.has_own_container = bool(re.search(r"\{image\}|'(?:docker|kubernetes)[\w-]*(?:#[^']*)?':", step))
        """The ledger's `buildkite_step` starts it."""
        self.options = machine.container_options or (_FOR_GPUS if suite.needs_gpus else "")
        is_special = (
            _NEEDS_DOCKER_RUN.search(_VARIABLE.sub("", self.options))
            if service == "github"
            else machine.container_options
        )
        is_needed = is_special or machine.on_host or machine.dockerfile or machine.container_wrapper
        self.runs_docker = bool(suite.image and is_needed and not self.has_own_container)
        """The job calls `docker run` itself, as the service's own way cannot say all of it."""
        self.bash = f"bash {'-l ' if machine.login_shell else ''}-eo pipefail -c"

    @property
    def is_bare(self) -> bool:
        is_in_command = all(_STARTS_A_CONTAINER.search(job.command) for job in self._suite.jobs)
        return not (self._suite.image or self.has_own_container or is_in_command)

    def environment(self, job: Job) -> dict[str, str]:
        return job.environment | ({"NUM_GPUS": str(job.gpus)} if self._with_gpus else {})

    @property
    def steps(self) -> list[str]:
        """On GitHub, the commands that are steps of their own."""
        on_host = self._machine.on_host or []
        return on_host[: self._host_steps] if self.runs_docker else [*on_host, *(self._machine.setup or ())]

    @property
    def _host_steps(self) -> int:
        """How many of `on_host` are steps. A lock's open file or a variable must be in the shell of `docker run`."""
        commands = self._machine.on_host or []
        start = max((at + 1 for at, it in enumerate(commands) if re.search("GITHUB_(?:ENV|PATH)", it)), default=0)
        lasting = (at for at in range(start, len(commands)) if _LASTS_IN_ITS_SHELL.fullmatch(commands[at]))
        return next(lasting, len(commands))

    @property
    def script(self) -> str:
        """On GitHub, what runs in the test's shell, if that is more than the test."""
        lines = [*((self._machine.setup or ()) if self.runs_docker else ()), *(self._machine.before or ())]
        return "\n".join([*lines, 'eval "$TEST_COMMAND"']) if lines else ""

    @property
    def github_command(self) -> str:
        start = f'{self.bash} "${"JOB_SCRIPT" if self.script else "TEST_COMMAND"}"'
        if not self.runs_docker:
            return start
        names = [*(name for job in self._suite.jobs for name in self.environment(job)), *self._machine.secrets]
        run = self._docker_run([*names, "TEST_COMMAND", *re.findall(r"\$\{?(GITHUB_\w+)", self.script)], start)
        return "\n".join([*(self._machine.on_host or [])[self._host_steps :], run])

    def buildkite_command(self, job: Job) -> str:
        on_host = self._machine.on_host or []
        script = "\n".join([*(self._machine.setup or ()), *(self._machine.before or ()), job.command])
        if not self.runs_docker:
            return "\n".join([*on_host, f"{self.bash} {shlex.quote(script)}" if self._machine.login_shell else script])
        names = [*self.environment(job), *self._machine.secrets, *re.findall(r"\$\{?(BUILDKITE\w*)", script)]
        return "\n".join([*on_host, self._docker_run(names, f"{self.bash} {shlex.quote(script)}")])

    def _docker_run(self, variables: list[str], command: str) -> str:
        """With `exec` and `--init`, the signal that cancels the job reaches the container."""
        image, dockerfile = self._suite.image, self._machine.dockerfile
        lines = [f'image="${{SYNCBOT_IMAGE:-{"" if dockerfile else image}}}"']
        if dockerfile:  # Another job on the host may move the tag, so the image is run by its id.
            build = f'docker build --file {shlex.quote(dockerfile)} --tag {image} --iidfile "$id" .'
            lines.append(f'if [ -z "$image" ]; then id=$(mktemp); {build}; image=$(cat "$id"); fi')
        checkout = "" if _WORKING_FOLDER.search(self.options) else '-v "$PWD:$PWD" -w "$PWD"'
        words = [
            "exec",
            (self._machine.container_wrapper or "").replace("{gpus}", '"${NUM_GPUS:-0}"'),
            "docker run --rm --init",
            self.options,
            checkout,
            *(f"-e {name}" for name in dict.fromkeys(variables)),
        ]
        return "\n".join([*lines, " ".join(filter(None, [*words, '"$image"', command]))])

    def buildkite_keys(self, job: Job) -> Markup:
        """YAML for the step's agents, plugins and whatever else the ledger gives it. `$` is as the ledger has it."""
        image = f"${{SYNCBOT_IMAGE:-{self._suite.image}}}"
        step = _filled(self._machine.buildkite_step or {}, image, job.gpus)
        if queue := self._machine.queue or ("gpu" if job.gpus and self._machine.queue is None else None):
            step = {**step, "agents": {"queue": queue.replace("$", "$$"), **step.get("agents", {})}}
        if self._suite.image and not (self.runs_docker or self.has_own_container):
            docker = {"image": image, "shell": ["bash", "-e", "-c"], "propagate-environment": True}
            docker |= {"gpus": "all", "ipc": "host"} if job.gpus else {}
            step["plugins"] = [*step.get("plugins", ()), {_DOCKER_PLUGIN: docker}]
        return Markup(yaml.safe_dump(step, sort_keys=False, width=1000) if step else "")


def _filled(value: Any, image: str, gpus: int) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, image, gpus) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, image, gpus) for item in value]
    if value == "{gpus}":
        return gpus
    return value.replace("{image}", image).replace("{gpus}", str(gpus)) if isinstance(value, str) else value
