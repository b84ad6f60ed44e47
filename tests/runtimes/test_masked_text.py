"""Card numbers in trees that another program wrote. The lines are model-written, after the runtime's formats."""

import pytest

from cu_core.ui.cards import mask_cards

MASKED = [
    "7 text field (settable, string) Card number, Value: «4242 4242 4242 4242»",
    "7 text field (settable) Value: «123», Placeholder: CVC",
    "7 text field (settable, string) Description: Security code, Value: «0421», ID: x",
    "7 text field (settable, string) «5555555555554444»",
    '- textbox "Credit card" [active]: «1234 5678»',
    '- textbox "CVV": "«737»"',
    "12 «378282246310005» 12 29",
    "{ cvv: '«737»' }",
    "Paid with «4111-1111-1111-1111».",
]
KEPT = [
    "7 checkbox Save card number, Value: 1",
    "123 text Card number",
    "7 text field Order number, Value: 4242424242424242",
    "7 text field Quantity, Value: 250",
    "7 link Value: shop.example/items/4242424242424242",
    "7 text 4242 4242 4242 4241",
    '{"id": 1727000000000, "title": "Card number"}',
]


@pytest.mark.parametrize("line", MASKED)
def test_a_card_s_number_or_code_is_masked(line):
    before, _, after = line.replace("»", "«").split("«")
    assert mask_cards(line.replace("«", "").replace("»", "")) == f"{before}••••{after}"


@pytest.mark.parametrize("line", KEPT)
def test_other_numbers_stay(line):
    assert mask_cards(f"1 text CVC\n{line}\n2 text CVC") == f"1 text CVC\n{line}\n2 text CVC"
