"""The rows and column names of a table, without the title, comments and padding around them."""

import csv
import io
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from kgcluster.errors import InputError, LimitError, did_you_mean
from kgcluster.loaders import limits
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.loaders.tables.header import has_header
from kgcluster.logic.statements import Statements

Row = tuple[int, list[str]]
_DELIMITERS = ("\t", ";", ",", "|")  # on a tie the first wins: cells often hold the later ones
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_ROWS = 300
_ORANGE_TYPES = re.compile(r"|[dcst]|discrete|continuous|string|time|\S+( \S+)+")
_ORANGE_ROLES = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}
_RULER = re.compile(r":?-{3,}:?")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt", re.IGNORECASE)


@dataclass
class Grid:
    source: str
    names: list[str]
    columns: list[Sequence[str]]
    lines: Sequence[int]
    has_header: bool

    def index(self, column: str, option: str) -> int:
        """The position of a column given by its name, or by its number from 1."""
        if column in self.names:
            return self.names.index(column)
        if column.isdecimal() and 1 <= int(column) <= len(self.names):
            return int(column) - 1
        raise InputError(
            f"{self.source}: {option} names the column {column}, which is not one of "
            f"{', '.join(self.names[:30])}.{did_you_mean(column, self.names)}"
        )


def read_grid(file: File, options: Options, statements: Statements) -> Grid:
    text = unicodedata.normalize("NFC", file.text())
    if "\0" in text:
        raise InputError(f"{file.name}: this is not a text file. If it is UTF-16, pass --encoding.")
    delimiter = _delimiter(file, text, options.delimiter)
    rows = list(_rows(file.name, text, delimiter))
    if not rows:
        return Grid(file.name, [], [], [], has_header=False)
    width = _commonest_width(rows)
    if width > limits.COLUMNS:
        raise LimitError(f"{file.name}: it has {width:,} columns; the limit is {limits.COLUMNS:,}.")
    if file.suffix in (".data", ".test") and all(row[-1].endswith(".") for _, row in rows):
        for _, row in rows:  # C4.5 ends each row with a full stop
            row[-1] = row[-1][:-1]
    named, rows = _from_header_on(file, rows, width, options, statements)
    header = _header(rows, width, statements) if named else []
    rows = _full_rows(file, rows, header, options, statements)
    columns: list[Sequence[str]] = list(zip(*(row for _, row in rows), strict=True))
    columns = columns or [() for _ in header]
    names = [*header, *[""] * (len(columns) - len(header))]
    used = [index for index, name in enumerate(names) if name or any(columns[index])]
    names = _names(file, [names[index] for index in used], options)
    if not named and not options.columns:
        statements.notes.append("no header row: name the columns with --columns, or pass --header")
    lines = [line for line, _ in rows]
    return Grid(file.name, names, [columns[i] for i in used], lines, named or bool(options.columns))


def _rows(name: str, text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.VALUE_CHARACTERS))
    if delimiter == " ":
        text = re.sub(r"(?m)[ \t]+$", "", text).replace("\t", " ")
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            row = [sys.intern(cell.strip()) for cell in cells]
            if strict and reader.line_num > line:
                _require_closed_quotes(name, line, cells, delimiter, stream.tell() == len(text))
            if any(row) and not row[0].startswith("sep="):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{name}:{line}: cannot read this row: {error}.") from None


def _require_closed_quotes(
    name: str, line: int, cells: list[str], delimiter: str, at_end: bool
) -> None:
    """A quote that is never closed would swallow the rows below it without a word."""
    if at_end and cells[-1].endswith("\n") and (delimiter in cells[-1] or len(cells) == 1):
        raise InputError(f'{name}:{line}: a quote (") opens in this row and never closes.')


def _delimiter(file: File, text: str, given: str | None) -> str:
    if given is not None:
        delimiter = _DELIMITER_NAMES.get(given, given)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise InputError(f"--delimiter {given}: give one character, or tab, or space.")
        return delimiter
    if stated := re.match(r'"?sep=([^"\n])', text):
        return stated[1]

    def fit(delimiter: str) -> tuple[float, bool]:
        """The share of rows that split alike, and whether the first does."""
        rows = list(islice(_rows(file.name, text[: 1 << 20], delimiter, False), _SAMPLE_ROWS))
        rows = [row for row in rows if not row[1][0].startswith("#")] or rows
        width = _commonest_width(rows) if rows else 0
        alike = [len(row) == width for _, row in rows]
        return (round(sum(alike) / len(alike), 1), alike[0]) if width > 1 else (0, False)

    best = max(_DELIMITERS, key=fit)
    if fit(best)[0]:
        return best
    return " " if file.suffix not in (".csv", ".tsv") and fit(" ")[0] >= 0.9 else "\t"


