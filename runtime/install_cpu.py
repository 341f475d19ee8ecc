"""Install the runtime and the official vLLM wheel, less its GPU-only dependencies, into this virtual environment.

usage: VENV/bin/python runtime/install_cpu.py [--vllm RELEASE] [MORE_REQUIREMENTS...]
With a GPU, use `pip install -e 'runtime[engine]'` instead.

Another release of vLLM gets the pinned torch too. What binds a release to one torch is its compiled kernels, and none
of them is loaded on a CPU.
"""

import argparse
import importlib.metadata
import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

RUNTIME = Path(__file__).resolve().parent
GPU_ONLY = re.compile(
    r"torch|nvidia|cuda|triton|flashinfer|tilelang|quack|tokenspeed|humming|pynvvideo|nvtx"
    r"|fastsafetensors|instanttensor",
    re.IGNORECASE,
)
TORCHVISION_AHEAD = 15  # torch 2.N is released with torchvision 0.(N + 15)


def run(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def uv_install(*arguments: str) -> None:
    run("uv", "pip", "install", "--quiet", "--python", sys.executable, *arguments)


def engine_pins() -> dict[str, str]:
    project = tomllib.loads((RUNTIME / "pyproject.toml").read_text())["project"]
    return {pin.partition("==")[0]: pin for pin in project["optional-dependencies"]["engine"]}


def vllm_requirements_for_cpu() -> list[str]:
    requirements = importlib.metadata.requires("vllm") or []
    return [each for each in requirements if "extra ==" not in each and not GPU_ONLY.match(each)]


def install_torchvision() -> None:
    """Vision models need its image transforms. Its compiled operators load only beside a CUDA build of torch."""
    torch_minor = int(importlib.metadata.version("torch").split(".")[1])
    uv_install("--no-deps", f"torchvision==0.{torch_minor + TORCHVISION_AHEAD}.*")
    if subprocess.run([sys.executable, "-c", "import torchvision"], capture_output=True, check=False).returncode:
        registrations = Path(sysconfig.get_path("platlib"), "torchvision/_meta_registrations.py")
        registrations.unlink()  # it may be a hard link into uv's cache
        registrations.write_text('"""Emptied: the operators that this described cannot load here."""\n')


def main(release: str | None, more: list[str]) -> None:
    if sys.prefix == sys.base_prefix:
        sys.exit("Run this with the Python of a virtual environment: python3 -m venv VENV")
    pins = engine_pins()
    if release:
        pins["vllm"] = f"vllm=={release}"
    # pip takes a CPU build of torch where it is configured with one; uv does not read that configuration.
    run("pip", "install", "--quiet", "uv", pins.pop("torch"))
    uv_install("--no-deps", pins.pop("vllm"))
    if nixl := pins.pop("nixl", None):  # it asks for two builds of 290 MB each, and either one runs on a CPU
        uv_install("--no-deps", nixl, nixl.replace("nixl", "nixl-cu13"))
    with tempfile.TemporaryDirectory() as scratch:
        # xgrammar asks for triton, whose mere presence makes vLLM choose GPU kernels.
        overrides = Path(scratch, "overrides.txt")
        overrides.write_text('triton; sys_platform == "never"\n')
        wanted = [*vllm_requirements_for_cpu(), *pins.values(), *more]
        uv_install("--override", str(overrides), "--editable", str(RUNTIME), *wanted)
    install_torchvision()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Install the runtime and vLLM for a CPU.")
    parser.add_argument("--vllm", metavar="RELEASE", help="a release of vLLM in place of the pinned one")
    parser.add_argument("more", nargs="*", metavar="MORE_REQUIREMENTS")
    given = parser.parse_args()
    main(given.vllm, given.more)
