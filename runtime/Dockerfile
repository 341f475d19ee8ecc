# An image with the pinned vLLM, the runtime and this project. From the fork's top folder:
#
#     docker build --file runtime/Dockerfile --tag trainer .
#
# This file has NOT been built. It was linted, and the runtime's requirements were resolved.
# You can edit it: `syncbot merge` keeps your changes when it brings a newer one.

# The release of CUDA that the pinned torch is built for. vLLM compiles kernels when it starts, so it needs nvcc.
FROM nvidia/cuda:13.0.3-devel-ubuntu24.04
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates git ibverbs-providers libnuma1 python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*

ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1
RUN python3 -m venv /opt/venv && pip install uv==0.13.15

# The engine comes first, so that a change to the project does not fetch it again.
WORKDIR /root/project
COPY runtime/pyproject.toml runtime/
RUN uv pip install --requirements runtime/pyproject.toml --extra engine

# One command, so that a requirement of the project's which the engine cannot meet stops the build.
# If one of them compiles against torch, pass --build-arg UV_NO_BUILD_ISOLATION=1.
ARG UV_NO_BUILD_ISOLATION=0
COPY . .
RUN wanted=(--editable "./runtime[engine]") \
    && if [ -f requirements.txt ]; then wanted+=(--requirements requirements.txt); fi \
    && if [ -f setup.py ] || grep -qsE '^\[(project|build-system)\]' pyproject.toml; then wanted+=(--editable .); fi \
    && uv pip install editables hatchling wheel \
    && uv pip install "${wanted[@]}"

CMD ["/bin/bash"]
