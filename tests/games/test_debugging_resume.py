"""A run that stops in the middle of a tool loop goes on from there, through the runner and its store."""

import pytest
from support.sandbox import sandbox_or_skip

import dynaeval
from dynaeval.errors import Paused

AGENT = """
from pathlib import Path
from dynaeval.games import catalog

HERE = Path(__file__).parent

def agent(request):
    results = sum(message.role == "tool" for message in request.messages)
    if results == 2 and (HERE / "outage").exists():
        raise ConnectionError("the agent's own server is down")
    with (HERE / "asked").open("a") as log:
        print(request.seed, request.digest, file=log)
    return catalog.find({game!r}).bots["competent"](request)
"""


@pytest.mark.parametrize(("game", "metric"), [("debugging", "solved"), ("support-desk", "resolved")])
def test_a_users_agent_resumes_between_two_tool_calls(tmp_path, game, metric):
    sandbox_or_skip()
    (tmp_path / "agent.py").write_text(AGENT.format(game=game))
    experiment = {
        "models": {"own": f"python/{tmp_path / 'agent.py'}:agent"},
        "games": [{"game": game, "perturb": ["partial-failure"]}],
        "trials": 1,
    }
    log = tmp_path / "asked"
    whole = list(dynaeval.run(experiment, out=tmp_path / "whole").matches())
    asked = sorted(log.read_text().splitlines())
    log.unlink()

    (tmp_path / "outage").touch()
    with pytest.raises(Paused):
        dynaeval.run(experiment, out=tmp_path / "broken")
    assert 2 <= len(log.read_text().splitlines()) < len(asked)
    (tmp_path / "outage").unlink()
    resumed = list(dynaeval.run(experiment, out=tmp_path / "broken").matches())

    assert sorted(log.read_text().splitlines()) == asked  # Nothing was asked for twice.
    assert [match["seats"][0]["scores"][metric] for match in resumed] == [1, 1]
    assert [story(match) for match in resumed] == [story(match) for match in whole]


def story(match):
    return match["seats"], [(event["kind"], event["text"]) for event in match["events"]]
