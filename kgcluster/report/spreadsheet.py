"""CSV that a spreadsheet shows as text, and never runs."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")


def csv_text(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(record[column]) for column in columns] for record in records)
    return text.getvalue()


def _inert(value: object) -> object:
    """A leading apostrophe is the spreadsheets' own mark for text."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value
