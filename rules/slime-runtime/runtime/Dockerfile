# An image to train in: Megatron-LM beside the pinned vLLM, with the runtime and this project.
# From the fork's top folder:
#
#     docker build --file runtime/Dockerfile --tag trainer .
#
# This file has NOT been built. It was linted, its requirements were resolved together, and the fork's patches were
# applied to this Megatron-LM. The commits are those of slime's own image at 624b824a, which has an older torch, so
# nothing here has been compiled against this one. Expect the compiling to take hours.
#
# Left out: SGLang's build of DeepGEMM, FlashQLA, which needs an older TileLang than vLLM does, FlashAttention 3 and 4,
# and Megatron-Bridge, which slime's older releases use for --megatron-to-hf-mode bridge.
#
# You can edit it: `syncbot merge` keeps your changes when it brings a newer one. If a merge lists upstream's
# docker/Dockerfile as changed, compare the commits there with these.

# The release of CUDA that the pinned torch is built for. Apex refuses any other.
FROM nvidia/cuda:13.0.3-devel-ubuntu24.04
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates curl dnsutils git ibverbs-providers iproute2 libibverbs-dev libnuma1 openssh-client \
        python3-dev python3-venv rsync \
    && rm -rf /var/lib/apt/lists/*

ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1
RUN python3 -m venv /opt/venv && pip install uv==0.13.15

# What is compiled needs only torch, so it comes first, and a change to the fork does not compile it again.
ARG TORCH_VERSION=2.13.0
RUN uv pip install "torch==${TORCH_VERSION}" cmake ninja numpy packaging psutil "pybind11[global]" "setuptools<80" wheel

# Transformer Engine is to use the cuDNN and NCCL that came with torch, so that a process loads only one of each.
ARG NVIDIA_WHEELS=/opt/venv/lib/python3.12/site-packages/nvidia
ENV CUDNN_PATH=${NVIDIA_WHEELS}/cudnn \
    CPATH=${NVIDIA_WHEELS}/cudnn/include:${NVIDIA_WHEELS}/nccl/include:/usr/local/cuda/include/cccl \
    LD_LIBRARY_PATH=${NVIDIA_WHEELS}/cudnn/lib:/usr/local/nvidia/lib:/usr/local/nvidia/lib64:/usr/local/cuda/lib64

# Hopper and Blackwell, in two spellings. For an A100, add 80 and 8.0. A job can take several GB of memory.
ARG CUDA_ARCHS="90;100"
ARG TORCH_CUDA_ARCH_LIST="9.0;10.0"
ARG MAX_JOBS=16

# The newest release that this Transformer Engine accepts.
ARG FLASH_ATTN_VERSION=2.8.3
RUN FLASH_ATTENTION_FORCE_BUILD=TRUE FLASH_ATTN_CUDA_ARCHS="${CUDA_ARCHS}" \
    pip install --no-deps --no-build-isolation "flash-attn==${FLASH_ATTN_VERSION}"

# Release 2.16.1. Its wheel for CUDA 13 needs a newer cuBLAS than torch brings.
ARG TRANSFORMER_ENGINE_COMMIT=c9877beb87ad7e711e1869dd0b5062167ede447a
RUN NVTE_FRAMEWORK=pytorch NVTE_CUDA_ARCHS="${CUDA_ARCHS}" pip install --no-deps --no-build-isolation \
    "git+https://github.com/NVIDIA/TransformerEngine.git@${TRANSFORMER_ENGINE_COMMIT}"

# Megatron's fused accumulation of gradients is on by default, and is one of Apex's extensions.
ARG APEX_COMMIT=10417aceddd7d5d05d7cbf7b0fc2daad1105f8b4
RUN pip install --no-deps --no-build-isolation --config-settings "--build-option=--cpp_ext --cuda_ext" \
    "git+https://github.com/NVIDIA/apex.git@${APEX_COMMIT}"

# The trainer frees its GPU memory with this while the engines generate.
ARG MEMORY_SAVER_COMMIT=8d30c59ca12a68d9deccbc9c6599076a1218cbc5
RUN TMS_CUDA_MAJOR=13 pip install --no-deps --no-build-isolation \
    "git+https://github.com/zhuzilin/torch_memory_saver.git@${MEMORY_SAVER_COMMIT}"

# For --moe-enable-deepep, pass --build-arg WITH_DEEPEP=1. It is built for Hopper.
ARG WITH_DEEPEP=0
ARG DEEPEP_COMMIT=6845ffd9d59126ec0030c13e0e155935a61e5b5a
RUN if [ "${WITH_DEEPEP}" = 1 ]; then \
        TORCH_CUDA_ARCH_LIST=9.0 pip install --no-deps --no-build-isolation \
            "git+https://github.com/zhuzilin/DeepEP.git@${DEEPEP_COMMIT}"; \
    fi

# The recipes expect it in this folder. Its package holds only megatron.core, so the rest is found by PYTHONPATH.
ARG MEGATRON_COMMIT=1dcf0dafa884ad52ffb243625717a3471643e087
WORKDIR /root/Megatron-LM
COPY docker/patch/latest/megatron*.patch /root/patches/
RUN git init --quiet \
    && git fetch --depth 1 https://github.com/NVIDIA/Megatron-LM.git "${MEGATRON_COMMIT}" \
    && git checkout --quiet FETCH_HEAD \
    && shopt -s nullglob \
    && for patch in /root/patches/megatron.patch /root/patches/megatron-*.patch; do git apply "$patch" || exit; done \
    && pip install --no-deps --no-build-isolation --editable .
ENV PYTHONPATH=/root/Megatron-LM

# One command, so that requirements which do not fit together, or want another torch, stop the build.
WORKDIR /root/project
COPY requirements.txt ./
COPY runtime/pyproject.toml runtime/trainer-requirements.txt runtime/
RUN uv pip install "torch==${TORCH_VERSION}" --requirements runtime/pyproject.toml --extra engine \
    --requirements runtime/trainer-requirements.txt --requirements requirements.txt

# The recipes look for the project under its own name. Only older releases convert checkpoints with mbridge.
ARG MBRIDGE_COMMIT=89eb10887887bc74853f89a4de258c0702932a1c
COPY . .
RUN pip install --no-deps --editable runtime \
    && pip install --no-deps --no-build-isolation --editable . ./*/backends/megatron_utils/kernels/int4_qat \
    && ln -s /root/project "/root/$(python setup.py --name)" \
    && if compgen -G "./*_plugins/mbridge"; then \
        pip install --no-deps "git+https://github.com/ISEEKYAN/mbridge.git@${MBRIDGE_COMMIT}"; \
    fi

CMD ["/bin/bash"]
