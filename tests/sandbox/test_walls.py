"""Code reaches nothing of the user's, and cannot outlast its job."""

import os
import secrets
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from support.sandbox import sandbox_or_skip

from dynaeval.core import Job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These tests look at Linux's processes.")


def run(code, test="assert True", **options):
    return sandbox_or_skip().run(Job({"solution.py": code}, {"test": test}, "solution", **options))


def reason(code, **options):
    return run(code, **options).failures["test"].splitlines()[-1]


@pytest.fixture
def marked():
    """Code that gives its process a name. Afterwards no process of that name may be left."""
    name = secrets.token_hex(7)
    yield f"import ctypes, os, time\nassert ctypes.CDLL(None).prctl(15, b'{name}', 0, 0, 0) == 0\n"
    names = []
    for path in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            names.append(path.read_text().strip())
    assert name not in names


def test_the_users_files_cannot_be_seen(tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    paths = [str(tmp_path / "notes.txt"), __file__, pytest.__file__]
    code = f"import os\nseen = list(filter(os.path.exists, {paths}))"
    assert run(code, "assert seen == []").failures == {}


def test_what_is_written_is_gone_after_the_job():
    name = f"/tmp/{secrets.token_hex(8)}"
    assert run(f"open('{name}', 'w').write('x')").ok
    assert not Path(name).exists()
    assert reason(f"open('{name}')").startswith("FileNotFoundError")


def test_the_standard_library_is_read_only():
    assert run("import os", "assert os.statvfs(os.__file__).f_flag & os.ST_RDONLY").ok


def test_the_environment_holds_nothing_of_the_users(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up-key")
    output = run("import os\nprint(os.environ, open('/proc/self/cmdline').read()[:9])").output
    assert "PYTHONHASHSEED" in output
    assert "made-up-key" not in output
    assert os.environ["PATH"] not in output


def test_a_listener_on_loopback_cannot_be_reached():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.create_connection({listener.getsockname()}, 2).close()"
        assert reason(code).startswith(("ConnectionRefusedError", "OSError"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        exec(code)  # The same code does get through from outside.
        listener.settimeout(5)
        listener.accept()[0].close()


@pytest.mark.parametrize("apart", [True, False])
def test_an_endless_loop_is_stopped(marked, apart):
    assert "CPU time" in reason(marked + "while True: pass", timeout=0.2, apart=apart)


def test_endless_sleep_is_stopped(marked):
    assert "slept" in reason(marked + "time.sleep(60)", timeout=0.1)


def test_a_memory_hog_is_stopped():
    assert reason("hoard = bytes(1500 * 2**20)") == "MemoryError"
    assert run("hoard = bytes(200 * 2**20)").ok


def test_a_full_disk_is_the_codes_own():
    code = "for name in range(100): open(str(name), 'wb').write(bytes(2**20))\nopen('x', 'wb', 0).write(b'x')"
    assert "No space left" in reason(code)


def test_runaway_processes_are_capped_and_ended(marked):
    code = """
for _ in range(100):
    if not os.fork():
        os.setsid()
        time.sleep(30)
        os._exit(0)
"""
    assert reason(marked + code).startswith("BlockingIOError")


def test_the_time_of_child_processes_counts(marked):
    code = "if not os.fork():\n    os.setsid()\n    while True: pass\nos.wait()"
    assert "CPU time" in reason(marked + code, timeout=0.2)


def test_a_flood_of_output_is_stopped(marked):
    execution = run(marked + "while True: print('x' * 100_000)")
    assert execution.failures == {"test": "Stopped: more than 16 MiB of output."}
    assert len(execution.output) < 9000


def test_a_busy_machine_does_not_lower_the_score(marked):
    needs_time = marked + "while time.process_time() < 0.3: pass"
    with ThreadPoolExecutor(16) as pool:
        jobs = [needs_time, marked + "while True: pass"] * 8
        executions = list(pool.map(lambda code: run(code, timeout=0.5), jobs))
    assert [execution.failures for execution in executions] == [
        {},
        {"test": "Timed out: the code used up its CPU time."},
    ] * 8
