"""Every value that a release stored is in what today's code reads from the file."""

import json
import re

import msgspec
import pytest
import yaml

from syncbot.engine.surface import read_surface
from syncbot.fork import Fork
from syncbot.fork.pending_merge import MergeRecords
from syncbot.formats import documents
from syncbot.merge.runtime_bundle import parse_bundle
from syncbot.report.schemas import FORMATS
from tests.compatibility.releases import RELEASES, SCENARIOS, lost, recorded
from tests.compatibility.steps import format_of


def as_text(value):
    """Stored data or a struct, with its defaults, as plain data. Scalars are text, which is how syncbot reads YAML."""
    if isinstance(value, msgspec.Struct):
        settings = value.__struct_config__
        fields = {field.encode_name: getattr(value, field.name) for field in msgspec.structs.fields(value)}
        return as_text(fields | ({settings.tag_field: settings.tag} if settings.tag else {}))
    if isinstance(value, dict):
        return {str(key): as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(inner) for inner in value]
    return None if value is None else str(value)


def stored_and_read(path, file):
    """The kind of a file, its data as a plain parser sees it, and what syncbot reads."""
    data = file.read_bytes()
    if name := format_of(path):
        stored = {key: value for key, value in yaml.load(data, yaml.CSafeLoader).items() if value is not None}
        return name, stored, documents.load(file, FORMATS[name])
    if path == ".syncbot/runtime.json":
        return "runtime", json.loads(data), parse_bundle(data)
    return "surface", json.loads(data), read_surface(file)


def is_stored(path):
    return format_of(path) or path == ".syncbot/runtime.json" or re.fullmatch(r"\.syncbot/surfaces/.*\.json", path)


@pytest.mark.parametrize("release", RELEASES)
def test_config_rules_ledgers_surfaces_and_the_runtimes_record_open_whole(release, states_of, tmp_path):
    all_states = [states_of(*each) for each in SCENARIOS if each[0] == release]
    blobs = {each: states for states in all_states for each in states.files()}
    kinds, faults = set(), []

    for (path, oid), states in blobs.items():
        if is_stored(path):
            (tmp_path / oid).write_bytes(states.blob(oid))
            kind, stored, read = stored_and_read(path, tmp_path / oid)
            kinds.add(kind)
            faults += lost(as_text(stored), as_text(read), path)

    assert faults == []
    assert kinds == {*recorded(release, "interface")["schemas"], "runtime", "surface"}


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("state", ["staged", "committed"])
def test_a_merge_in_progress_opens_whole(release, state, states_of, tmp_path):
    fork = states_of(release, "ported").restore(state, tmp_path, as_clone=state == "committed")

    read = MergeRecords(Fork(fork.root)).pending()

    assert list(lost(as_text(json.loads(fork.read(".syncbot/merge.json"))), as_text(read))) == []


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("phase", ["applying", "finishing", "aborting"])
def test_the_journal_of_an_interrupted_merge_opens_whole(release, phase, states_of, tmp_path):
    fork = states_of(release, "ported").restore(phase, tmp_path)
    stored = json.loads(fork.read(".git/syncbot/journal.json"))

    read = MergeRecords(Fork(fork.root)).journal()

    assert stored["phase"] == phase
    assert list(lost(as_text(stored), as_text(read))) == []
