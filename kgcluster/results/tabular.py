"""What every result with rows shares: a DataFrame, and a table in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from html import escape
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

_NOTEBOOK_ROWS = 60


class Tabular(ABC):
    """A result that can be read as a table."""

    @abstractmethod
    def records(self) -> Iterable[Mapping[str, Any]]:
        """One mapping from column to value for each row."""

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(list(self.records()))

    def _repr_html_(self) -> str:
        return html_table(self.records())


def html_table(records: Iterable[Mapping[str, Any]]) -> str:
    """The first rows, escaped."""
    rows = list(islice(records, _NOTEBOOK_ROWS + 1))
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [_row("th", columns)]
    lines += (_row("td", map(row.get, columns)) for row in rows[:_NOTEBOOK_ROWS])
    more = f"<p>Only the first {_NOTEBOOK_ROWS} rows are shown.</p>"
    # The classes keep a notebook from reading a user's `$` as the start of a formula.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>' + (
        more if len(rows) > _NOTEBOOK_ROWS else ""
    )


def _row(tag: str, values: Iterable[object]) -> str:
    cells = (f'<{tag} style="text-align:left">{escape(_text(value))}</{tag}>' for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value)
