"""TextArena: its own public goods game without talk, and its own agent, which blocks, in threads. No log."""

from concurrent.futures import ThreadPoolExecutor

import textarena
from workload import IN_FLIGHT, PLAYERS, ROUNDS, arguments

url, matches, _ = arguments()
agent = textarena.agents.OpenAIAgent("m", api_key="none", base_url=url)


def play(seed):
    env = textarena.make("PublicGoodsGame-v0", num_rounds=ROUNDS, communication_turns=0, endowment=100)
    env.reset(num_players=PLAYERS, seed=seed)
    done = False
    while not done:
        env.state.game_state["phase"] = "decision"  # Otherwise each round has one turn of talk all the same.
        done, _ = env.step(agent(env.get_observation()[1]))
    return env.close()


with ThreadPoolExecutor(IN_FLIGHT) as threads:
    list(threads.map(play, range(matches)))
