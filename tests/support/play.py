"""Plays one match without the runner."""

from dynaeval.core import Job, Match, Setup


def play(game, *players, judge=None, sandbox=None, **setup):
    """Each player is a function of the request, a list of replies to give in turn, or one constant reply.

    Returns the ended match, with every request in `match.asked`. A sandbox is needed if the game runs code.
    """
    seats = dict(zip(game.seats(), map(_scripted, players), strict=True)) | {"judge": _scripted(judge)}
    match = Match(game, Setup(judged=judge is not None, **setup))
    match.asked = []
    while match.requests:
        match.asked += [request for request in match.requests if not isinstance(request, Job)]
        match.step([sandbox.run(r) if isinstance(r, Job) else seats[r.seat](r) for r in match.requests])
    return match


def scores(match, metric):
    """Each seat's score."""
    return [seat.scores.get(metric) for seat in match.result.seats]


def seen_by(match, seat):
    """All the text in the last request to a seat."""
    last = [request for request in match.asked if request.seat == seat][-1]
    return "\n".join(message.text for message in last.messages)


def _scripted(player):
    if isinstance(player, list):
        replies = iter(player)
        return lambda request: next(replies)
    return player if callable(player) else lambda request: player
