"""One match from every point of view. The views come from the code that made the real requests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from dynaeval.core import judging
from dynaeval.core.chat import Request
from dynaeval.core.pool import JUDGE, Event, conversation
from dynaeval.report import exports
from dynaeval.report.exports import Row
from dynaeval.store import GameRecord, PlayerRecord, Store
from dynaeval.viewer.drafts import changes

_INTERNAL = ("digest", "opaque")


def replay(store: Store, key: str) -> Row:
    """The export's match with the referee's `events`, each seat's `turns`, and what the judge read."""
    match, manifest = exports.match(store, key), store.manifest()
    events = store.events(match["id"])
    forks = [fork for fork in store.forks() if fork.slot.key == match["id"]]
    known = {p.name: p for p in (*manifest.players, *(player for fork in forks for player in fork.players))}
    players = [known[seat["model"]] for seat in match["seats"]]
    replaced = [
        known[name] for fork in forks for name in store.match(fork.parent)[0].players if name in known
    ]
    for event in match["events"]:
        if event["kind"] in ("reply", "execution"):
            event["data"] = {name: part for name, part in event["data"].items() if name not in _INTERNAL}
    for number, change in changes(events):
        match["events"][number]["changes"] = change
    for seat, player in zip(match["seats"], players, strict=True):
        seat["turns"] = list(_turns(events, seat["seat"]))
        seat["system"] = player.settings.get("system")
    match["conducting"] = list(_turns(events, JUDGE))
    match["assessment"] = _assessment(match, manifest.game(match["game"]), events, [*players, *replaced])
    return match


def blind_transcript(events: Sequence[Event], players: Iterable[PlayerRecord]) -> str:
    return judging.anonymous_transcript(events, [name for player in players for name in player.identities])


def _turns(events: Sequence[Event], seat: str) -> Iterator[Row]:
    """A seat's own turns carry the numbers of their events."""
    replies = (n for n, event in enumerate(events) if (event.kind, event.sender) == ("reply", seat))
    for message in conversation(events, seat):
        turn = {"role": message.role, "text": message.text, "calls": list(map(asdict, message.calls))}
        yield turn | ({"event": next(replies)} if message.role == "assistant" else {})


def _assessment(
    match: Row, game: GameRecord, events: Sequence[Event], players: Sequence[PlayerRecord]
) -> Row | None:
    """The requests for a match's ratings, with the part that they share only once."""
    if not any(seat["ratings"] for seat in match["seats"]):
        return None
    transcript, questions = blind_transcript(events, players), []
    for seat in match["seats"]:
        for criterion, rubric in game.criteria.items():
            (request,) = judging.Assessment(transcript, seat["seat"], rubric).requests
            assert isinstance(request, Request)
            briefing, asked = (message.text for message in request.messages)
            shared = asked.index(transcript) + len(transcript)
            if ratings := [rating for rating in seat["ratings"] if rating["criterion"] == criterion]:
                question = asked[shared:].lstrip()
                questions.append({"seat": seat["seat"], "text": question, "ratings": ratings})
    return {"briefing": briefing, "transcript": asked[:shared], "questions": questions}
