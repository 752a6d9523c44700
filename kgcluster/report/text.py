"""The terminal. Everything is printed through here, so that users' text can never act as a command.

Console markup is off: a `str` is always plain text. Style it with `styled`.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text

# Control characters, marks that reorder what is shown, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 100_000  # so that a line stays one line for grep
_GAP = "  "


def safe(value: object) -> str:
    """A value as one line of harmless text: a newline is shown as `\\n`, an escape as `\\x1b`."""
    return _UNSAFE.sub(lambda char: char[0].encode("unicode_escape").decode(), str(value))


def safe_lines(text: str) -> str:
    """Like `safe`, for text that is meant to have several lines."""
    return "\n".join(map(safe, text.split("\n")))


def styled(value: object, style: str = "") -> Text:
    return Text(safe(value), style)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 rule`, `1,200 rules`, `3 entities`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def console(*, stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        width=None if is_terminal else _PIPE_WIDTH,
    )


def verbatim(text: str) -> Text:
    """Lines that only the terminal may wrap, so that a query or a path can be copied whole."""
    return Text(safe_lines(text), no_wrap=True, overflow="ignore")


def echo(content: RenderableType, *, stderr: bool = False) -> None:
    shown = verbatim(content) if isinstance(content, str) else content
    console(stderr=stderr).print(_Harmless(shown), crop=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> RenderableType:
    """Columns under bold headers. A column of numbers is aligned right; None is left blank.

    Floats are shown in full, so round them first. A `Text` cell keeps its overall style.
    """
    cells = [list(row) for row in rows]
    numeric = [
        all(isinstance(row[column], int | float | None) for row in cells)
        for column in range(len(headers))
    ]
    lines = [[_cell(Text(header, "bold")) for header in headers]]
    lines += ([_cell(value) for value in row] for row in cells)
    return _Columns(lines, numeric)


def _cell(value: object) -> tuple[str, str | Style]:
    if isinstance(value, Text):
        return safe(value.plain), value.style
    return "" if value is None else safe(value), ""


@dataclass(frozen=True)
class _Columns:
    lines: list[list[tuple[str, str | Style]]]
    numeric: list[bool]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = zip(*self.lines, strict=True)
        widths = [max(cell_len(text) for text, _ in column) for column in columns]
        if sum(widths) + len(_GAP) * (len(widths) - 1) > options.max_width:
            yield self._folded()
            return
        # rich's own tables take half a minute for the rows that a query can return.
        for line in self.lines:
            indent = ""
            for (text, style), width, numeric in zip(line, widths, self.numeric, strict=True):
                padding = " " * (width - cell_len(text))
                shown = indent + (padding if numeric else "") + text
                yield Segment(shown, console.get_style(style) if style else None)
                indent = ("" if numeric else padding) + _GAP
            yield Segment.line()

    def _folded(self) -> Table:
        folded = Table.grid(padding=(0, len(_GAP)))
        for numeric in self.numeric:
            folded.add_column(justify="right" if numeric else "left", overflow="fold")
        for line in self.lines:
            folded.add_row(*(Text(text, style) for text, style in line))
        return folded


@dataclass(frozen=True)
class _Harmless:
    """The last line of defence, for text that reached a renderable without passing `safe`."""

    content: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for segment in console.render(self.content, options):
            yield Segment(safe_lines(segment.text), segment.style)
