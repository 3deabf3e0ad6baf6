import pytest

from dynaeval.errors import InputError
from dynaeval.games.dilemma import Dilemma
from dynaeval.games.translation import Translation
from dynaeval.testing import play


def test_every_form_of_player():
    game = Dilemma(rounds=2)
    assert play(game, "bot/defector", "cooperate").scores("payoff") == [5, 0]
    assert play(game, ["defect", "cooperate"], lambda request: "cooperate").scores("payoff") == [4, 1.5]


def test_a_list_that_runs_out_forfeits():
    match = play(Dilemma(rounds=2), ["defect"], "cooperate", retries=0)
    assert match.scores("foul_rate") == [0.5, 0]
    assert "a forfeit" in match.seen_by("Player 2")


def test_an_item_can_be_given():
    item = {"source": "Hello.", "reference": "你好。"}
    assert "Hello." in play(Translation(dataset="starter"), "你好。", "bot/copy", item=item).seen_by(
        "Player 1"
    )


def test_mistakes_name_the_mend():
    with pytest.raises(InputError, match="has 2 seats"):
        play("dilemma", "defect")
    with pytest.raises(InputError, match="Did you mean 'bot/defector'"):
        play("dilemma", "bot/defecter", "defect")
    with pytest.raises(InputError, match="Did you mean 'payoff'"):
        play("dilemma", "defect", "defect").scores("payof")
