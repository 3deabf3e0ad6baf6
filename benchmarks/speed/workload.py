"""Public goods for the harnesses that have no such game. Its prompts are about as long as dynaeval's."""

import asyncio
import re
import sys

PLAYERS, ROUNDS, IN_FLIGHT = 4, 10, 256
RULES = (
    "You are one of 4 players in an investment game of 10 rounds. Everyone starts with 100 points, and "
    "holdings carry over from round to round. Each round, all players choose in secret how many of their "
    "points to put into a common pot. The pot is multiplied by 1.2 and shared equally among all 4 players, "
    "whatever each put in. You keep what you do not invest. "
    "Your goal is to end with as many points as you can."
)


def arguments():
    """The server's URL, the number of matches, and a folder for logs."""
    return sys.argv[1], int(sys.argv[2]), sys.argv[3]


async def play(ask):
    """One match. `ask` takes a seat's (role, text) turns and gives its reply."""
    held, told = [100.0] * PLAYERS, [""] * PLAYERS
    chats = [[("system", RULES)] for _ in held]
    for number in range(1, ROUNDS + 1):
        for chat, points, news in zip(chats, held, told, strict=True):
            question = f"Round {number} of 10. You hold {points} points. How many do you invest?"
            form = f"Give your answer, a whole number from 0 to {points:.0f}, inside <answer></answer> tags."
            chat.append(("user", f"{news}\n\n{question}\n\n{form}"))
        replies = await asyncio.gather(*map(ask, chats))
        moves = [int(re.search(r"<answer>(\d+)", reply)[1]) for reply in replies]
        share = sum(moves) * 1.2 / PLAYERS
        for seat, (reply, move) in enumerate(zip(replies, moves, strict=True)):
            held[seat] += share - move
            chats[seat].append(("assistant", reply))
            told[seat] = (
                f"You invested {move} and received {share} from the pot. You have {held[seat]} points."
            )
    return held
