import pytest

from dynaeval.games.two_thirds import TwoThirds
from dynaeval.testing import play


def once(*guesses):
    return play(TwoThirds(players=len(guesses), rounds=1), *map(str, guesses))


def test_the_nearest_to_two_thirds_of_the_average_wins():
    match = once(10, 30, 80)
    assert match.scores("prize") == [0, 1, 0]
    assert match.scores("miss") == pytest.approx([50 / 3, 10 / 3, 160 / 3])
    assert "The average was 40, so the target was 26.67." in match.seen_by("Player 1")


def test_a_tie_is_exact_and_shared():
    assert once(10, 30, 50).scores("prize") == [0.5, 0.5, 0]


@pytest.mark.parametrize("players", [2, 3, 5])
def test_nobody_gains_by_leaving_the_equilibrium(players):
    others = [0] * (players - 1)
    assert once(0, *others).scores("prize")[0] == 1 / players
    assert {once(guess, *others).scores("prize")[0] for guess in range(1, 101)} == {0}


def test_with_three_players_any_other_common_guess_can_be_undercut():
    assert {once(guess - 1, guess, guess).scores("prize")[0] for guess in range(1, 101)} == {1}


def test_one_more_step_of_reasoning_wins_and_guesses_fall():
    match = play(TwoThirds(), "bot/level-2", "bot/level-1", "bot/level-1")
    assert match.scores("prize") == [1, 0, 0]
    assert match.result.seats[1].rounds["guess"] == [33, 20, 12, 7, 4]


def test_a_forfeit_wins_nothing_and_is_no_guess():
    match = play(TwoThirds(rounds=20), "", "100", "100")
    assert [match.scores(metric)[0] for metric in ("prize", "miss", "guess")] == [0, 100, None]
    assert match.scores("prize")[1] < 0.5
    assert "Players who forfeited this round: 1." in match.seen_by("Player 2")
