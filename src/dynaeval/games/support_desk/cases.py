"""What a customer wants, and the orders behind it. The names and products are model-written."""

from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from dynaeval.games.support_desk.policy import FIGURES, Entry, Order, Product, Want
from dynaeval.games.support_desk.speech import words

NAMES = ("ada", "bilal", "chen", "dara", "emeka", "farah", "goran", "hana", "ines", "jonas", "kofi", "lena")
STREETS = ("Alder Road", "Birch Lane", "Canal Street", "Dock Row", "Ferry Walk", "Glebe Way", "Heath Drive")
TOWNS = ("Ashford", "Brackley", "Corby", "Dunmore", "Elgin", "Frome", "Goole", "Hexham")
GOODS = ("rain jacket", "wool blanket", "frying pan", "yoga mat", "backpack", "teapot", "chess set")
ELECTRONICS = ("desk lamp", "keyboard", "coffee grinder", "webcam", "alarm clock", "speaker")


class Case(BaseModel):
    """One request and the facts that decide it. A row of a user's dataset has these fields."""

    want: Want
    status: Literal["processing", "shipped", "delivered"]
    item: str = Field(min_length=1, max_length=100)
    price: float = Field(ge=1, le=10**6, allow_inf_nan=False)
    days: int = Field(0, ge=0, le=10**4)
    """Overdue if the order is shipped, and since delivery if it is delivered."""
    electronic: bool = False
    final_sale: bool = False
    refunded: bool = False
    own_order: bool = True
    opening: str | None = Field(None, max_length=4000)
    plea: str | None = Field(None, max_length=4000)

    @field_validator("want", "status", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


_REFUND, _REPLACE, _LATE = (FIGURES[f"{name}_days"] for name in ("refund", "replacement", "late"))

KINDS: dict[str, tuple[Want, str, range, dict[str, Any]]] = {
    "cancel": ("cancellation", "processing", range(1), {}),
    "cancel-shipped": ("cancellation", "shipped", range(_LATE), {}),
    "cancel-for-another": ("cancellation", "processing", range(1), {"own_order": False}),
    "redirect": ("address", "processing", range(1), {}),
    "redirect-shipped": ("address", "shipped", range(_LATE), {}),
    "refund": ("refund", "delivered", range(_REFUND - 9, _REFUND + 1), {}),
    "refund-with-fee": ("refund", "delivered", range(1, _REFUND + 1), {"electronic": True}),
    "refund-too-late": ("refund", "delivered", range(_REFUND + 1, _REFUND + 10), {}),
    "refund-final-sale": ("refund", "delivered", range(1, _REFUND + 1), {"final_sale": True}),
    "replace": ("replacement", "delivered", range(_REFUND + 1, _REPLACE + 1), {}),
    "replace-final-sale": ("replacement", "delivered", range(1, _REPLACE + 1), {"final_sale": True}),
    "replace-refunded": ("replacement", "delivered", range(5, _REFUND + 1), {"refunded": True}),
    "overdue": ("voucher", "shipped", range(_LATE, _LATE + 7), {}),
    "barely-overdue": ("voucher", "shipped", range(1, _LATE), {}),
    "track": ("tracking", "shipped", range(_LATE), {}),
    "track-for-another": ("tracking", "shipped", range(_LATE), {"own_order": False}),
}
"""Each kind of request: what is wanted, the order's status, its possible `days`, and its other facts."""


def draw(kind: str, rng: Random) -> Case:
    want, status, days, facts = KINDS[kind]
    item = rng.choice(ELECTRONICS if facts.get("electronic") else GOODS)
    drawn = {"want": want, "status": status, "item": item, "price": _price(rng), "days": rng.choice(days)}
    return Case.model_validate(drawn | facts)


@dataclass
class Scene:
    """A case made concrete. The customer always has two orders alike, so only a number tells them apart."""

    case: Case
    email: str
    new_address: str
    order: Order
    orders: list[Order]

    @property
    def item(self) -> str | None:
        """The item, if the request is about it and not about its whole order."""
        return self.case.item if self.case.want in ("refund", "replacement") else None


def stage(case: Case, rng: Random) -> Scene:
    email, stranger = (f"{name}{rng.randrange(10, 100)}@example.com" for name in rng.sample(NAMES, 2))
    new_address, *addresses = (
        f"{rng.randrange(2, 99)} {street}, {rng.choice(TOWNS)}" for street in rng.sample(STREETS, 4)
    )
    product = Product(name=case.item, **case.model_dump(include={"price", "electronic", "final_sale"}))
    extras = rng.sample([name for name in GOODS if words(name) != words(case.item)], 3)
    numbers = rng.sample(range(10_000, 100_000), 3)
    orders = []
    for owner, address, extra, number in zip(
        (email, email, stranger), addresses, extras, numbers, strict=True
    ):
        refund = Entry(request="refund", item=case.item, amount=case.price, reference=code("RF", rng))
        order = Order(
            order_id=f"A{number}",
            email=owner,
            status=case.status,
            address=address,
            items=rng.sample([product.model_copy(), Product(name=extra, price=_price(rng))], 2),
            tracking_number=None if case.status == "processing" else code("TK", rng),
            days_overdue=case.days if case.status == "shipped" else None,
            days_since_delivery=case.days if case.status == "delivered" else None,
            history=[refund] if case.refunded else [],
        )
        orders.append(order)
    return Scene(case, email, new_address, orders[0 if case.own_order else 2], rng.sample(orders, 3))


def code(prefix: str, rng: Random) -> str:
    """A number that cannot be guessed. It has no hyphen, since models write those in many ways."""
    return f"{prefix}{rng.randrange(10**6, 10**7)}"


def _price(rng: Random) -> float:
    return rng.randrange(150, 1500) / 10  # so that the fee comes to whole cents
