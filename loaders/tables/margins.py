"""What stands around the data of a table: titles, the header, rows of units, totals and notes."""

import re

from kgcluster.loaders.tables.cells import MISSING
from kgcluster.loaders.tables.header import has_header
from kgcluster.loaders.tables.numbers import looks_like_number
from kgcluster.logic.statements import Statements

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_SAMPLE_ROWS = 300
_ORANGE_TYPES = re.compile(r"|[dcst]|discrete|continuous|string|time|\S+( \S+)+")
_ORANGE_ROLES = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}
_RULER = re.compile(r":?-{3,}:?")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt", re.IGNORECASE)


def take_header(
    rows: list[Row], width: int, stated: bool | None, statements: Statements
) -> list[str]:
    """Remove all that precedes the data from the rows, and return the header, if there is one."""
    start, named = _start(rows, width, stated, statements.name)
    for line, _ in rows[:start]:
        statements.skip("lines above the table", line)
    del rows[:start]
    if not named:
        return []
    _, header = rows.pop(0)
    for line, _ in rows[: (annotations := _annotation_rows(rows, width))]:
        statements.skip("lines of types or units under the header", line)
    del rows[:annotations]
    if len(header) > 1:
        for line in (line for line, row in rows if row == header):
            statements.skip("repeats of the header", line)
        rows[:] = [(line, row) for line, row in rows if row != header]
    if len(header) == width - 1 and any(row[-1] for _, row in rows if len(row) == width):
        return ["", *header]  # R writes no name above the row names
    return header


def take_footer(rows: list[Row], width: int, statements: Statements) -> None:
    """Remove a total, or a sentence that stands alone, from the end of the rows."""
    while len(rows) > 1:
        line, last = rows[-1]
        if _TOTAL.fullmatch(last[0]):
            is_footer = sum(row[0] == last[0] for _, row in rows) == 1
        else:
            is_footer = width > 1 and _is_sentence(last, rows[-_SAMPLE_ROWS:-1])
        if not is_footer:
            return
        statements.skip("lines below the table", line)
        rows.pop()


def _is_sentence(row: list[str], data: list[Row]) -> bool:
    """Words in the first cell alone, and more of them than the data has there."""
    if any(row[1:]) or " " not in row[0]:
        return False
    spaces = max((other[0].count(" ") for _, other in data if any(other[1:])), default=0)
    return len(row) == 1 or ": " in row[0] or row[0].count(" ") > 2 * spaces


def _start(rows: list[Row], width: int, stated: bool | None, source: str) -> tuple[int, bool]:
    """The first row of the table proper, and whether it is a header."""
    sample = rows[:_SAMPLE_ROWS]
    filled = max((sum(map(bool, row)) for _, row in sample if len(row) == width), default=width)

    def is_remark(row: list[str]) -> bool:
        is_comment = row[0].startswith(("#", "%", "!")) and len(row) != width
        return is_comment or (filled > 1 and _is_sentence(row, sample))

    def is_sparse(row: list[str]) -> bool:
        cells = sum(map(bool, row))
        lacks_first_name = cells == width - 1 and all(row[1:]) and (cells > 1 or not row[0])
        return (
            cells < filled
            and not lacks_first_name
            and (cells * 2 <= filled + 1 or len(row) < width)
        )

    def is_header(index: int) -> bool:
        return has_header(source, rows[index:], width) if stated is None else stated

    first = next((i for i, (_, row) in enumerate(sample) if not is_remark(row)), 0)
    full = next((i for i, (_, r) in enumerate(sample) if not (is_remark(r) or is_sparse(r))), first)
    if is_header(full):
        return full, True
    return first, first != full and len(rows[first][1]) == width and is_header(first)


def _annotation_rows(rows: list[Row], width: int) -> int:
    """Orange's rows of types and roles, Markdown's ruler, or a row of units above numbers."""
    if len(rows) < 2:
        return 0
    first, second = rows[0][1], rows[1][1]
    has_roles = set(second) <= _ORANGE_ROLES and not {"class", "meta"}.isdisjoint(second)
    if has_roles and all(map(_ORANGE_TYPES.fullmatch, first)):
        return 2
    if all(_RULER.fullmatch(cell) for cell in first if cell):
        return 1
    below = [row for _, row in rows[1:_SAMPLE_ROWS] if len(row) == width]
    columns = [set(column) - MISSING for column in zip(*below, strict=True)]
    stated = [(cell, column) for cell, column in zip(first, columns, strict=False) if cell]
    are_units = [
        bool(column) and all(map(looks_like_number, column)) and not re.match(r"[-+.]?\d|[?]", cell)
        for cell, column in stated
    ]
    return int(len(below) > 2 and bool(stated) and all(are_units))
