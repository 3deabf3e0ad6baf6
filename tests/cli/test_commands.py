import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from support.runs import goods, legal, model, saved, whole
from support.server import Calls, FakeProvider, Raw

import dynaeval
from dynaeval.files import Document

EXAMPLES = Path(__file__).parents[2] / "examples"
BOTS = ("-m", "hawk=bot/defector", "-m", "tft=bot/tit-for-tat")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_version(cli):
    assert cli("--version").out == f"dynaeval {dynaeval.__version__}\n"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "dynaeval", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not any(f" {name}\n" in imported for name in ("pydantic", "numpy", "aiohttp", "asyncio"))


def test_the_report_keeps_its_contract(cli):
    cli("run", "dilemma", *BOTS, "--set", "rounds=4", "--trials", 30, "--out", "out")
    report = json.loads(cli("report", "out", "--json").out)
    (game,) = report["games"]
    head = {
        "name": "dilemma",
        "game": "dilemma",
        "trials": 30,
        "matches": 60,
        "primary": {"player": "payoff"},
    }
    assert game.items() >= head.items()
    score = {
        "model": "hawk",
        "role": "player",
        "metric": "payoff",
        "dimension": "outcome",
        "value": 2,
        "n": 30,
    }
    assert (
        game["scores"][0].items() >= score.items()
        and game["scores"][0]["low"] < 2 < game["scores"][0]["high"]
    )
    pair = {
        "a": "hawk",
        "b": "tft",
        "role": "player",
        "metric": "payoff",
        "difference": 1.25,
        "verdict": "a-better",
    }
    assert game["comparisons"][0].items() >= pair.items()


def test_the_gate(cli):
    cli("run", "dilemma", *BOTS, "--set", "rounds=1", "--out", "out")
    assert "holds" in cli("report", "out", "--require", "hawk > tft").err
    assert json.loads(cli("report", "out", "--json", "--require", "tft >= hawk", code=1).out)
    assert "Did you mean 'hawk'" in cli("report", "out", "--require", "hawks > tft", code=2).err


def test_flags_override_a_file(cli):
    Path("e.yaml").write_text("models: [bot/random]\ngames: [{game: dilemma, trials: 9}, public-goods]")
    cli("run", "e.yaml", "--trials", 2, "--set", "rounds=1", "--seed", 5)
    run = dynaeval.load("runs/e")
    assert (run.report().seed, [game.trials for game in run.report().games]) == (5, [2, 2])
    assert {sum(e["kind"] == "round" for e in match["events"]) for match in run.matches()} == {1}


def test_paths_and_keys_start_at_the_experiments_file(cli):
    folder = Path("mes expériences")
    folder.mkdir()
    (folder / ".env").write_text("OUR_KEY=sk-from-the-file\n")
    (folder / "agent.py").write_text("def play(request):\n    return 'defect'\n")
    with FakeProvider(legal) as server:
        models = {"a": model(server, "a", api_key_env="OUR_KEY"), "b": "python/agent:play"}
        cli("run", saved({"models": models, "games": ["dilemma"], "trials": 1}, folder / "e.json"))
    assert server.requests[0].headers["authorization"] == "Bearer sk-from-the-file"


def test_jsonl_has_a_match_a_line_in_planned_order(cli):
    cli("run", "dilemma", *BOTS, "--set", "rounds=1", "--trials", 3, "--out", "out")
    cli("export", "out", "--format", "jsonl", "--out", "deep/matches.jsonl")
    matches = lines(Path("deep/matches.jsonl").read_text())
    assert matches == lines(cli("export", "out").out) == list(dynaeval.load("out").matches())
    assert [(m["trial"], m["seats"][0]["model"]) for m in matches] == [
        (t, m) for t in range(3) for m in ("hawk", "tft")
    ]
    assert (
        matches[0].items()
        >= {"game": "dilemma", "item": None, "status": "finished", "ending": "completed"}.items()
    )
    assert matches[0]["seats"][0].items() >= {"seat": "Player 1", "role": "player", "fouls": 0}.items()
    assert matches[0]["seats"][0]["scores"]["payoff"] == 5
    assert all(event.keys() >= {"kind", "from", "to", "text"} for event in matches[0]["events"])
    assert "run itself" in cli("export", "out", "--out", "out/run.sqlite", code=2).err


def test_csv_is_tidy_and_holds_no_formula(cli):
    run = dynaeval.run(
        {"models": {"=1+1": "bot/defector", '@b, "c"': "bot/random"}, "games": ["dilemma"]}, "out"
    )
    rows = list(csv.DictReader(io.StringIO(cli("export", "out", "--format", "csv").out)))
    assert {row["model"] for row in rows} == {"'=1+1", '\'@b, "c"'}
    frame = run.to_frame()
    assert len(rows) == len(frame) == 20 * 2 * 3
    mean = frame[(frame.model == "=1+1") & (frame.metric == "payoff")].value.mean()
    assert mean == pytest.approx(run.report().games[0].scores[0].value)


