"""A table in which each row describes one entity."""

import hashlib
import re
from collections.abc import Sequence
from itertools import chain, repeat

from kgcluster.errors import InputError
from kgcluster.loaders.options import Options
from kgcluster.loaders.tables.cells import Cells, Meanings, as_keys
from kgcluster.loaders.tables.grid import Grid
from kgcluster.logic.directory import folded, id_stem, names_class, row_id
from kgcluster.logic.statements import BLANK_PREFIX, NODE, Reference, Shape, Statements
from kgcluster.logic.terms import is_iri

_ID_NAMES = ("id", "iri", "uri", "key", "identifier")
_NAME_NAMES = ("name", "label", "title")
_NUMERIC = re.compile(r"[-+0-9.,:/ eE]+")


def add_entities(
    statements: Statements, grid: Grid, cells: Cells, stem: str, options: Options
) -> None:
    declared = statements.declared
    declared.class_name = class_name = options.class_name or stem
    id_index = _id_column(grid, cells, (class_name, stem), options)
    if id_index is None:
        ids = _row_numbers(statements, grid, stem)
    else:
        declared.id_column = grid.names[id_index]
        declared.same_as_class = options.references.get(declared.id_column, "")
        grid = _with_usable_ids(statements, grid, cells, id_index, options)
        keys = as_keys(grid.columns[id_index])
        ids = [row_id(class_name, key) for key in keys]
        declared.keys = {id: key for id, key in zip(ids, keys, strict=True) if not is_iri(key)}
    declared.ids = list(dict.fromkeys(ids))
    statements.extend(Shape(class_name, (NODE,)), declared.ids)
    named_by = f"their ids are in {declared.id_column}" if declared.id_column else "no id column"
    statements.notes.insert(0, f"each row is of the class {class_name}; {named_by}")
    if (name_index := _name_column(grid, class_name, id_index)) is not None:
        for id, name in zip(ids, grid.columns[name_index], strict=True):
            if name not in cells.missing:
                declared.names[id] = 2, name
    for index, name in enumerate(grid.names):
        if index != id_index:
            column = grid.columns[index]
            _add_values(statements, name, ids, column, cells.meanings(name, column))
            statements.references.append(Reference(name, 1, name, options.references.get(name)))


def _add_values(
    statements: Statements, name: str, ids: list[str], column: Sequence[str], meanings: Meanings
) -> None:
    for kind in sorted({kind for stated in meanings.values() for kind, _ in stated}):
        of_kind = {cell: [v for k, v in stated if k == kind] for cell, stated in meanings.items()}
        values = list(map(of_kind.__getitem__, column))
        holders = chain.from_iterable(map(repeat, ids, map(len, values)))
        statements.extend(Shape(name, (NODE, kind)), [*holders], [*chain.from_iterable(values)])


def _id_column(grid: Grid, cells: Cells, classes: Sequence[str], options: Options) -> int | None:
    """The column that is called an id, or else the first if it tells all rows apart."""
    if options.id_column is not None:
        return grid.index(options.id_column, "--id")
    for index, name in enumerate(grid.names):
        stem = folded(name).removesuffix("id")
        is_own_id = stem != folded(name) and any(names_class(stem, own) for own in classes)
        if is_own_id or folded(name) in _ID_NAMES:
            return index
    first = grid.columns[0]
    if len(grid.names) == 1:
        return 0 if len(set(first)) * 2 > len(first) else None
    if len(set(first)) < len(first) or not cells.missing.isdisjoint(first):
        return None
    counts_rows = grid.names[0] == "column1" and all(map(str.isdecimal, first)) and grid.has_header
    if counts_rows or id_stem(grid.names[0]):
        return 0
    return None if all(map(_NUMERIC.fullmatch, first)) else 0


def _with_usable_ids(
    statements: Statements, grid: Grid, cells: Cells, index: int, options: Options
) -> Grid:
    """Refuse a missing id, and an id that two different rows share."""
    keys, name = grid.columns[index], grid.names[index]
    first_rows: dict[str, int] = {}
    kept = []
    unknown = {"", *(key for key in cells.missing if keys.count(key) > 1)}  # one NA may be Namibia
    for row, key in enumerate(keys):
        line = grid.lines[row]
        if key in unknown:
            if not options.skip_bad:
                raise InputError(
                    f"{grid.source}:{line}: this row has no {name}. Fill it in, choose another "
                    "column with --id, or pass --skip-bad to load the other rows."
                )
            statements.skip(f"rows without {name}", line)
            continue
        first = first_rows.setdefault(key, row)
        if first != row and not options.merge_rows:
            if any(column[first] != column[row] for column in grid.columns):
                raise InputError(
                    f"{grid.source}:{line}: the {name} {key} is also on line {grid.lines[first]}. "
                    "Pass --merge-rows if both rows describe one entity, or choose another "
                    "column with --id."
                )
            statements.skip("exact repeats of a row", line)
        kept.append(row)
    if len(kept) == len(keys):
        return grid
    columns: list[Sequence[str]] = [[column[row] for row in kept] for column in grid.columns]
    return Grid(grid.source, grid.names, columns, [grid.lines[r] for r in kept], grid.has_header)


def _row_numbers(statements: Statements, grid: Grid, stem: str) -> list[str]:
    """Rows without a key are blank nodes of this content, shown by their number from 1."""
    declared = statements.declared
    content = hashlib.sha256(declared.class_name.encode())
    for column in grid.columns:
        content.update("\0".join(column).encode())
    numbers = range(1, len(grid.lines) + 1)
    ids = [f"{BLANK_PREFIX}{content.hexdigest()[:10]}-{number}" for number in numbers]
    declared.keys = dict(zip(ids, map(str, numbers), strict=True))
    declared.names = {id: (9, f"{stem} {key}") for id, key in declared.keys.items()}
    return ids


def _name_column(grid: Grid, class_name: str, id_index: int | None) -> int | None:
    """A column that is called a name, or a first column of nearly distinct text."""
    for index, name in enumerate(map(folded, grid.names)):
        column = grid.columns[index]
        is_name = name in _NAME_NAMES or names_class(name.removesuffix("name"), class_name)
        is_first = index == 0 and id_index is None and not all(map(_NUMERIC.fullmatch, column))
        if (is_name or is_first) and len(set(column)) >= 0.8 * len(column):
            return index
    return None
