import pytest
from scripted import ScriptedServer


@pytest.fixture
def scripted():
    server = ScriptedServer()
    yield server
    server.shutdown()
    server.server_close()
