"""Two real servers serve the whole run: one that the runtime launched, and a plain one that it attaches to."""

import pytest
from reference import MODEL, OPTIONS, PATIENCE, STORY, Weights, encode, model_folder, tokenizer
from rollout_runtime import Client, Engine, EngineConfig, FromCheckpoint, Router, sync_weights
from rollout_runtime.network import free_port
from rollout_runtime.process import ServerProcess


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    model_folder()
    return EngineConfig(MODEL, OPTIONS, log_dir=tmp_path_factory.mktemp("logs"))


@pytest.fixture(scope="session")
def plain_server(config):
    """`vllm serve` without the runtime's version stamp. It starts up while the launched one does."""
    port = free_port()
    command = config.command(port)
    process = ServerProcess("plain", command[: command.index("--middleware")], config.environment(), config.log_dir)
    yield process, f"http://127.0.0.1:{port}"
    process.stop()


@pytest.fixture(scope="session")
def launched(config, plain_server):
    with Engine.launch(config) as engine:
        yield engine


@pytest.fixture(scope="session")
def attached(plain_server):
    process, url = plain_server
    process.wait_until(Engine(url).healthy, PATIENCE)
    return Engine.attach(url)


@pytest.fixture(params=["launched", "attached"])
def engine(request, launched, attached):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def leave_engines_as_found(request):
    used = [request.getfixturevalue(name) for name in ("launched", "attached") if name in request.fixturenames]
    yield
    for engine in used:
        if engine.metrics().running:
            engine.abort_all()
        if engine.weight_version() != "default" or engine.is_paused():
            sync_weights(engine, FromCheckpoint(model_folder()), version="default", timeout=PATIENCE)


@pytest.fixture
def client(engine):
    """With its tokenizer at hand, so that no test races against loading one."""
    return Client(engine.url, tokenizer=tokenizer())


@pytest.fixture(scope="session")
def router(config, launched, attached):
    with Router.launch(log_dir=config.log_dir) as router:
        router.add(launched.url)
        router.add(attached.url)
        yield router


@pytest.fixture(scope="session")
def prompt():
    return encode(STORY)


@pytest.fixture(scope="session")
def original():
    return Weights()


@pytest.fixture(scope="session")
def changed():
    return Weights(seed=1)


@pytest.fixture(scope="session")
def changed_folder(changed, tmp_path_factory):
    return changed.save(tmp_path_factory.mktemp("changed"))
