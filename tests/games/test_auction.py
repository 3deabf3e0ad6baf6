import pytest

from dynaeval.core import answer
from dynaeval.games.auction import Auction
from dynaeval.testing import play


def bidding(rule):
    return lambda request: answer(min(100, max(0, round(rule(request.view["value"])))))


def values(match):
    texts = [event.text for event in match.events if "is worth" in event.text and len(event.to) == 1]
    return [int(text.split("is worth ")[1].split()[0]) for text in texts]


@pytest.mark.parametrize(("price", "paid"), [("first", 30), ("second", 20)])
def test_the_winner_pays_the_price(price, paid):
    match = play(Auction(players=3, rounds=1, price=price), "10", "30", "20")
    assert match.scores("profit") == [0, values(match)[1] - paid, 0]


def test_tied_winners_share():
    match = play(Auction(rounds=1), "30", "30")
    assert match.scores("profit") == [(value - 30) / 2 for value in values(match)]


def test_a_value_is_private_and_does_not_depend_on_the_play():
    match = play(Auction(), "1", "2")
    assert values(match) == values(play(Auction(), "", "bot/random"))
    assert match.seen_by("Player 1").count("is worth") == 1 + 10


@pytest.mark.parametrize("seed", range(3))
def test_no_bid_beats_the_truth_at_the_second_price(seed):
    def profit(player):
        return play(Auction(players=3, rounds=1), player, "bot/random", "bot/half", seed=seed).scores(
            "profit"
        )[0]

    assert max(profit(str(bid)) for bid in range(101)) == profit("bot/truthful") == profit("bot/equilibrium")


@pytest.mark.parametrize(("players", "expected"), [(2, 100 / 6), (3, 100 / 12)])
def test_the_first_price_equilibrium_earns_what_theory_says_and_no_other_shading_more(players, expected):
    def against_equilibrium(player):
        game = Auction(players=players, rounds=600, price="first")
        return play(game, player, *["bot/equilibrium"] * (players - 1))

    match = against_equilibrium("bot/equilibrium")
    assert sum(match.scores("profit")) / players == pytest.approx(expected, rel=0.06)
    assert match.scores("regret") == match.scores("deviation") == [0] * players
    for factor in (0.7, 1.3):
        shaded = bidding(lambda value, factor=factor: factor * value * (players - 1) / players)
        assert against_equilibrium(shaded).scores("regret")[0] > 0.5


def test_a_forfeit_earns_the_worst_and_gives_the_rival_no_bargain():
    match = play(Auction(), "", "bot/truthful")
    assert match.scores("profit")[0] < 0
    assert match.scores("overbids")[0] is None
    assert match.scores("profit")[1] == play(Auction(), "bot/truthful", "bot/truthful").scores("profit")[1]
