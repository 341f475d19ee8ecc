import msgspec
import pytest

from syncbot.engine.pinned import files_under, pinned_engine
from syncbot.engine.surface import Program, Setting, read_surface
from syncbot.errors import SyncbotError
from syncbot.fork.config import Config
from syncbot.formats import documents
from tests.engine import motor


def pinned(root, release, *folders):
    (root / "Dockerfile").write_text(f"FROM motor:v{release}\n")
    return pinned_engine(motor.CONFIG, files_under(root), folders or [root])


def test_a_snapshot_reads_back_as_it_was_written(tmp_path):
    motor.record(tmp_path)
    assert read_surface(tmp_path / "motor-1.2.0.json") == motor.SURFACE


@pytest.mark.parametrize("content", [b"{", b'{"version": 2, "engine": "motor", "release": "1.2.0"}'])
def test_a_broken_snapshot_is_named_with_its_fix(tmp_path, content):
    (tmp_path / "motor-1.2.0.json").write_bytes(content)
    with pytest.raises(SyncbotError, match=r"(?s)motor-1\.2\.0\.json: cannot read.*engine snapshot"):
        pinned(tmp_path, "1.2.0")


def test_the_forks_snapshot_wins_over_the_shipped_one(tmp_path):
    motor.record(tmp_path / "own", variables=("OWN",))
    motor.record(tmp_path / "shipped")
    engine = pinned(tmp_path, "1.2.0", tmp_path / "own", tmp_path / "shipped")
    assert (engine.surface.variables, engine.mismatch) == (("OWN",), None)


def test_between_two_snapshots_whatever_either_has_counts(tmp_path):
    for release, value in [("1.2.0", "a"), ("1.9.0", "b"), ("1.11.0", "c"), ("2.0.0", "d")]:
        server = Program(release, flags={"--mode": Setting(choices=(value,)), f"--{value}": Setting()})
        motor.record(tmp_path, release=release, programs={"server": server}, modules={"motor": value})
    engine = pinned(tmp_path, "1.10.0")
    flags = engine.surface.programs["server"].flags
    assert (set(flags), flags["--mode"].choices) == ({"--mode", "--b", "--c"}, ("b", "c"))
    assert engine.surface.modules == {"motor": "b c"}
    assert "1.9.0 and 1.11.0" in engine.mismatch


def test_without_any_snapshot_there_is_no_surface(tmp_path):
    engine = pinned(tmp_path, "1.2.0")
    assert engine.surface is None
    assert "syncbot engine snapshot motor" in engine.mismatch


def test_a_configured_release_wins_over_the_pin(tmp_path):
    motor.record(tmp_path)
    (tmp_path / "Dockerfile").write_text("FROM motor:v9.0.0\n")
    config = msgspec.structs.replace(motor.CONFIG, release="1.2.0+cpu")
    assert pinned_engine(config, files_under(tmp_path), [tmp_path]).mismatch is None


def test_a_patch_adds_a_sampling_field_only_in_the_module_that_has_them(tmp_path):
    motor.record(tmp_path)
    (tmp_path / "patches").mkdir()
    added = motor.patch("python/motor/sampling.py", "    top_a: float = 0")
    (tmp_path / "patches/motor.patch").write_text(added + motor.patch("motor/api/server.py", "    jobs: int = 0"))
    surface = pinned(tmp_path, "1.2.0").surface
    assert set(surface.sampling_fields) - set(motor.SAMPLING) == {"top_a"}
    assert surface.programs["server"].fields == motor.SERVER_FIELDS


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("pin: {path: Dockerfile, pattern: 'v.*'}", "exactly one group"),
        ("pin: {path: Dockerfile, pattern: '('}", "not a regular expression"),
        ("patches: [/etc/*.patch]", "no path in the fork"),
        ("programs: {server: {flag_prefix: motor}}", "no flag prefix"),
        ("programs: {router: {forwards_to: server}}", "names no program"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(setting, cause):
    text = f"version: 1\nupstream: {{source: x}}\nengine:\n  name: motor\n  {setting}\n"
    with pytest.raises(SyncbotError, match=cause):
        documents.parse(text.encode(), "config.yaml").convert(Config)
