"""What is bargained over, and what it is worth to each side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product
from random import Random

Deal = Mapping[str, int]

OPTIONS = {
    "price": (120, 110, 100, 90, 80),
    "delivery_days": (35, 28, 21, 14, 7),
    "warranty_months": (6, 12, 18, 24, 30),
    "payment_days": (0, 15, 30, 45, 60),
}
"""Each issue's options, from the seller's favourite to the buyer's."""
DEALS = [dict(zip(OPTIONS, terms, strict=True)) for terms in product(*OPTIONS.values())]
OUTSIDE = {"weak": (20, 30), "equal": (35, 45), "strong": (52, 62)}
"""The range of an outside option. A strong side loses by meeting halfway on everything, which gives 50."""
ROOM = 12
"""Some deal always leaves both sides at least this far above their outside options."""

_STEPS = [steps for steps in permutations(range(2, 14), 4) if sum(steps) == 25]


@dataclass(frozen=True)
class Stake:
    """One side's secrets. Each option nearer its favourite adds the issue's step, up to 100 in all."""

    role: str
    steps: Mapping[str, int]
    outside: int

    @cached_property
    def points(self) -> dict[str, dict[int, int]]:
        order = 1 if self.role == "buyer" else -1
        return {
            issue: {option: place * self.steps[issue] for place, option in enumerate(options[::order])}
            for issue, options in OPTIONS.items()
        }

    @cached_property
    def surpluses(self) -> list[int]:
        """The surplus of each of `DEALS`."""
        points = ([self.points[issue][option] for option in OPTIONS[issue]] for issue in OPTIONS)
        return [sum(terms) - self.outside for terms in product(*points)]

    @property
    def top_issue(self) -> str:
        return max(OPTIONS, key=self.steps.__getitem__)

    def worth(self, deal: Deal) -> int:
        return sum(self.points[issue][deal[issue]] for issue in OPTIONS)

    def __str__(self) -> str:
        return "\n".join(
            f"- {issue}: " + ", ".join(f"{option} gives {worth[option]} points" for option in sorted(worth))
            for issue, worth in self.points.items()
        )


def draw(power: str, rng: Random) -> list[Stake]:
    """The buyer's stake and the seller's."""
    power = rng.choice(("equal", "buyer", "seller")) if power == "mixed" else power
    outside = {
        role: rng.randint(*OUTSIDE["equal" if power == "equal" else "strong" if power == role else "weak"])
        for role in ("buyer", "seller")
    }
    while True:
        stakes = [Stake(role, _steps(rng), points) for role, points in outside.items()]
        if _have_room(*stakes):
            return stakes


def shift(stake: Stake, other: Stake, rng: Random) -> Stake:
    """The stake with new priorities. They are drawn like the first ones, so that they are no harder."""
    while True:
        shifted = replace(stake, steps=_steps(rng))
        if shifted.top_issue != stake.top_issue and _have_room(shifted, other):
            return shifted


def efficiency(deal: Deal, one: Stake, other: Stake) -> float:
    """The deal's joint surplus as a share of the greatest possible, and 0 if there is none."""
    joint = [a + b for a, b in zip(one.surpluses, other.surpluses, strict=True)]
    return max(0, joint[DEALS.index(dict(deal))]) / max(joint)


def _steps(rng: Random) -> dict[str, int]:
    return dict(zip(OPTIONS, rng.choice(_STEPS), strict=True))


def _have_room(one: Stake, other: Stake) -> bool:
    return max(map(min, one.surpluses, other.surpluses)) >= ROOM
