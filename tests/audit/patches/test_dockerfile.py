import pytest

from syncbot.audit.patches.dockerfile import Dockerfile

PATCH = "patches/latest/motor-fix.patch"
COPY = f"COPY {PATCH} /tmp/\n"


@pytest.mark.parametrize(
    "text",
    [
        COPY + "RUN cd /site && \\\n  # why\n  git apply -v /tmp/motor-fix.patch && \\\n  rm /tmp/motor-fix.patch",
        "ARG SET=latest\nCOPY patches/${SET}/motor*.patch /tmp/\nRUN git -C /site apply /tmp/*.patch",
        "COPY patches /tmp/p\nRUN patch -p1 < /tmp/p/latest/motor-fix.patch",
        COPY + 'RUN for name in other fix; do git apply "/tmp/motor-$name.patch" || exit 1; done',
        COPY + 'RUN for each in /tmp/*.patch; do \\\n git apply "$each"; done',
        f'COPY ["{PATCH}", "/tmp/renamed.diff"]\nRUN ["git", "apply", "/tmp/renamed.diff"]',
        "RUN --mount=type=bind,source=patches,target=/p git apply /p/latest/motor-fix.patch",
        COPY + "RUN <<EOF\ncd /site\ngit apply /tmp/motor-fix.patch\nEOF\n",
        COPY + "RUN cat /tmp/motor-fix.patch | patch -p1",
        COPY + "RUN (cd /site && git apply /tmp/motor-fix.patch)",
        COPY + "RUN bash -ec 'cd /site; git apply /tmp/motor-fix.patch'",
        COPY + 'RUN ["sh", "-c", "cd /site && git apply /tmp/motor-fix.patch"]',
        COPY + "RUN echo $((1<<4)) '<<END' && cat <<<a\nRUN git apply /tmp/motor-fix.patch",
    ],
)
def test_ways_to_apply_a_patch(text):
    assert Dockerfile(text).place_in_series(PATCH) is not None


@pytest.mark.parametrize(
    "text",
    [
        COPY,
        COPY + "# RUN git apply /tmp/motor-fix.patch",
        COPY + "RUN git apply --check /tmp/motor-fix.patch",
        COPY + "RUN git apply /tmp/other.patch && rm /tmp/motor-fix.patch",
        COPY + "RUN echo git apply /tmp/motor-fix.patch",
        COPY + "RUN for name in other; do git apply /tmp/motor-$name.patch; done",
        COPY + "RUN git apply $UNKNOWN",
        COPY + "RUN cat <<' END'\nnever closed",
        COPY + "RUN true # && git apply /tmp/motor-fix.patch",
        COPY + "RUN echo 'next; git apply /tmp/motor-fix.patch ; done'",
        COPY + "RUN git apply /tmp/other.patch > /tmp/motor-fix.patch",
        "RUN git apply /tmp/motor-fix.patch\n" + COPY,
        "ARG SET=old\nCOPY patches/$SET/motor-fix.patch /tmp/\nRUN git apply /tmp/motor-fix.patch",
    ],
)
def test_ways_not_to(text):
    assert Dockerfile(text).place_in_series(PATCH) is None
