from functools import cache

import pytest

from tests.compatibility.releases import HERE, recorded
from tests.compatibility.states import States


@pytest.fixture(scope="session")
def states_of(tmp_path_factory):
    """Gives the states of a release's scenario. They are rebuilt once, and only read."""

    @cache
    def rebuild(release, scenario):
        stream = HERE / release / recorded(release, scenario)["stream"]
        return States.read(stream, tmp_path_factory.mktemp("states") / "store")

    return rebuild
