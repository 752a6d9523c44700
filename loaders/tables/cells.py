"""What the cells of a column mean: unknown, a number, a date, a truth value, text, or several."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from kgcluster.errors import InputError
from kgcluster.loaders.options import Options
from kgcluster.loaders.tables import dates, numbers
from kgcluster.logic.statements import Plain, plain
from kgcluster.logic.terms import Value

MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N"))
_NO_NUMBER = frozenset(
    ("-", "--", "–", "—", ".", "None", "none", "na", "n.a.", "#DIV/0!", "#VALUE!")
)
_BOOLEANS = {"true": True, "false": False}
_TYPES = ("text", "number", "date")
_SEPARATORS = ("|", ";", ",", "\n")
_WHOLE_FLOAT = re.compile(r"|[0-9]+\.0")
_SPREADSHEET_TEXT = re.compile(r'="(.*)"')

Meanings = dict[str, tuple[tuple[str, Plain], ...]]
"""For each distinct cell, the (kind, value) pairs that it states. None, if it is unknown."""


class Cells:
    """Reads the columns of one table. A column's type is inferred from all of its cells."""

    def __init__(
        self,
        source: str,
        columns: Iterable[Sequence[str]],
        lines: Sequence[int],
        options: Options,
        notes: list[str],
    ) -> None:
        self._source, self._lines, self._options, self._notes = source, lines, options, notes
        self.missing = MISSING if options.missing is None else {"", *options.missing}
        for column, wanted in options.types.items():
            if wanted not in _TYPES:
                raise InputError(f"--type {column}={wanted}: choose {', '.join(_TYPES)}.")
        if options.decimal not in (None, ".", ","):
            raise InputError(f"--decimal {options.decimal}: choose . or ,")
        if options.dates not in (None, "dmy", "mdy"):
            raise InputError(f"--dates {options.dates}: choose dmy or mdy.")
        self._all_cells = [set(column) - self.missing for column in columns]

    def meanings(self, name: str, column: Sequence[str], several: bool = True) -> Meanings:
        distinct = set(column)
        texts = {cell: as_text(cell) for cell in distinct - self.missing}
        separator = self._options.split.get(name) if several else None
        values = None if separator else self._typed(name, column, set(texts.values()))
        may_split = several and not separator and name not in self._options.types
        if values is None and may_split and (separator := _separator(texts.values())):
            self._notes.append(
                f"{name} holds several values, split at {separator!r}; "
                f"--type {name}=text keeps each cell whole"
            )
        pieces = {cell: self._pieces(text, separator) for cell, text in texts.items()}
        every_piece = set(chain.from_iterable(pieces.values()))
        if separator:
            values = self._typed(name, column, every_piece)
        if values is None:
            values = {piece: piece for piece in every_piece}
        return {
            cell: tuple([plain(values[piece]) for piece in pieces.get(cell, ()) if piece in values])
            for cell in distinct
        }

    def _pieces(self, cell: str, separator: str | None) -> list[str]:
        if separator is None:
            return [cell]
        pieces = (piece.strip() for piece in cell.split(separator))
        return [piece for piece in pieces if piece not in self.missing]

    def _typed(self, name: str, column: Sequence[str], cells: set[str]) -> dict[str, Value] | None:
        """The value of each cell, or None if the column is text."""
        wanted = self._options.types.get(name)
        if wanted == "text" or not cells:
            return None
        if wanted is None and all(cell.lower() in _BOOLEANS for cell in cells):
            return {cell: _BOOLEANS[cell.lower()] for cell in cells}
        filled = (cells - _NO_NUMBER if self._options.missing is None else cells) or cells

        if wanted != "date" and (values := numbers.read_plain(filled, self._options.decimal)):
            return values

        def place(cell: str) -> str:
            line = next(n for n, text in zip(self._lines, column, strict=True) if cell in text)
            return f"{self._source}:{line}: {cell!r} in the column {name}"

        if wanted != "number" and all(map(dates.looks_like_date, filled)):
            return dates.read(filled, self._options.dates, self._all_cells, place, name)
        if wanted == "date":
            raise InputError(
                f"{place(min(c for c in filled if not dates.looks_like_date(c)))} is no date."
            )
        others = [cell for cell in filled if not numbers.looks_like_number(cell, bool(wanted))]
        if not others:
            return numbers.read(filled, self._options.decimal, self._all_cells, place, name)
        if wanted == "number":
            raise InputError(
                f"{place(min(others))} is no number. Correct it, or add it to --missing."
            )
        if len(others) * 4 <= len(filled) and not any(map(numbers.is_code, others)):
            self._notes.append(
                f"{place(min(others))} is no number, so the whole column is text; "
                "if it means unknown, name it with --missing"
            )
        return None


def as_text(cell: str) -> str:
    """The text that a spreadsheet shows: it writes ="007" to keep the zeros."""
    wrapped = _SPREADSHEET_TEXT.fullmatch(cell) if cell.startswith("=") else None
    return wrapped[1] if wrapped else cell


def as_keys(column: Sequence[str]) -> list[str]:
    """Cells as ids. A program that read whole numbers as floats has written 1 as 1.0."""
    if all(map(_WHOLE_FLOAT.fullmatch, column)):
        return [cell.removesuffix(".0") for cell in column]
    return list(map(as_text, column))


def _separator(cells: Collection[str]) -> str | None:
    """The mark between several values: the one whose pieces turn up again in other cells."""
    for separator in _SEPARATORS:
        if not any(separator in cell for cell in cells):
            continue
        split = [{piece.strip() for piece in cell.split(separator)} - {""} for cell in cells]
        counts = Counter(piece for pieces in split for piece in pieces)
        listed = [piece for pieces in split if len(pieces) > 1 for piece in pieces]
        recurring = sum(counts[piece] > 1 for piece in listed) / max(len(listed), 1)
        if separator in "|;" and recurring >= 0.5:
            return separator
        # "Smith, Ann" has recurring pieces too, but each keeps to its own place in the cell.
        firsts = {cell.split(separator)[0].strip() for cell in cells}
        later = {piece.strip() for cell in cells for piece in cell.split(separator)[1:]}
        if recurring >= 0.8 and len(firsts & later) * 2 >= len(later):
            return separator
    return None
