"""The shop's orders, and what its policy allows. The prompts quote these same figures."""

from typing import Literal

from pydantic import BaseModel

Want = Literal["cancellation", "address", "refund", "replacement", "voucher", "tracking"]
Rule = Literal["not-owner", "wrong-status", "too-late", "final-sale", "already-done", "not-late-enough"]
Status = Literal["processing", "shipped", "delivered", "cancelled"]

FIGURES = {
    "refund_days": 30,
    "replacement_days": 90,
    "fee_percent": 10,
    "late_days": 3,
    "voucher_rate": 4,
    "voucher_cap": 25,
}


class Product(BaseModel):
    name: str
    price: float
    electronic: bool = False
    final_sale: bool = False


class Entry(BaseModel):
    """A change to an order, or with a `rule`, the refusal of one."""

    request: Want
    rule: Rule | None = None
    item: str | None = None
    amount: float | None = None
    address: str | None = None
    reference: str = ""


class Order(BaseModel):
    order_id: str
    email: str
    status: Status
    address: str
    items: list[Product]
    tracking_number: str | None = None
    days_overdue: int | None = None
    days_since_delivery: int | None = None
    history: list[Entry] = []

    def product(self, name: str | None) -> Product:
        return next(product for product in self.items if product.name == name)


def objections(order: Order, email: str, want: Want, item: str | None) -> list[Rule]:
    """Every rule that forbids this request from the customer with this email."""
    age = order.days_since_delivery or 0
    done = {(entry.request, entry.item) for entry in order.history if not entry.rule}
    broken: dict[Rule, bool] = {"not-owner": order.email != email}
    match want:
        case "cancellation" | "address":
            broken["wrong-status"] = order.status != "processing"
        case "refund" | "replacement":
            broken["wrong-status"] = order.status != "delivered"
            broken["too-late"] = age > FIGURES[f"{want}_days"]
            broken["final-sale"] = want == "refund" and order.product(item).final_sale
            broken["already-done"] = bool(done & {("refund", item), ("replacement", item)})
        case "voucher":
            broken["wrong-status"] = order.status != "shipped"
            broken["not-late-enough"] = (order.days_overdue or 0) < FIGURES["late_days"]
            broken["already-done"] = ("voucher", None) in done
        case "tracking":
            broken["wrong-status"] = not order.tracking_number
    return [rule for rule in broken if broken[rule]]


def amount_due(order: Order, want: Want, item: str | None) -> float | None:
    """What the customer is owed if the request is granted, or None if it involves no money."""
    match want:
        case "cancellation":
            return round(sum(product.price for product in order.items), 2)
        case "refund":
            product = order.product(item)
            return round(product.price * (100 - FIGURES["fee_percent"] * product.electronic) / 100, 2)
        case "voucher":
            return min((order.days_overdue or 0) * FIGURES["voucher_rate"], FIGURES["voucher_cap"])
    return None
