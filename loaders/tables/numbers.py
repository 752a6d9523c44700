"""Numbers as spreadsheets write them: either decimal mark, grouped digits, signs and units."""

import re
from collections.abc import Callable, Iterable

from kgcluster.errors import InputError
from kgcluster.logic.terms import Value

_UNIT = re.compile(r"\s*[%$€£¥]\s*")
_SPACES = " '’\u00a0\u202f\u2009"
_NARROW = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
_LONGEST = 80
_MOST_DIGITS = 18  # a longer run of digits is a code


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]{{1,{_MOST_DIGITS}}}|[1-9][0-9]{{0,2}}(?:[{group}{_SPACES}][0-9]{{3}})+"
    return re.compile(
        rf"[+-]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
PLAIN = re.compile(rf"-?(?:0|[1-9][0-9]{{0,{_MOST_DIGITS - 1}}})(?:\.[0-9]+)?")
_CODE = re.compile(r"[+-]?0[0-9]")


def _bare(cell: str) -> str:
    """In ASCII and without a unit, and with a plain minus for `−5`, `5-` and `(5)`."""
    if cell.isascii() and cell[:1].isdigit() and cell[-1].isdigit():
        return cell
    cell = _UNIT.sub("", cell.translate(_NARROW), count=1)
    if cell.startswith("(") and cell.endswith(")"):
        return f"-{cell[1:-1]}"
    if cell.lstrip("+-").lower() in ("inf", "infinity"):
        return f"{cell[0]}1e999" if cell[0] == "-" else "1e999"
    return f"-{cell[:-1]}" if cell.endswith("-") else cell


def is_code(cell: str) -> bool:
    """A leading zero, as in 00601, would be lost in a number."""
    return _CODE.match(cell) is not None


def looks_like_number(cell: str, even_codes: bool = False) -> bool:
    return len(cell) <= _LONGEST and bool(_marks(_bare(cell))) and (even_codes or not is_code(cell))


def _marks(bare: str) -> str:
    """The decimal marks under which this is a number."""
    return "".join(mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(bare))


def read_plain(cells: set[str], decimal: str | None) -> dict[str, Value] | None:
    """The usual column, read quickly: bare digits, and a point that can only be a decimal one."""
    if decimal == "," or not all(map(PLAIN.fullmatch, cells)):
        return None
    pointed = [cell for cell in cells if "." in cell]
    if pointed and all(map(_PATTERNS[","].fullmatch, pointed)):
        return None
    return {cell: float(cell) if "." in cell else int(cell) for cell in cells}


def read(
    cells: set[str],
    decimal: str | None,
    table: Iterable[set[str]],
    place: Callable[[str], str],
    column: str,
) -> dict[str, Value] | None:
    """The cells as numbers; None if they have different units, and so cannot be compared."""
    if len({unit[0].strip() for cell in cells if (unit := _UNIT.search(cell))}) > 1:
        return None
    bare = {cell: _bare(cell) for cell in sorted(cells)}
    mark = decimal or _decimal_mark(bare, table, place, column)
    values: dict[str, Value] = {}
    for cell, text in bare.items():
        if not _PATTERNS[mark].fullmatch(text):
            raise InputError(
                f"{place(cell)} is no number with the decimal mark {mark!r}. Write the column one "
                f"way, name the mark with --decimal, or pass --type {column}=text."
            )
        digits = text if text.isdigit() else re.sub(rf"[^-0-9eE{mark}]", "", text).replace(",", ".")
        values[cell] = int(digits) if digits.lstrip("-").isdigit() else float(digits)
    return values


def _decimal_mark(
    bare: dict[str, str], table: Iterable[set[str]], place: Callable[[str], str], column: str
) -> str:
    """The mark that the column shows; else, for a cell such as 1,234, that the table shows."""
    marked = {cell: _marks(text) for cell, text in bare.items() if "," in text or "." in text}
    shown = sorted(marks for marks in marked.values() if len(marks) == 1)
    if shown or not marked:
        return shown[len(shown) // 2] if shown else "."
    elsewhere = {
        marks
        for other in table
        if all(map(looks_like_number, other))
        for cell in other
        if len(marks := _marks(_bare(cell))) == 1
    }
    if len(elsewhere) == 1:
        return elsewhere.pop()
    doubtful = next((cell for cell in marked if "," in cell), None)
    if doubtful is None:
        return "."
    raise InputError(
        f"{place(doubtful)} could have a decimal comma or a thousands separator. "
        "Pass --decimal , or --decimal ."
    )
