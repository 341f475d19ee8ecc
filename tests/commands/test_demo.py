from syncbot.fork.repository import Fork
from tests.repos import Repo, syncbot


def test_the_demo_takes_its_fork_through_a_whole_sync(tmp_path):
    run = syncbot("demo", "here", "--format", "json", cwd=tmp_path)

    assert run.status == 0, run.err
    fork = Repo(run.json["fork"])
    merge = next(step for step in run.json["steps"] if step["command"] == "syncbot merge")
    assert merge["output"].startswith("You have 1 conflict to resolve")
    assert """--vllm-speculative-config '{"method":"mtp","num_speculative_tokens":2}'""" in fork.read(
        "scripts/train.sh"
    )
    assert 'requests_client.get(f"{engine_url}/flush_cache"' in fork.read("newt/warmup.py")
    assert "max(len(rewards), 1)" in fork.read("newt/scoring.py")
    assert Fork(fork.root).cutoff == Repo(run.json["upstream"]).head
    report, matrix = run.json["steps"][-2:]
    assert "natively equivalent" in report["output"]
    assert "Left out tests/test_hang.sh" in matrix["output"]
    assert syncbot("demo", "here", cwd=tmp_path).status == 2
