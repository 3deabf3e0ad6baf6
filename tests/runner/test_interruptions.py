"""A run in a process of its own, stopped from outside."""

import asyncio
import signal

import pytest
from support.runs import goods, legal, results, saved, spawn, until
from support.server import FakeProvider

import dynaeval


async def slowly(body):
    await asyncio.sleep(0.02)
    return legal(body)


@pytest.mark.parametrize(
    ("stop", "code", "paid_twice"),
    [(signal.SIGKILL, -9, 4), (signal.SIGINT, 130, 0), (signal.SIGTERM, 130, 0)],
)
def test_a_stopped_run_resumes_inside_its_matches(cli, stop, code, paid_twice):
    with FakeProvider(slowly) as server:
        file = saved(goods(server, rounds=10, trials=2, settings={"max_concurrency": 2}))
        process = spawn("run", file, "--out", "out", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
        until(lambda: len(server.requests) >= 20, process)
        process.send_signal(stop)
        _, told = process.communicate()
        assert process.returncode == code and "Traceback" not in told
        assert dynaeval.load("out").report().state != "finished"
        server.respond = legal
        cli("run", file, "--out", "out")
        assert 80 <= len(server.requests) <= 80 + paid_twice
        cli("run", file, "--out", "unbroken")
    assert results("out") == results("unbroken")


def test_a_second_runner_is_refused_and_a_reader_is_not(cli):
    async def never(body):
        await asyncio.sleep(60)

    with FakeProvider(never) as server:
        file = saved(goods(server))
        process = spawn("run", file, "--out", "out")
        until(lambda: len(server.requests) == 16, process)
        try:
            assert "Another dynaeval is running" in cli("run", file, "--out", "out", code=2).err
            assert dynaeval.load("out").report().state == "running"
        finally:
            process.kill()
            process.communicate()
    assert len(server.requests) == 16
