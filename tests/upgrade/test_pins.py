"""Which places that hold the old release are moved, which are listed, and which are none of the engine's."""

import pytest

from tests.upgrade.releases import OLD, MotorFork, changed, patch_of

MOVED = [
    ("docker/Dockerfile.arm", "ARG MOTOR_VERSION=v1.2.0"),
    ("docker/Dockerfile.tag", "ARG TAG=v1.2.0\nFROM acme/motor-server:${TAG}"),
    ("docker/Dockerfile.git", "RUN git clone --branch v1.2.0 https://example.invalid/acme/motor.git"),
    ("clone.sh", "git clone -b v1.2.0 https://example.invalid/acme/motor.git"),
    ("checkout.sh", "git clone https://example.invalid/acme/motor && cd motor && git checkout v1.2.0"),
    ("poetry/pyproject.toml", 'motor = { version = "1.2.0", extras = ["gpu"] }'),
    ("justfile", 'motor_version := "1.2.0"'),
    ("docker/justfile", "build:\n    docker build --build-arg BASE=acme/motor-server:v1.2.0-arm ."),
    (".github/workflows/test.yml", "container: acme/motor-server:v1.2.0"),
    (".buildkite/suites.py", 'IMAGE = "acme/motor-server:v1.2.0"'),
    ("requirements.txt", "\ufeffmotor[gpu] == 1.2.0\r"),
    ("requirements-git.txt", "git+https://example.invalid/acme/motor.git@v1.2.0"),
    ("runtime/pyproject.toml", 'engine = ["motor==1.2.0"]'),
    ("install.sh", 'pip install "motor==${MOTOR_VERSION:-1.2.0}"'),
    ("docs/install.md", "```sh\npip install motor==1.2.0\n```"),
    ("docs/image.md", "The image builds on `acme/motor-server:v1.2.0`."),
]
LISTED = [
    ("CHANGELOG.md", "- Moved to `motor==1.2.0`."),
    ("docs/speed.md", "This was measured with `motor==1.2.0`."),
    ("docs/faq.md", "Motor 1.2.0 needs eager mode."),
    ("comment.sh", "# hangs in motor==1.2.0"),
    ("setup.cfg", "install_requires = motor>=1.2.0"),
    ("setup.py", 'setup(install_requires=["motor>=1.1,<1.3"])'),
    ("plugin.txt", "motor-npu==1.2.0"),
    ("limits.py", 'MIN_MOTOR_VERSION = "1.2.0"'),
    ("tests/test_old.py", 'WANTED = "motor==1.2.0"'),
    ("uv.lock", 'name = "motor"\nversion = "1.2.0"'),
    ("matrix.yml", "install:\n- motor==1.1.0\n- motor==1.2.0"),
    ("Dockerfile.fixed", "FROM acme/motor-server:v1.2.0@sha256:0123"),
    ("Dockerfile.rocm", "FROM acme/motor-server:v1.1.0"),
    ("Dockerfile.shared", "ARG TAG=1.2.0\nFROM acme/motor-server:v$TAG\nRUN pip install tool==$TAG"),
    ("workaround.sh", 'if [ "$MOTOR_VERSION" = "1.2.0" ]; then patch -p1 < fix; fi'),
    ("second.sh", "git clone https://example.invalid/motor && git clone --branch v1.2.0 https://example.invalid/tool"),
    ("entered.sh", "git clone https://example.invalid/motor && cd tool && git checkout v1.2.0"),
    ("warning.py", 'MESSAGE = "motor==1.2.0 has a leak"'),
    ("environment.yml", "dependencies:\n- motor=1.2.0=py311_0"),
    ("requirements-short.txt", "motor==1.2"),
    ("requirements-torch.txt", "torch==2.0.0"),
]
UNRELATED = [
    ("requirements-dev.txt", "tool==1.2.0\nmotor-router==0.3\nother>=1.2.0"),
    ("Dockerfile.tools", "ARG TOOL_VERSION=1.2.0\nRUN pip install motor"),
    ("longer.txt", "motor 11.2.0, motor 1.2.01 and motor 1.2.0.1"),
    ("pyproject.toml", 'name = "fork"\nversion = "1.2.0"'),
    ("plot.py", "label = '1.2.0'"),
]
PATCH = patch_of(OLD, changed(OLD, "motor/codec.py", "strict=False", "strict=True"))