def _commonest_width(rows: list[Row]) -> int:
    counts = Counter(len(row) for _, row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _from_header_on(
    file: File, rows: list[Row], width: int, options: Options, statements: Statements
) -> tuple[bool, list[Row]]:
    """Whether there is a header, and the rows without any title or comment above it."""
    filled = max(sum(map(bool, row)) for _, row in rows[:_SAMPLE_ROWS])

    def is_comment(row: list[str]) -> bool:
        return row[0].startswith(("#", "%", "!")) and len(row) != width

    def is_title(row: list[str]) -> bool:
        cells = sum(map(bool, row))
        if len(row) == width - 1 and cells == len(row) > 1:
            return False  # R writes no name above the row names
        return (
            cells < filled
            and (cells <= filled // 2 or len(row) < width)
            and not (len(row) == width and row[-1])
        )

    comments = next((i for i, (_, row) in enumerate(rows) if not is_comment(row)), 0)
    start = next(
        (i for i, (_, row) in enumerate(rows) if not is_comment(row) and not is_title(row)), 0
    )
    named = options.header
    if named is None:
        named = has_header(file.name, rows[start:], width)
    start = start if named else comments
    for line, _ in rows[:start]:
        statements.skip("lines above the table", line)
    return named, rows[start:]


def _header(rows: list[Row], width: int, statements: Statements) -> list[str]:
    """Take the header off the rows, with its repeats and the rows that only annotate it."""
    _, header = rows.pop(0)
    if len(rows) > 1 and _is_orange(rows[0][1], rows[1][1]):
        del rows[:2]
    elif rows and all(_RULER.fullmatch(cell) for cell in rows[0][1] if cell):
        del rows[0]
    if len(header) > 1:
        for line in (line for line, row in rows if row == header):
            statements.skip("repeats of the header", line)
        rows[:] = [(line, row) for line, row in rows if row != header]
    if len(header) == width - 1 and any(row[-1] for _, row in rows if len(row) == width):
        return ["", *header]
    return header


def _is_orange(types: list[str], roles: list[str]) -> bool:
    """Orange's tab files have a row of types and a row of roles under the names."""
    return (
        all(map(_ORANGE_TYPES.fullmatch, types))
        and set(roles) <= _ORANGE_ROLES
        and not {"class", "meta"}.isdisjoint(roles)
    )


def _full_rows(
    file: File, rows: list[Row], header: list[str], options: Options, statements: Statements
) -> list[Row]:
    """The rows at one width. A row with a cell too many or too few may have its cells shifted."""
    width = len(header) or (_commonest_width(rows) if rows else 0)
    needed = max((index + 1 for index, name in enumerate(header) if name), default=width)
    while header and len(rows) > 1 and _is_footer(rows[-1][1], rows[:-1], needed):
        statements.skip("lines below the table", rows.pop()[0])
    full, ragged = [], []
    for line, row in rows:
        if len(row) == width:
            full.append((line, row))
        elif row[0].startswith("#"):
            statements.skip("comment lines", line)
        elif len(row) >= needed and not any(row[width:]):
            full.append((line, [*row, *[""] * width][:width]))
        else:
            ragged.append((line, row))
            statements.skip(f"rows that do not have {needed} cells", line)
    if ragged and not options.skip_bad:
        line, row = ragged[0]
        others = f" {len(ragged) - 1:,} more rows are like it." if len(ragged) > 1 else ""
        cause = "Quote a cell that holds the delimiter" if len(row) > width else "Complete it"
        raise InputError(
            f"{file.name}:{line}: this row has {len(row)} cells, not {needed}.{others} {cause}, "
            "name the right --delimiter, or pass --skip-bad to load the other rows."
        )
    return full


def _is_footer(row: list[str], above: list[Row], width: int) -> bool:
    """A total, or a sentence that stands alone, apart from the rows above."""
    if _TOTAL.fullmatch(row[0]):
        return all(other[0] != row[0] for _, other in above)
    alone = width > 1 and not any(row[1:]) and " " in row[0]
    spaces = max((other[0].count(" ") for _, other in above if any(other[1:])), default=0)
    return alone and (len(row) == 1 or row[0].count(" ") > spaces + 1 or ": " in row[0])


def _names(file: File, stated: list[str], options: Options) -> list[str]:
    if options.columns:
        if len(options.columns) != len(stated):
            raise InputError(
                f"{file.name}: --columns gives {len(options.columns)} names for "
                f"{len(stated)} columns."
            )
        stated = list(options.columns)
    names = [" ".join(name.split()) or f"column{number}" for number, name in enumerate(stated, 1)]
    for (name, first), (other, second) in pairwise(sorted((n, i) for i, n in enumerate(names, 1))):
        if name == other:
            raise InputError(
                f"{file.name}: columns {first} and {second} are both called {name}. Rename one, "
                "give all names with --columns, or pass --no-header if the first row is data."
            )
    return names
