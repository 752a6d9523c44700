"""Files, folders and graphs, each read by the loader of its format."""

import gc
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from kgcluster import progress
from kgcluster.errors import InputError, did_you_mean
from kgcluster.loaders import formats, limits
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.statements import Statements

_LOADERS = {
    **dict.fromkeys(("turtle", "trig", "ntriples", "nquads", "rdfxml", "jsonld"), "rdf"),
    **dict.fromkeys(("delimited", "table", "edges", "triples"), "tables"),
    **{format: format for format in ("datalog", "obo", "gaf", "groups")},
}
_UNSET: tuple[object, ...] = (None, (), [], {})
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|copying|changelog).*|.*\.(md|rst|html?|py|png|jpe?g)"
)


class Reading(NamedTuple):
    sources: dict[str, Statements]  # by location: the full path, which is what a source is known by
    ignored: dict[str, str]  # files of a folder that hold no data, each with the reason


def read_paths(paths: Iterable[str | PathLike[str]], options: Options) -> Reading:
    if options.format is not None and options.format not in _LOADERS:
        raise InputError(
            f"No format is called {options.format}.{did_you_mean(options.format, _LOADERS)}"
        )
    reading = Reading({}, {})
    found = {
        path.resolve(): (path, named) for given in paths for path, named in _files(Path(given))
    }
    with progress.task("Reading", len(found)) as advance:
        for location, (path, named) in sorted(found.items()):
            try:
                reading.sources[str(location)] = _read(path, options, named)
            except _NoDataError as error:
                if named:
                    raise InputError(f"{path}: {error}") from None
                reading.ignored[str(path)] = str(error)
            advance(1)
    _require_known_columns(list(reading.sources.values()), options)
    return reading


def takes_long(paths: Iterable[str | PathLike[str]]) -> bool:
    """Whether reading will take a second or more, as far as the sizes tell."""
    files = [path for given in paths for path, _ in _files(Path(given)) if path.is_file()]
    return sum(path.stat().st_size * (8 if path.suffix == ".gz" else 1) for path in files) > 8 << 20


def read_graph(graph: object, name: str | None, options: Options) -> Statements:
    from kgcluster.loaders import rdflib_graph

    statements = rdflib_graph.read(graph, name)
    return finished(statements, statements.digest, options)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """A load makes millions of containers and no cycles, and the collector would visit them all."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def finished(statements: Statements, digest: str, options: Options) -> Statements:
    """Check the limits, and stamp the statements with all that they depend on."""
    limits.check(statements)
    statements.hierarchies = sorted({*statements.hierarchies, *options.hierarchies})
    chosen = {option: value for option, value in vars(options).items() if value not in _UNSET}
    context = options.context and File(Path(options.context)).digest
    inputs = [digest, json.dumps(chosen, sort_keys=True), context]
    statements.digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    return statements


class _NoDataError(Exception):
    """An error for a file that the user named; a reason to pass over one that lies in a folder."""


def _files(given: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    given = given.expanduser()
    if not given.is_dir():
        yield given, True
        return
    inside = [
        path
        for path in given.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(given).parts)
        and not _NOT_DATA.fullmatch(path.name)
    ]
    if not inside:
        raise InputError(f"{given}: this folder holds no data files.")
    yield from ((path, False) for path in inside)


def _read(path: Path, options: Options, named: bool) -> Statements:
    file = File(path, options.encoding)
    if options.format is None and file.suffix in formats.UNREADABLE:
        raise _NoDataError(f"this is {formats.UNREADABLE[file.suffix]}.")
    if file.is_empty:
        raise _NoDataError("the file is empty. To remove what it said before, unload it.")
    try:
        format = options.format or formats.format_of(file)
    except InputError:
        if named or formats.has_data_suffix(file):
            raise
        raise _NoDataError("this is not text.") from None
    if format is None:
        raise _NoDataError(
            "this is not RDF, Datalog, OBO, GAF or a table, as far as its start shows. "
            "If it is, name it with --format."
        )
    loader = import_module(f"kgcluster.loaders.{_LOADERS[format]}")
    return finished(loader.read(file, format, options), file.digest, options)


def _require_known_columns(sources: list[Statements], options: Options) -> None:
    columns = {name for statements in sources for name in statements.column_names}
    given = {"--type": options.types, "--split": options.split, "--ref": options.references}
    for option, names in given.items():
        for name in names.keys() - columns:
            raise InputError(
                f"{option}: no table has a column {name}.{did_you_mean(name, columns)}"
            )
