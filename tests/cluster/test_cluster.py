import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.models import small_model_or_skip
from support.sandbox import sandbox_or_skip

ISOLATED = [
    "unshare",
    *(["--map-root-user"] if os.geteuid() else []),
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]
ISOLATED += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_a_cluster_that_loses_a_node_gives_the_results_of_a_local_run():
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("Ray is tested only in a network namespace with loopback alone, and none can be made.")
    sandbox_or_skip()
    command = [*ISOLATED, sys.executable, Path(__file__).with_name("two_nodes.py"), small_model_or_skip()]
    with tempfile.TemporaryDirectory() as home:  # Its path is short enough for Ray's sockets.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        variables = {"PATH": os.environ["PATH"], "HOME": home, "RAY_TMPDIR": home}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(Path("outcome.json").read_text())
    assert outcome["there"] == outcome["here"]
    assert [len(matches) for matches in outcome["there"]] == [14, 1]
    assert set(outcome["calls"]) == {"head", "second"}
    assert outcome["calls_at_kill"][0] < len(outcome["calls"]) - 20
    assert "No Ray cluster answers" in outcome["refusal"]
