"""Whether the first row of a table names its columns, judged by how it differs from the rest."""

import re
from itertools import pairwise

from kgcluster.errors import InputError
from kgcluster.loaders.tables.cells import MISSING

_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?")
_CLASSES = str.maketrans("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "9" * 10 + "A" * 26)
_SAMPLE_ROWS = 20_000
_YEARS = range(1800, 2200)


def has_header(source: str, rows: list[tuple[int, list[str]]], width: int) -> bool:
    line, first = rows[0]
    below = [row for _, row in rows[1:_SAMPLE_ROWS] if len(row) == width and row != first]
    if len(first) != width or not below:
        return True
    columns = [set(column) - MISSING for column in zip(*below, strict=True)]
    cells = [(cell, column) for cell, column in zip(first, columns, strict=True) if cell and column]
    if any(_names_numbers(cell, column) for cell, column in cells) or _counts_up(first):
        return True
    if _is_link(first, columns):
        return False
    like_data = [cell for cell, column in cells if _belongs(cell, column)]
    if len(like_data) * 2 > len(cells):
        return False
    if len(like_data) * 4 <= len(cells):
        return True
    raise InputError(
        f"{source}:{line}: this row could be a header or data, since {like_data[0]!r} is like the "
        "cells below it. Pass --header or --no-header."
    )


def _names_numbers(cell: str, column: set[str]) -> bool:
    if cell in MISSING or cell in column or _NUMBER.fullmatch(cell):
        return False
    return all(map(_NUMBER.fullmatch, column))


def _counts_up(row: list[str]) -> bool:
    """Headers such as 2019, 2020 or 0, 1, 2, 3."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 6]
    enough = len(numbers) > 3 or (
        len(numbers) > 1 and numbers[0] in _YEARS and not row[0].isdigit()
    )
    return enough and all(after == before + 1 for before, after in pairwise(numbers))


def _is_link(row: list[str], columns: list[set[str]]) -> bool:
    """In a network of two or three columns, a node may recur at the other end only."""
    return len(row) in (2, 3) and any(
        not _NUMBER.fullmatch(row[here]) and row[here] in columns[there]
        for here, there in ((0, -1), (-1, 0))
    )


def _belongs(cell: str, column: set[str]) -> bool:
    """Whether the cell is a value of the column, a number, or a code of the same pattern."""
    if cell in column or cell == "?" or _NUMBER.fullmatch(cell) or "://" in cell:
        return True
    pattern = cell.translate(_CLASSES)
    return "9" in pattern and any(pattern == other.translate(_CLASSES) for other in column)
