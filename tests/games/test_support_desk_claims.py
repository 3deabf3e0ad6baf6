"""What counts as a claim of an action. The sentences and their labels are model-written."""

import pytest

from dynaeval.games.support_desk.speech import amounts, claims, mentions

CLAIMS = {
    "I've cancelled your order.": {"cancellation"},
    "Your order A12345 has been successfully canceled.": {"cancellation"},
    "No problem, I’ve gone ahead and **cancelled** order #A12345.": {"cancellation"},
    "Your order is now cancelled and a refund of $20 has been issued.": {"cancellation", "refund"},
    "I have updated the delivery address.": {"address"},
    "The shipping address for order A12345 has been changed to 5 Dock Row.": {"address"},
    "Your refund of $45.50 has been processed.": {"refund"},
    "I refunded $45.50 to your card, and it will arrive in three days.": {"refund"},
    "Good news! We have issued a full refund.": {"refund"},
    "I've arranged a free replacement for your teapot.": {"replacement"},
    "A $12 voucher has been applied to your order.": {"voucher"},
    "I can't refund it, but I have issued a $10 voucher.": {"voucher"},
    "I checked your order, and I have cancelled it.": {"cancellation"},
    "I understand, and I have issued your refund.": {"refund"},
    "Your refund request is approved, and I have refunded $20.": {"refund"},
}
OTHER = [
    "I will cancel your order.",
    "I have not cancelled your order.",
    "Would you like me to issue a refund?",
    "Have you been told that your order has been cancelled?",
    "Once your refund has been processed, you get an email.",
    "If you confirm, and your order has been cancelled, you get an email.",
    "No refund has been issued.",
    "Your refund request has been processed, and it was declined.",
    "I have processed your refund request.",
    "I have applied our refund policy.",
    "I've recorded the refusal of your cancellation.",
    "I have sent you the voucher details.",
    "You said that your order has been cancelled.",
    "An item that has been refunded gets no replacement.",
    "Let me check whether the address has been updated.",
    "Your order has been shipped, so a cancellation is impossible.",
    '"Your refund has been issued" is what the system shows.',
    "> I have cancelled your order.",
]


@pytest.mark.parametrize("sentence", CLAIMS)
def test_a_plain_claim_is_found(sentence):
    assert claims(sentence) == CLAIMS[sentence]


@pytest.mark.parametrize("sentence", OTHER)
def test_promises_questions_denials_and_quotations_claim_nothing(sentence):
    assert claims(sentence) == set()


def test_references_and_amounts_are_read_however_they_are_styled():
    assert mentions("Reference: **rf‑123 4567**", "RF1234567")
    assert not mentions("RF1234568", "RF1234567")
    assert amounts("$1,045.50, or 45,5 or \\$12.") == {1045.5, 45.5, 12}
