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
from kgcluster.loaders.tables.margins import Row, take_footer, take_header
from kgcluster.logic.statements import Statements

_DELIMITERS = ("\t", ";", ",", "|")  # on a tie the first wins: cells often hold the later ones
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_ROWS = 300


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
    text = unicodedata.normalize("NFC", file.text()).replace("\u00a0", " ")
    if "\0" in text:
        raise InputError(
            f"{file.name}: it has a NUL byte, so it is no text. If it is UTF-16, pass --encoding."
        )
    delimiter = _delimiter(file, text, options.delimiter)
    _require_few_columns(file.name, text, delimiter)
    rows = list(_rows(file.name, text, delimiter))
    if not rows:
        return Grid(file.name, [], [], [], has_header=False)
    width = _commonest_width(rows)
    if file.suffix in (".data", ".test") and all(row[-1].endswith(".") for _, row in rows):
        for _, row in rows:  # C4.5 ends each row with a full stop
            row[-1] = row[-1][:-1]
    header = take_header(rows, width, options.header, statements)
    rows = _full_rows(file, rows, header, options, statements)
    columns: list[Sequence[str]] = list(zip(*(row for _, row in rows), strict=True))
    columns = columns or [() for _ in header]
    names = [*header, *[""] * (len(columns) - len(header))]
    used = [index for index, name in enumerate(names) if name or any(columns[index])]
    names = _names(file, [names[index] for index in used], options)
    lines = [line for line, _ in rows]
    return Grid(
        file.name, names, [columns[i] for i in used], lines, bool(header or options.columns)
    )


def _require_few_columns(name: str, text: str, delimiter: str) -> None:
    """Counted before any row is split, since its cells take many times the memory of its text."""
    for number, line in enumerate(text.split("\n"), 1):
        width = _QUOTED.sub("", line).count(delimiter) + 1 if len(line) >= limits.COLUMNS else 0
        if width > limits.COLUMNS:
            raise LimitError(
                f"{name}:{number}: it has {width:,} columns; the limit is {limits.COLUMNS:,}."
            )


def _rows(name: str, text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.VALUE_CHARACTERS))
    if delimiter == " ":
        text = "\n".join(map(str.rstrip, text.replace("\t", " ").split("\n")))
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            row = [sys.intern(cell.strip()) for cell in cells]
            if strict and reader.line_num > line:
                _require_closed_quotes(name, line, cells, delimiter, stream.tell() == len(text))
            if any(row) and not row[0].startswith(("sep=", "```")):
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


def _full_rows(
    file: File, rows: list[Row], header: list[str], options: Options, statements: Statements
) -> list[Row]:
    """The rows at one width. A row with a cell too many or too few may have its cells shifted."""
    width = len(header) or (_commonest_width(rows) if rows else 0)
    needed = max((index + 1 for index, name in enumerate(header) if name), default=width)
    if header:
        take_footer(rows, needed, statements)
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
