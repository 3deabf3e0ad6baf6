"""What TextArena's registry does not say about its environments. One that is not here is never imported."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Kind:
    """How to play a family of environments.

    - `guess`: what a bot tries, where `{a|b}` is a choice, `{0-8}` a number and `{word}` any word that
      the seat was just told. It is for turns on which the environment lists no moves.
    - `free`: a move is free text, not one bracketed action.
    - `telling`: a wrong answer is refused as invalid, so a bot that tried moves out would cheat.
    - `top`: the highest reward of a game for one seat.
    """

    seats: int
    guess: str
    _: KW_ONLY
    free: bool = False
    telling: bool = False
    top: int = 1


_WAY = "[{up|down|left|right}]"
_CARD = "[{A|K|Q|J|10|9|8|7|6|5|4|3|2}]"

PLAYABLE = {
    "Blackjack": Kind(1, "[{Hit|Stand}]"),
    "Countdown": Kind(1, "[{0-5} {0-5} {+|-|*|/}]"),
    "Crosswords": Kind(1, "[{0-9} {0-9} {a|e|i|n|r|s|t}]", free=True, telling=True),
    "Cryptarithm": Kind(1, "[{S|E|N|D|M|O|R|Y} {0-9}]"),
    "FrozenLake": Kind(1, _WAY),
    "Game2048": Kind(1, _WAY),
    "GuessTheNumber": Kind(1, "[{1-100}]"),
    "LightsOut": Kind(1, "[{0-4} {0-4}]"),
    "LogicPuzzle": Kind(1, "[{word} {word} {X|O}]", free=True),
    "Mastermind": Kind(1, "[{1-6} {1-6} {1-6} {1-6}{| 1 2| 3 4| 5 6}]"),
    "Minesweeper": Kind(1, "[{0-7} {0-7}]", telling=True),
    "PegJump": Kind(1, "[{1-15} {1-15}]"),
    "RushHour": Kind(1, "[{A|B|C|D|E|F|X}{+|-}]"),
    "Secretary": Kind(1, "[{accept|continue}]"),
    "Set": Kind(1, "[{1-12}, {1-12}, {1-12}]", top=20),
    "Slitherlink": Kind(1, "[{h|v} {0-4} {0-4}]"),
    "Sokoban": Kind(1, _WAY),
    "Sudoku": Kind(1, "[{1-9} {1-9} {1-9}]", telling=True),
    "ThreeCardMonte": Kind(1, "[{0-2}]"),
    "TowerOfHanoi": Kind(1, "[{A|B|C} {A|B|C}]", free=True),
    "Alquerque": Kind(2, "[{a|b|c|d|e}{1-5} {a|b|c|d|e}{1-5}]"),
    "Battleship": Kind(2, "[{A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T}{0-19}]"),
    "Breakthrough": Kind(2, "[{a|b|c|d|e|f|g|h}{1-8}{a|b|c|d|e|f|g|h}{1-8}]"),
    "Briscola": Kind(2, "[play {1-3}]"),
    "Chess": Kind(2, "[{a|b|c|d|e|f|g|h}{1-8}{a|b|c|d|e|f|g|h}{1-8}]"),
    "Chopsticks": Kind(2, "[{attack|split} {0-4} {0-4}]"),
    "ColonelBlotto": Kind(2, "[A{0-20} B{0-20} C{0-20}]"),
    "ConnectFour": Kind(2, "[col {0-14}]"),
    "Crusade": Kind(2, "[{0-63} {0-63}]"),
    "GameOfPureStrategy": Kind(2, _CARD),
    "GermanWhist": Kind(2, "[play {1-13}]"),
    "Golf": Kind(2, "[{draw|take|discard|swap 1 1|swap 1 2|swap 1 3|swap 2 1|swap 2 2|swap 2 3|swap 3 1}]"),
    "HighSociety": Kind(2, "[{1-11}]"),
    "IndianPoker": Kind(2, "[{check|call|fold|bet 2|raise 2}]"),
    "IteratedMatchingPennies": Kind(2, "[{heads|tails}]"),
    "IteratedRockPaperScissors": Kind(2, "[{rock|paper|scissors}]"),
    "IteratedTwoThirdsAverage": Kind(2, "[{0-100}]"),
    "IteratedUltimatumGame": Kind(2, "[{Accept|Reject|Offer: $10|Offer: $25}]", free=True),
    "KuhnPoker": Kind(2, "[{check|bet|call|fold}]"),
    "LiarsDice": Kind(2, "[{Call|Bid: 1, 3|Bid: 2, 4|Bid: 3, 5|Bid: 4, 6}]"),
    "LinesOfAction": Kind(2, "[{a|b|c|d|e|f|g|h}{1-8}{a|b|c|d|e|f|g|h}{1-8}]"),
    "MemoryGame": Kind(2, "[{0-7} {0-7} {0-7} {0-7}]"),
    "NewRecruit": Kind(2, "{[Accept]|[Reject]|[Propose] CCCCCCCC|[Propose] ABCDEABC}", free=True),
    "Nim": Kind(2, "[{0-4} {1-5}]"),
    "Othello": Kind(2, "[{0-13} {0-13}]"),
    "PigDice": Kind(2, "[{roll|hold}]"),
    "Poker": Kind(2, "[{check|call|fold|bet 40|raise 40}]"),
    "ReverseTicTacToe": Kind(2, "[{0-8}]"),
    "SimpleBlindAuction": Kind(2, "[Bid on Item {0-2}: {1-200}]", free=True),
    "SimpleNegotiation": Kind(
        2, "[{Accept|Deny|Offer: 1 Wheat -> 1 Ore|Offer: 2 Wood -> 1 Sheep}]", free=True
    ),
    "SimpleTak": Kind(2, "[{0-63}]"),
    "Snake": Kind(2, _WAY),
    "SpiteAndMalice": Kind(2, "[draw]", free=True),
    "Stratego": Kind(2, "[{D|G}{0-9} {E|F}{0-9}]"),
    "Surround": Kind(2, _WAY),
    "TicTacToe": Kind(2, "[{0-8}]"),
    "TruthAndDeception": Kind(2, "[Fact {1-2}]", free=True),
    "TwoDollar": Kind(2, "{[Accept]|[Reject]|[Propose] $1.00|[Propose] $1.25}", free=True),
    "UltimateTicTacToe": Kind(2, "[{0-8} {0-8}]"),
    "WildTicTacToe": Kind(2, "[{X|O} {0-8}]"),
}

_REASONS = {
    "downloads word lists from the network": "Codenames DontSayIt Hangman LetterAuction SpellingBee "
    "WordChains WordLadder WordSearch Wordle",
    "calls a hosted model of its own": "Debate GuessWho ScenarioPlanning TwentyQuestions",
    "lacks files or libraries in TextArena's package": "BabyAiText ScorableGames UsedCar UsedCarNegotiation",
    "crashes on some wins, which would drop out of the result": "Checkers FifteenPuzzle Tak",
    "shows the second player the first player's legal moves as its own": "Santorini",
    "pays only for lasting 1,000 hands": "UltimateTexasHoldem",
    "has a syntax error": "Klondike",
    "needs more than two seats, and has no fair way to go on after a forfeit": "CharacterConclave "
    "MarketEntryGame PublicGoodsGame SecretMafia SettlersOfCatan Taboo ThreePlayerGOPS ThreePlayerIPD "
    "ThreePlayerTicTacToe",
    "plays an unreadable move as a real choice": "IteratedPrisonersDilemma IteratedStagHunt",
    "can leave a player without a legal move, and then counts that as its loss": "QuantumTicTacToe",
    "pays more for a worse answer": "Bandit",
}
REFUSED = {family: reason for reason, families in _REASONS.items() for family in families.split()}