def test_only_what_is_surely_the_pin_moves(tmp_path):
    files = {path: f"{text}\n" for path, text in (*MOVED, *LISTED, *UNRELATED)}
    files["mixed.txt"] = "tool==1.2.0 motor==1.2.0 other==1.2.0\n"
    fork = MotorFork(tmp_path, files, requires=(["torch==2.0.0"], ["torch==2.1.0"]))

    pins = fork.report()["pins"]

    expected = files | {path: f"{text}\n".replace("1.2.0", "1.3.0") for path, text in MOVED}
    expected["mixed.txt"] = "tool==1.2.0 motor==1.3.0 other==1.2.0\n"
    assert {path: fork.repo.read(path) for path in files} == expected
    assert {each["path"] for each in pins if each["moved"]} == {"Dockerfile", "mixed.txt", *dict(MOVED)}
    assert {each["path"] for each in pins if not each["moved"]} == set(dict(LISTED))


def test_the_projects_own_version_stays_beside_a_table_that_pins_the_engine(tmp_path):
    text = '[project]\nversion = "1.2.0"\n\n\n[dependencies]\nmotor = {{ version = "{}" }}\n'
    fork = MotorFork(tmp_path, {"pyproject.toml": text.format("1.2.0")})

    fork.upgrade()

    assert fork.repo.read("pyproject.toml") == text.format("1.3.0")


def test_a_pin_in_utf_16_is_listed(tmp_path):
    fork = MotorFork(tmp_path, {"frozen.txt": "tool==1.2.0\r\nmotor==1.2.0\r\n".encode("utf-16")})

    left = [(each["path"], each["line"]) for each in fork.report()["pins"] if not each["moved"]]

    assert left == [("frozen.txt", 2)]


def test_a_release_in_the_config_moves(tmp_path):
    fork = MotorFork(tmp_path, {}, pin=None, release="1.2.0")
    before = fork.repo.read(".syncbot/config.yaml")

    assert fork.upgrade().status == 0
    assert fork.repo.read(".syncbot/config.yaml") == before.replace("1.2.0", "1.3.0")


def test_a_folder_of_patches_moves_with_all_that_names_it(tmp_path):
    build = "FROM acme/motor-server:v1.2.0\nARG PATCH_VERSION=v1.2.0\nCOPY patches/${PATCH_VERSION}/motor.patch /\n"
    files = {"Dockerfile": build, "patches/v1.2.0/motor.patch": PATCH, "apply.sh": "git apply patches/v1.2.0/*\n"}
    ledger = "version: 1\npatches:\n  - {path: patches/v1.2.0/motor.patch, reason: Strict., pin: 1.2.0}  # kept\n"
    fork = MotorFork(tmp_path, files, new=OLD, patches=["patches/v1.2.0/*.patch"])
    fork.repo.commit({".syncbot/ledgers/patches.yaml": ledger})

    assert fork.upgrade().status == 0

    moved = {path.replace("1.2.0", "1.3.0"): text.replace("1.2.0", "1.3.0").encode() for path, text in files.items()}
    assert fork.repo.files() == moved
    assert fork.repo.read(".syncbot/ledgers/patches.yaml") == ledger.replace("1.2.0", "1.3.0")
    assert "patches/v1.3.0/*.patch" in fork.repo.read(".syncbot/config.yaml")


@pytest.mark.parametrize(
    ("image", "cause"),
    [("motor-server:v1.2.0@sha256:0123", "digest"), ("motor-server:v1.2.0rc1", "would find 1.2.0 and not 1.3.0")],
)
def test_a_pin_that_cannot_move_stops_a_real_run_and_not_a_dry_one(tmp_path, image, cause):
    fork = MotorFork(tmp_path, {"Dockerfile": f"FROM {image}\n", "requirements.txt": "motor==1.2.0\n"})
    before = fork.repo.state()

    real, dry = fork.upgrade(), fork.upgrade("--dry-run")

    assert (real.status, fork.repo.state()) == (2, before)
    assert cause in real.err
    assert cause in dry.out
    assert dry.status == 1
