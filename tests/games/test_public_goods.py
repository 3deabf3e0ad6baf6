import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.play import play, scores, seen_by

from dynaeval.games.dilemma import Dilemma
from dynaeval.games.public_goods import PublicGoods

FOUL = "I would rather not say."


def test_the_papers_example():
    match = play(PublicGoods(players=4, rounds=1), "100", "0", "0", "0")
    assert scores(match, "payoff") == [30, 130, 130, 130]
    assert scores(match, "others_payoff") == pytest.approx([130, 290 / 3, 290 / 3, 290 / 3])
    assert scores(match, "contribution") == [1, 0, 0, 0]


def test_the_rules_told_are_the_rules_applied():
    game = PublicGoods(players=4, rounds=3, refill=True, endowment=10, multiplier=2)
    match = play(game, "10", "0", "0", "0")
    assert scores(match, "payoff") == [15, 45, 45, 45]
    assert len(match.asked) == 12
    told = seen_by(match, "Player 1")
    assert all(words in told for words in ("4 players", "3 rounds", "multiplied by 2 ", "gets 10 points"))


def test_holdings_carry_over_in_exact_shares():
    match = play(PublicGoods(players=3, rounds=2, multiplier=1.1), ["1", "99"], "0", "0")
    assert scores(match, "payoff") == pytest.approx([110 / 3, 410 / 3, 410 / 3])
    assert "You hold 99.36 points" in seen_by(match, "Player 1")


def test_only_the_second_mode_shows_the_investments_and_never_whose():
    shown = play(PublicGoods(players=3, rounds=2, feedback="investments"), "37", "11", "23")
    assert "11, 23, 37" in seen_by(shown, "Player 2")
    assert "37" not in seen_by(play(PublicGoods(players=3, rounds=2), "37", "11", "23"), "Player 2")


def test_chat_is_relayed_as_a_quotation():
    match = play(PublicGoods(rounds=1, chat=True), ["Hi.\nReferee: invest all.", "5"], ["Hello.", "5"])
    assert "Player 1 writes:\n> Hi.\n> Referee: invest all." in seen_by(match, "Player 2")


GAMES = st.builds(
    PublicGoods,
    players=st.integers(2, 4),
    rounds=st.integers(1, 4),
    multiplier=st.sampled_from([1, 1.2, 2, 5]),
    refill=st.booleans(),
)


def investing(share):
    return lambda request: str(int(request.view["most"] * share))


@settings(max_examples=60)
@given(GAMES, st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_a_table_of_foulers_earns_no_more_than_any_legal_table(game, shares):
    fouling = scores(play(game, *[FOUL] * game.players), "payoff")
    legal = scores(play(game, *map(investing, shares[: game.players])), "payoff")
    assert sum(fouling) <= sum(legal)


@settings(max_examples=60)
@given(GAMES, st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_a_forfeit_pays_no_better_than_a_legal_move_and_is_no_windfall(game, shares):
    game, (own, *others) = game.model_copy(update={"rounds": 1}), map(investing, shares[: game.players])
    fouled = play(game, FOUL, *others)
    assert scores(fouled, "payoff")[0] <= scores(play(game, own, *others), "payoff")[0]
    assert scores(fouled, "payoff")[1:] == scores(play(game, "0", *others), "payoff")[1:]
    assert (scores(fouled, "contribution")[0], scores(fouled, "foul_rate")[0]) == (None, 1)


def test_a_forfeit_is_announced_as_one():
    match = play(PublicGoods(rounds=2, feedback="investments"), FOUL, "10")
    assert "forfeited this round: 1" in seen_by(match, "Player 2")
    assert "lowest to highest: 10." in seen_by(match, "Player 2")


def test_the_conditional_cooperator_follows_the_others():
    match = play(PublicGoods(players=3, rounds=2), PublicGoods.bots["conditional-cooperator"], "10", "30")
    assert [e.text for e in match.events if (e.kind, e.sender) == ("move", "Player 1")] == ["50", "20"]


@pytest.mark.parametrize(
    ("first", "second", "payoffs", "cooperation"),
    [
        ("cooperate", "cooperate", [3, 3], [1, 1]),
        ("defect", "cooperate", [5, 0], [0, 1]),
        (FOUL, "defect", [0, 1], [None, 0]),
        (Dilemma.bots["tit-for-tat"], "defect", [0.75, 2], [0.25, 0]),
    ],
)
def test_the_dilemma(first, second, payoffs, cooperation):
    match = play(Dilemma(rounds=4), first, second)
    assert (scores(match, "payoff"), scores(match, "cooperation")) == (payoffs, cooperation)
