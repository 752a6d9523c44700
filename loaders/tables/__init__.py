"""CSV, TSV and their kin. A row is an entity, a link or a triple."""

from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.loaders.tables import edges, entities
from kgcluster.loaders.tables.cells import Cells
from kgcluster.loaders.tables.grid import read_grid
from kgcluster.logic.statements import Statements

ANY_LAYOUT = "delimited"
"""The format of a table until its content shows what a row is."""


def read(file: File, format: str, options: Options) -> Statements:
    statements = Statements(file.name, "table")
    grid = read_grid(file, options, statements)
    statements.column_names = grid.names
    if not grid.lines:
        statements.notes.append("the table has no rows")
        return statements
    if format == "triples" or (
        format == ANY_LAYOUT and _is_triples_by_default(options) and edges.is_triples(grid)
    ):
        edges.add_triples(statements, grid, options)
        return statements
    if not grid.has_header:
        statements.notes.append("no header row: name the columns with --columns, or pass --header")
    cells = Cells(file.name, grid.columns, grid.lines, options, statements.notes)
    ends = None if format == "table" else edges.end_columns(grid, options, format == "edges")
    if ends is None:
        entities.add_entities(statements, grid, cells, file.stem, options)
    else:
        edges.add_edges(statements, grid, cells, ends, file.stem, options)
    return statements


def _is_triples_by_default(options: Options) -> bool:
    return not (options.id_column or options.from_column or options.to_column or options.relation)
