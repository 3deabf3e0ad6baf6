"""Plays one experiment here and on a real cluster of two nodes, and kills a node midway.

Ray looks up cloud metadata and posts usage reports unprompted. So test_cluster.py runs this script in a
network namespace with loopback alone and with a private HOME, and it refuses to run anywhere else.
"""

import json
import os
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import dynaeval

AGENT = """
import os, random, time

def play(request):
    with open(os.environ["CALL_LOG"], "a") as log:
        print(os.environ.get("NODE", "driver"), file=log)
    time.sleep(0.03)
    # Each node's worker waits for the other's: both have work, and two on one node never finish.
    other, calls = {"head": ("second", 5), "second": ("head", 1)}.get(os.environ.get("NODE"), ("", 0))
    while open(os.environ["CALL_LOG"]).read().count(other) < calls:
        time.sleep(0.03)
    return request.move.sample(random.Random(request.seed))
"""
GAME = """
from pydantic import BaseModel
from dynaeval import Form, Game, Metric

class Bid(BaseModel):
    high: bool

class Bids(Game):
    roles = ("bidder",)
    metrics = (Metric("high", primary=True),)

    async def play(self, table):
        bid = await table.ask("Player 1", "Bid.", Form(Bid))
        table.record("Player 1", high=bid.high)
"""


def found(run):
    """The matches, without the CPU time that each execution took."""
    matches = list(run.matches())
    for match in matches:
        match["events"] = [(event["kind"], event["text"]) for event in match["events"]]
    return matches


def main(local_model=None):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    assert Path("~/ray_bootstrap_config.yaml").expanduser().read_text() == "{}"
    listener = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    log = Path("calls.log").resolve()
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL=f"http://127.0.0.1:{listener.server_port}",
        CALL_LOG=str(log),
    )
    from ray.cluster_utils import Cluster

    Path("agent.py").write_text(AGENT)
    Path("bids.py").write_text(GAME)
    agent = {"model": "python/agent:play", "max_concurrency": 2}
    games = [{"game": "dilemma", "trials": 8}, {"game": "code-review", "dataset": "starter"}, "bids.py"]
    experiments = [{"models": {"a": agent}, "games": games, "trials": 3, "patience": 60}]
    if local_model:
        small = {"model": f"local/{local_model}", "constrain": True, "seed": 1}
        experiments.append({"models": {"m": small}, "games": [{"game": "dilemma", "rounds": 1}], "trials": 1})
    here = [found(dynaeval.run(experiment, f"here-{n}")) for n, experiment in enumerate(experiments)]
    log.write_text("")

    small_node = {"num_cpus": 1, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
    quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    os.environ["NODE"] = "head"
    head = small_node | {"include_dashboard": False, "_system_config": quick_to_notice}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    os.environ["NODE"] = "second"
    second = cluster.add_node(**small_node)
    del os.environ["NODE"]
    calls_at_kill = []

    def kill_midway():
        while log.read_text().count("second") < 5:
            time.sleep(0.01)
        calls_at_kill.append(len(log.read_text().split()))
        second.kill_all_processes(check_alive=False, allow_graceful=False)

    threading.Thread(target=kill_midway, daemon=True).start()
    there = [found(dynaeval.run(e, f"there-{n}", ray=cluster.address)) for n, e in enumerate(experiments)]
    try:
        dynaeval.run(experiments[0], "nowhere", ray="127.0.0.1:1")
    except dynaeval.InputError as error:
        refusal = str(error)
    outcome = {"here": here, "there": there, "calls": log.read_text().split(), "refusal": refusal}
    Path("outcome.json").write_text(json.dumps(outcome | {"calls_at_kill": calls_at_kill}))


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # The namespace ends with this process, and the cluster with it.
