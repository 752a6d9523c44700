"""The forms in which a run can be saved, and the choice of one by a file's name."""

import os
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from kgcluster.errors import InputError
from kgcluster.report import export
from kgcluster.report.html.page import render_report
from kgcluster.report.output import CREDIT, check_output, write_output
from kgcluster.report.strict_json import json_text
from kgcluster.results.presenting import Document, RunFormat
from kgcluster.results.runs import Run


class _Form(NamedTuple):
    suffixes: tuple[str, ...]
    signature: str
    """How every file of this form starts."""
    render: Callable[[Run], str]


_FORMS: dict[RunFormat, _Form] = {
    "csv": _Form((".csv",), ",".join(export.COLUMNS), export.memberships_csv),
    "datalog": _Form((".dl", ".pl"), f"% {CREDIT}", export.labels_datalog),
    "turtle": _Form((".ttl", ".owl"), f"# {CREDIT}", export.labels_turtle),
    "json": _Form((".json",), '{"run": ', json_text),
    "html": _Form((".html", ".htm"), f"<!doctype html><!-- {CREDIT}", render_report),
}


def check_saving(path: str | os.PathLike[str] | None, format: RunFormat | None = None) -> RunFormat:
    """The format to use. Call it before long work, so that a bad name is refused first."""
    if format is None:
        format = "csv" if path is None else _format_of(PurePath(path))
    if format not in _FORMS:
        raise InputError(f"There is no format {format}. Choose from {', '.join(_FORMS)}.")
    if path is not None:
        check_output(path, _FORMS[format].signature)
    return format


def save_run(
    run: Run, path: str | os.PathLike[str] | None, format: RunFormat | None = None
) -> Document:
    """Render a run, and write it to `path` if there is one."""
    return save_text(run, _FORMS[check_saving(path, format)].render(run), path, format)


def save_text(
    run: Run, text: str, path: str | os.PathLike[str] | None, format: RunFormat | None
) -> Document:
    format = check_saving(path, format)
    written = None if path is None else str(write_output(path, text, _FORMS[format].signature))
    return Document(run.name, format, text, written)


def _format_of(path: PurePath) -> RunFormat:
    for name, form in _FORMS.items():
        if path.suffix.lower() in form.suffixes:
            return name
    raise InputError(
        f"The name {path.name} does not tell the format. End it in .csv (memberships), "
        ".dl (Datalog rules), .ttl (OWL classes), .json (everything) or .html (the report)."
    )
