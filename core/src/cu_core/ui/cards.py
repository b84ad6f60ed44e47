"""Tells which fields hold a payment card's number or security code. `page/names.js` has the same rules for tabs."""

import re

_CARD_NAME = re.compile(
    r"\b(?:(?:credit|debit|bank|payment)?card|cc) ?(?:number|num|no|nr|code|verification|security)\b"
    r"|\b(?:credit|debit) ?card$|\b(?:card|cc)?(?:cvv|cvc|csc|cvn|ccv)\b|\bsecurity ?code\b"
    r"|karten(?:prüf)?nummer|sicherheitscode|cryptogramme|n[uú]m[eé]ro d[eio] (?:la )?(?:cart[eaã]|tarjeta)"
    r"|c[oó]digo de segur|номер карты|カード番号|セキュリティコード|卡号|安全码|카드 ?번호"
)
_OTHER_NUMBER = re.compile(r"\b(?:order|tracking|invoice|reference|serial|imei|(?:tele)?phone|mobile)\b")
_ISSUED = re.compile(
    r"4\d{15}(?:\d{3})?"  # Visa
    r"|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard
    r"|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?"  # American Express, Diners Club
    r"|(?:35(?:2[89]|[3-8]\d)|6011|64[4-9]\d|6[025]\d\d|220[0-4])\d{12,15}"  # JCB, Discover, RuPay, UnionPay, Mir
    r"|(?:50(?:18|20|38)|5893|6304|67(?:59|6[1-3]))\d{12,15}"  # Maestro
)
_MAX_WRITTEN = 40
MASK = "••••"
_DIGITS = re.compile(r"(?<![\w/#=.-])\d(?>(?:[ \u00a0.-]?\d){2,})(?![\w/])")
_BEFORE_A_VALUE = re.compile(r"""(?:Value:|^\s*- .*["\]]:|\bvalue"?[=:]|\(settable[^)]*\)) ?"?$""")
_KEY = re.compile(r"""\b(\w++)"?: ?['"]?$""")
_NAME_REACH = 200


def words_of(name: str) -> str:
    """A label or an identifier as lower-case words: `billing[cardNumber2]` gives `billing card number`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no "))
    return " ".join(re.findall(r"[^\W\d_]+", spaced)).lower()


def names_a_card(name: str) -> bool:
    return bool(_CARD_NAME.search(words_of(name)))


def is_card_number(text: str) -> bool:
    """Whether the text is a number that an issuer could have given out, with the right check digit."""
    if len(text) > _MAX_WRITTEN or not _ISSUED.fullmatch(digits := re.sub(r"[\s.-]", "", text)):
        return False
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(each // 10 + each % 10 for each in weighted) % 10 == 0


def holds_card(name: str, value: str) -> bool:
    """Whether a field with this name and value is to be masked. One that holds words never is."""
    if not value or len(value) > _MAX_WRITTEN or any(map(str.isalpha, value)):
        return False
    return names_a_card(name) or (is_card_number(value) and not _OTHER_NUMBER.search(words_of(name)))


def mask_cards(text: str) -> str:
    """For a tree that another program wrote, where a field's name and value are only words on one line."""

    def masked(found: re.Match[str]) -> str:
        before = text[max(0, found.start() - _NAME_REACH) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _NAME_REACH].partition("\n")[0]
        if (key := _KEY.search(before)) and names_a_card(key[1]):
            return MASK
        if _BEFORE_A_VALUE.search(before):
            # The name can stand on either side, and is judged in parts, since some names count only at their end.
            names = re.split(r',|"|\bValue:', f"{before},{after}")
            if any(names_a_card(name) for name in names):
                return MASK
        if _OTHER_NUMBER.search(words_of(before + after)):
            return found[0]
        return _without_card_numbers(found[0])

    return _DIGITS.sub(masked, text)


def _without_card_numbers(digits: str) -> str:
    """An index before a card number, or an expiry date after it, joins its run of digits."""
    groups = list(re.finditer(r"\d+", digits))
    pieces: list[str] = []
    copied = 0
    for place, first in enumerate(groups):
        spans = (digits[first.start() : last.end()] for last in groups[place : place + 5])
        if first.start() >= copied and (number := max(filter(is_card_number, spans), key=len, default="")):
            pieces += digits[copied : first.start()], MASK
            copied = first.start() + len(number)
    return "".join([*pieces, digits[copied:]])
