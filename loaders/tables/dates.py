"""Dates as spreadsheets write them. The order of day and month is never guessed."""

import datetime
import re
from collections.abc import Callable, Iterable

from kgcluster.errors import InputError
from kgcluster.logic.terms import Value

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d{1,2})(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[ap]m)?(?P<zone>Z|[+-]\d\d:?\d\d)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4})",
        r"(?P<first>\d\d?)(?P<mark>/)(?P<second>\d\d?)/(?P<year>\d\d)",  # 01.02.03 is a code
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]{_MONTH},?[- ]{_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def _fields(cell: str) -> dict[str, str]:
    match = next(filter(None, (form.fullmatch(cell) for form in _FORMS)), None)
    return match.groupdict("") if match else {}


def looks_like_date(cell: str) -> bool:
    return bool(_fields(cell))


def read(
    cells: set[str],
    order: str | None,
    table: Iterable[set[str]],
    place: Callable[[str], str],
    column: str,
) -> dict[str, Value]:
    """The cells as dates; or all as moments, if any has a time of day."""
    fields = {cell: _fields(cell) for cell in sorted(cells)}
    doubtful = [cell for cell, parts in fields.items() if parts.get("first") != parts.get("second")]
    if doubtful and order is None:
        date_columns = (other for other in table if all(map(looks_like_date, other)))
        order = _shown_order(cells) or _shown_order(c for other in date_columns for c in other)
        if order is None:
            raise InputError(
                f"{place(doubtful[0])} could have the day or the month first. "
                "Pass --dates dmy or --dates mdy."
            )
    moments = {}
    for cell, parts in fields.items():
        try:
            moments[cell] = _moment(parts, order)
        except ValueError:
            raise InputError(
                f"{place(cell)} is no date{f' in the order {order}' if order else ''}. Correct it, "
                f"name it with --missing, or pass --type {column}=text."
            ) from None
    if any(moment.tzinfo or moment.time() != datetime.time() for moment in moments.values()):
        return dict(moments)
    return {cell: moment.date() for cell, moment in moments.items()}


def _shown_order(cells: Iterable[str]) -> str | None:
    """A number above 12 must be a day. Dates with dots always have the day first."""
    numeric = [parts for parts in map(_fields, cells) if "first" in parts]
    if any(int(parts["first"]) > 12 or parts["mark"] == "." for parts in numeric):
        return "dmy"
    return "mdy" if any(int(parts["second"]) > 12 for parts in numeric) else None


def _moment(parts: dict[str, str], order: str | None) -> datetime.datetime:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    if "first" in parts:
        pair = int(parts["first"]), int(parts["second"])
        day, month = pair if order == "dmy" else pair[::-1]
    else:
        day = int(parts["day"])
        month = _MONTHS.index(parts["name"].lower()) + 1 if "name" in parts else int(parts["month"])
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    time = datetime.time.fromisoformat(f"{hour:02}{parts['rest']}{parts['zone'].upper()}")
    return datetime.datetime.combine(datetime.date(year, month, day), time)