def test_chat_is_what_each_seat_was_sent_with_its_answer(cli):
    def respond(body):
        first = body.get("tools") and not any(message["role"] == "tool" for message in body["messages"])
        return Calls([(body["tools"][0]["function"]["name"], {})]) if first else "Goodbye. \x1b[2J\x9b\u2028"

    with FakeProvider(respond) as server:
        dynaeval.run(goods(server, "a", trials=1) | {"games": ["support-desk"]}, "out")
    exported = cli("export", "out", "--format", "chat").out
    (chat,) = (chat for chat in lines(exported) if chat["model"] == "a")
    turns, sent = chat["messages"], server.bodies[-1]["messages"]
    assert [(t["role"], t["content"]) for t in turns[:-1]] == [(t["role"], t["content"] or "") for t in sent]
    assert turns[2]["tool_calls"][0]["id"] == turns[3]["tool_call_id"] != ""
    assert chat["scores"]["resolved"] == 0 and not set("\x1b\x9b\u2028") & set(exported)


def test_games_are_listed_and_described(cli):
    listed = json.loads(cli("games", "--json").out)
    assert {"public-goods", "code-review", "negotiation"} <= {game["name"] for game in listed}
    assert all(game["name"] in cli("games").out and game["description"] for game in listed)
    assert (
        json.loads(cli("games", "public-goods", "--json").out)["parameters"]["multiplier"]["default"] == 1.2
    )
    assert "bot/free-rider" in cli("games", "public-goods").out
    assert "rigour" in cli("games", EXAMPLES / "peer-review.yaml").out


def test_a_person_plays_under_the_same_referee(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("maybe\ndefect\n<answer>\ncooperate\n</answer>\n"))
    played = cli("play", "dilemma", "-m", "bot/tit-for-tat", "--set", "rounds=2", "--seat", 2)
    assert "That was not accepted" in played.err and played.err.count("You play 2 rounds") == 1
    assert "The other player's move: defect. You earn 0." in played.err
    assert "you payoff 2.5, cooperation 0.5, foul_rate 0.3333" in " ".join(played.out.split())


def test_a_person_sees_no_escape_and_may_leave_and_come_back(cli, monkeypatch):
    with FakeProvider(
        lambda body: "Hi\x1b[2J" if "message" in body["messages"][-1]["content"][-150:] else "5"
    ) as server:
        command = ("play", "public-goods", "-m", "openai/a", "--with", f"base_url={server.url}")
        command += ("--set", "rounds=1", "--set", "chat=true", "--seed", 1, "--out", "out")
        monkeypatch.setattr(sys, "stdin", io.StringIO("Let us share.\n"))
        left = cli(*command, code=3)
        monkeypatch.setattr(sys, "stdin", io.StringIO("10\n"))
        cli(*command)
    assert "> Hi" in left.err and "\x1b" not in left.err
    assert len(server.requests) == 2 and "> Let us share." in whole(server.bodies[1])


def test_the_doctor_calls_each_model_once_and_names_what_fails(cli):
    with FakeProvider(lambda body: Raw(404, {"error": "No."}) if body["model"] == "b" else "4") as server:
        experiment = goods(server, judge=model(server, "judge", price=None))
        experiment["models"]["c"] = "anthropic/claude"
        found = cli("doctor", saved(experiment), code=1).out
        assert sorted(body["model"] for body in server.bodies) == ["a", "b", "judge"]
        cli("doctor", saved(goods(server, "a")))
    assert "ok    a: answered" in found and "FAIL  b: " in found and "ANTHROPIC_API_KEY" in found
    assert "cost is unknown" in found and "sandbox" in found


def test_the_schema_accepts_the_examples_and_refuses_mistakes(cli):
    schema = jsonschema.Draft202012Validator(json.loads(cli("schema").out))
    schema.check_schema(schema.schema)
    good = Document.read(EXAMPLES / "paper.yaml").data
    schema.validate(good)
    schema.validate(Document.read(EXAMPLES / "gate.yaml").data)
    schema.validate(
        {"models": ["bot/random"], "games": [{"game": "mine.py", "x": 1, "against": "bot/random"}]}
    )
    for wrong in ({"trails": 3}, {"games": [{"game": "dilemma", "runds": 2}]}, {"judge": {"modle": "x"}}):
        assert not schema.is_valid(good | wrong)


def test_the_shell_can_complete_commands():
    variables = {"_DYNAEVAL_COMPLETE": "complete_bash", "COMP_WORDS": "dynaeval re", "COMP_CWORD": "1"}
    done = subprocess.run([sys.executable, "-m", "dynaeval"], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["report", "rescore"]


def test_the_demo_with_bots_labels_them(cli):
    shown = cli("demo", "--bots").out
    assert "free-rider (bot)" in shown and "dynaeval run public-goods -m " in shown
