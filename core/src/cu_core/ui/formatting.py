"""Whether what a field holds still means what it was given. Formatting does; a lost sign, digit or word does not."""

import calendar
import re
import unicodedata
from decimal import Decimal

_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)")
_WRITTEN_NUMBER = re.compile(r"(?P<before>\D*?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<after>\D*)")
_SPACING = re.compile(r"[\s()\-/_]")
_LOOKALIKES = str.maketrans(
    "\u2212\u2013\u2014\u2018\u2019\u201c\u201d", "---''\"\"", "\u200b\u200e\u200f\ufeff"
)
MIN_PHONE_DIGITS = 7
"""Fewer digits with a dash or a slash between them may be a range or a fraction."""


def means_the_same(given: str, held: str) -> bool:
    given, held = _plain(given), _plain(held)
    if given == held:
        return True
    if not given:
        return not re.search(r"[^\W_0]", held)  # An emptied field may show its mask, or zero.
    if _is_same_date(given, held):
        return True
    amounts = _amounts(given)
    if amounts and re.fullmatch(r"[+-]?0\d+", given) and given.lstrip("+-") not in re.sub(r"\D", "", held):
        return False  # A postcode's or an account's leading zero.
    if amounts and (shown := _amounts(held)):
        return bool(amounts & shown) and (
            bool(_PLAIN_NUMBER.fullmatch(given)) or _units(given) in _units(held)
        )
    return _is_same_text(given, held)


def holds_what_was_typed(typed: str, held: str, *, is_rich: bool) -> bool:
    """The field may hold other text too. A rich editor turns punctuation into headings, lists and emphasis."""
    if means_the_same(typed, held):
        return True
    typed, held = _plain(typed), _plain(held)
    words = re.sub(r"[\W_]", "", re.sub(r"(?m)^\d+[.)] ", "", typed) if is_rich else typed)
    if words not in re.sub(r"[\W_]", "", held):
        return False
    signs = iter(held)
    is_negative = bool(_PLAIN_NUMBER.fullmatch(typed)) and typed.startswith("-")
    needed = "-" * is_negative + _SPACING.sub("", typed) if words else "".join(typed.split())
    return is_rich or all(each in signs for each in needed)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).casefold().strip()


def _amounts(text: str) -> set[Decimal]:
    """Each number that the text may stand for, since 1,250 is read in two ways."""
    if _PLAIN_NUMBER.fullmatch(text) and not re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        return {Decimal(text)}
    if not (found := _WRITTEN_NUMBER.fullmatch(text)):
        return set()
    before, digits, after = found.groups()
    is_negative = (
        re.search(r"(?<![^\W\d])-", before) or after.strip() == "-" or (before[:1], after[-1:]) == ("(", ")")
    )
    amounts = set()
    for point, groups in ((".", ", '"), (",", ". '")):
        whole, _, fraction = digits.partition(point)
        if re.fullmatch(rf"\d*|\d{{1,3}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}}", whole) and re.fullmatch(
            r"\d*", fraction
        ):
            amounts.add(Decimal(f"{'-' if is_negative else ''}0{re.sub(r'[^0-9]', '', whole)}.{fraction}0"))
    return amounts


def _units(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _is_same_date(given: str, held: str) -> bool:
    if not (date := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", given)) or not 1 <= int(date[2]) <= 12:
        return False
    year, month, day = map(int, date.groups())
    numbers = [int(each) for each in re.findall(r"\d+", held)]
    if calendar.month_abbr[month].casefold() in held:
        return sorted(numbers) == [day, year]
    return numbers in ([year, month, day], [month, day, year], [day, month, year])


def _is_same_text(given: str, held: str) -> bool:
    groups, held_groups = re.findall(r"\d+", given), re.findall(r"\d+", held)
    if not _units(given) and groups and not re.search(r"[^\d\s()\-/.:+]", given):
        if given.startswith("-") != held.startswith("-"):
            return False
        if len(groups) > 2 and list(map(int, groups)) == list(map(int, held_groups)):
            return True
        digits, shown = "".join(groups), "".join(held_groups)
        if len(groups) > 1 and len(digits) < MIN_PHONE_DIGITS and " " not in given:
            return groups == held_groups and _SPACING.sub("", given) == _SPACING.sub("", held)
        if "." in given and len(groups) == 2:
            return False
        has_country_code = held.startswith("+") and shown.endswith(digits) and len(shown) - len(digits) <= 3
        return digits == shown or (has_country_code and len(digits) >= MIN_PHONE_DIGITS)
    wanted = r"[\s()\-/_]*".join(map(re.escape, _SPACING.sub("", given)[:2000]))
    if len(given) > 2000:
        return _SPACING.sub("", given) == _SPACING.sub("", held)
    # A prefix or a suffix is set off by punctuation, as in "https://" or "@example.com". Old text is not.
    return bool(wanted) and bool(
        re.fullmatch(rf"(?:\S{{0,20}}[^\w\s]|[\W_]*) ?{wanted}(?:[\W_]*|[@.]\S{{1,40}})", held)
    )
