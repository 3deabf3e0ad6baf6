"""Inspect AI: a sample for each match, no display, and its default log."""

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import solver
from workload import IN_FLIGHT, PLAYERS, arguments, play

KINDS = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


@solver
def public_goods():
    async def solve(state, generate):
        histories = {}

        async def ask(chat):
            history = histories.setdefault(id(chat), [])
            history += [KINDS[role](content=text) for role, text in chat[len(history) :]]
            return (await get_model().generate(history)).completion

        state.metadata["held"] = await play(ask)
        return state

    return solve


@scorer(metrics=[mean()])
def payoff():
    async def score(state, target):
        return Score(value=state.metadata["held"][0])

    return score


url, matches, folder = arguments()
(log,) = inspect_ai.eval(
    inspect_ai.Task([Sample(f"Match {n}") for n in range(matches)], solver=public_goods(), scorer=payoff()),
    model="openai-api/local/m",
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=IN_FLIGHT,
    max_samples=IN_FLIGHT // PLAYERS,
    display="none",
    log_realtime=False,
    log_dir=folder,
)
assert log.status == "success", log.error
