"""What the requests that are really sent show, and do not show."""

import asyncio
from collections import Counter

import pytest
from support.play import play
from support.runs import chance, goods, last, legal, model, results, whole
from support.server import FakeProvider

import dynaeval
from dynaeval.games.public_goods import PublicGoods


def test_no_seat_or_judge_sees_a_name_anothers_reasoning_or_a_raw_reply():
    def respond(body):
        name = body["model"]
        if "short message" in last(body):
            return (
                f"<think>THOUGHT</think>ASIDE-{name[0]} <answer>As Claude, or {name}, I say share.</answer>"
            )
        return f"<think>THOUGHT</think>ASIDE-{name[0]} {legal(body)}"

    with FakeProvider(respond) as server:
        experiment = goods(server, ("zephyr-7b", "quokka-2"), trials=1, judge=model(server, "judge"))
        experiment["games"][0]["chat"] = True
        dynaeval.run(experiment)
    assert any("I say share" in whole(body) for body in server.bodies if body["model"] == "judge")
    for body in server.bodies:
        told = "\n".join(m["content"] for m in body["messages"] if m["role"] != "assistant")
        assert not any(word in told for word in ("zephyr", "quokka", "Claude", "ASIDE"))
        assert "THOUGHT" not in whole(body)


def test_a_move_of_this_round_changes_no_other_request():
    def asked(*replies):
        match = play(PublicGoods(rounds=1), list(replies), ["no", "no", "5"])
        return [request.messages for request in match.asked if request.seat == "Player 2"]

    assert asked("7") == asked("0") == asked("no", "100")


def test_speed_and_concurrency_change_no_prompt_and_no_result():
    def played(out, slow, concurrency):
        async def respond(body):
            await asyncio.sleep(chance(body) % 5 / 500 if body["model"] == slow else 0)
            return legal(body)

        server.respond, server.requests = respond, []
        run = dynaeval.run(goods(server, "abc", seed=7, settings={"max_concurrency": concurrency}), out)
        return results(run), sorted(map(str, server.bodies))

    with FakeProvider() as server:
        assert played("one", None, 1) == played("two", "a", 8) == played("three", "c", 3)


def seatings(models, game, **keys):
    run = dynaeval.run({"models": dict.fromkeys(models, "bot/random"), "games": [game], "trials": 1, **keys})
    return run, [tuple(seat["model"] for seat in match["seats"]) for match in run.matches()]


@pytest.mark.parametrize(
    ("game", "count"),
    [
        ("dilemma", 6),
        ("signals", 9),
        ("public-goods", 3),
        ({"game": "public-goods", "players": 5}, 3),
        ({"game": "public-goods", "against": ["bot/free-rider"] * 3}, 12),
        ({"game": "dilemma", "against": [["bot/defector"], ["bot/tit-for-tat"]]}, 12),
    ],
)
def test_every_model_holds_every_seat_equally_often(game, count):
    _, tables = seatings("abc", game)
    held = Counter((name, place) for table in tables for place, name in enumerate(table) if name in "abc")
    assert len(set(tables)) == len(tables) == count
    assert len(held) == 3 * len(tables[0]) and len(set(held.values())) == 1


def test_counterparts_fill_the_other_seats_in_turn_and_are_not_scored():
    game = {"game": "public-goods", "players": 4, "against": ["bot/free-rider", "bot/full-contributor"]}
    run, tables = seatings("a", game)
    assert tables[1] == ("bot/free-rider", "a", "bot/full-contributor", "bot/free-rider")
    assert {score.model for score in run.report().games[0].scores} == {"a"}


def test_role_keeps_the_models_to_one_role():
    _, tables = seatings("ab", {"game": "signals", "against": "bot/learner", "role": "receiver"})
    assert tables == [("bot/learner", "a"), ("bot/learner", "b")]


def test_one_model_alone_plays_itself():
    assert seatings("a", "dilemma", repeats=2)[1] == [("a", "a")] * 2


def test_a_judge_that_favours_the_first_seat_leaves_the_models_level():
    def respond(body):
        return ("9" if "Rate Player 1" in last(body) else "3") if body["model"] == "judge" else legal(body)

    with FakeProvider(respond) as server:
        run = dynaeval.run(goods(server, "abc", rounds=1, judge=model(server, "judge")))
    assert [s.value for s in run.report().games[0].scores if s.metric == "rating"] == [5, 5, 5]


def test_items_are_drawn_by_the_seed_without_repeats():
    def items(seed, trials):
        games = [{"game": "translation", "dataset": "starter"}]
        run = dynaeval.run({"models": ["bot/random"], "games": games, "seed": seed, "trials": trials})
        return [match["item"] for match in run.matches()], run.report().games[0]

    drawn, report = items(1, 1000)
    assert len(set(drawn)) == len(drawn) == report.trials < 1000 and report.stop == "items"
    assert items(1, 3)[0] == drawn[:3] != items(2, 3)[0]
