"""Tables of links: edge lists, with or without attributes, and three-column triple files."""

import re
from collections.abc import Sequence

from kgcluster.errors import InputError
from kgcluster.loaders.options import Options
from kgcluster.loaders.tables.cells import Cells, as_keys
from kgcluster.loaders.tables.grid import Grid
from kgcluster.loaders.tables.numbers import PLAIN, looks_like_number
from kgcluster.logic.directory import folded, id_stem
from kgcluster.logic.statements import NODE, Reference, Shape, Statements, plain

_END_NAMES = {
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("startid", "endid"),
    ("sourceid", "targetid"),
    ("fromid", "toid"),
    ("fromnodeid", "tonodeid"),
}
_TRIPLE_NAMES = {
    ("subject", "predicate", "object"),
    ("subject", "relation", "object"),
    ("head", "relation", "tail"),
    ("source", "relation", "target"),
    ("s", "p", "o"),
}
_TWIN = re.compile(r"(.+)([12ab])")
_NARROW = 4  # columns
_LEAST_NODES = 8  # fewer values in a column are categories


def is_triples(grid: Grid) -> bool:
    """Named so, or three bare columns whose middle one has a small vocabulary of its own."""
    if grid.has_header or len(grid.names) != 3:
        return tuple(map(folded, grid.names)) in _TRIPLE_NAMES
    heads, relations, tails = map(set, grid.columns)
    return (
        not heads.isdisjoint(tails)
        and len(relations & (heads | tails)) * 10 <= len(relations)
        and not any(map(looks_like_number, relations))
    )


def end_columns(grid: Grid, options: Options, is_edges: bool) -> tuple[int, int] | None:
    """The two columns that hold the ends of a link, if the table is an edge list."""
    if is_edges or options.from_column or options.to_column or options.relation:
        start = grid.index(options.from_column or "1", "--from")
        end = grid.index(options.to_column or "2", "--to")
        if start == end:
            raise InputError(f"{grid.source}: --from and --to name the same column.")
        return start, end
    if options.id_column or len(grid.names) < 2:
        return None
    if not grid.has_header:
        narrow = len(grid.names) <= _NARROW
        return (0, 1) if narrow and _hold_nodes(grid.columns[0], grid.columns[1]) else None
    names = [folded(name) for name in grid.names]
    if "id" in names:
        return None
    for start_name, end_name in sorted(_END_NAMES):
        if start_name in names and end_name in names and _may_be_ends(names, start_name):
            return names.index(start_name), names.index(end_name)
    if twin := _TWIN.fullmatch(names[0]):
        alike = [index for index, name in enumerate(names) if name[:-1] == twin[1]]
        if len(alike) == 2 and (
            twin[1].endswith("id") or _hold_nodes(grid.columns[0], grid.columns[alike[1]])
        ):
            return 0, alike[1]
    repeats = len(set(grid.columns[0])) < len(grid.lines)
    return (0, 1) if repeats and id_stem(grid.names[0]) and id_stem(grid.names[1]) else None


def _may_be_ends(names: list[str], start_name: str) -> bool:
    """In a wide table, `source` and `target` further right are attributes like any other."""
    return names.index(start_name) < 2 or len(names) <= _NARROW


def _hold_nodes(starts: Sequence[str], ends: Sequence[str]) -> bool:
    """Whether both columns draw on one large set of names, and most pairs occur once."""
    first, second = set(starts), set(ends)
    return (
        len(first | second) >= min(_LEAST_NODES, len(starts))
        and not first.isdisjoint(second)
        and len(set(zip(starts, ends, strict=True))) * 2 > len(starts)
        and not all(map(looks_like_number, first | second))
    )


def add_edges(
    statements: Statements,
    grid: Grid,
    cells: Cells,
    ends: tuple[int, int],
    stem: str,
    options: Options,
) -> None:
    relation = options.relation or stem
    statements.format, statements.must_join = "edges", True
    from_name, to_name = (grid.names[index] for index in ends)
    statements.notes.insert(0, f"each row is a link {relation} from {from_name} to {to_name}")
    attributes = [
        (name, column, cells.meanings(name, column, several=False))
        for index, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True))
        if index not in ends
    ]
    for row, (start, end) in _complete_rows(statements, grid, ends, options):
        stated = [(name, *pair) for name, column, of in attributes for pair in of[column[row]]]
        shape = Shape(relation, (NODE, NODE), tuple((name, kind) for name, kind, _ in stated))
        values = [value for _, _, value in stated]
        statements.add(shape, start, end, *values)
        if options.undirected:
            statements.add(shape, end, start, *values)
    scopes = _scopes(from_name, to_name, options)
    for position, scope in enumerate(scopes):
        name = (from_name, to_name)[position]
        target = options.references.get(name)
        statements.references.append(Reference(relation, position, name, target, scope))
    if scopes and options.undirected:
        raise InputError(
            f"{grid.source}: --undirected needs both ends in one class, but {from_name} and "
            f"{to_name} hold ids of two."
        )
    if not scopes:
        _classify(statements, options)


def _scopes(from_name: str, to_name: str, options: Options) -> list[str]:
    """The class of each end's ids, if they differ: userId 1 is not movieId 1. Else none."""
    stems = id_stem(from_name), id_stem(to_name)
    named = [options.references.get(name) for name in (from_name, to_name)]
    if any(named) or (all(stems) and (folded(from_name), folded(to_name)) not in _END_NAMES):
        return [
            named[0] or options.class_name or stems[0] or from_name,
            named[1] or stems[1] or to_name,
        ]
    return []


def _classify(statements: Statements, options: Options) -> None:
    if options.class_name:
        statements.declared.class_name = options.class_name
        statements.extend(Shape(options.class_name, (NODE,)), list(statements.mentioned()))


def add_triples(statements: Statements, grid: Grid, options: Options) -> None:
    """A relation whose objects are all numbers, and never subjects, gives values."""
    if len(grid.names) != 3:
        raise InputError(f"{grid.source}: a triple file has 3 columns, not {len(grid.names)}.")
    statements.format = "triples"
    pairs: dict[str, list[tuple[str, str]]] = {}
    for _, (head, relation, tail) in _complete_rows(statements, grid, (0, 1, 2), options):
        pairs.setdefault(relation, []).append((head, tail))
    heads = set(grid.columns[0])
    numbered = any(map(looks_like_number, heads))
    for relation, stated in pairs.items():
        starts, ends = zip(*stated, strict=True)
        if numbered or not all(map(PLAIN.fullmatch, ends)):
            statements.extend(Shape(relation, (NODE, NODE)), starts, ends)
            continue
        for start, end in stated:
            kind, value = plain(float(end) if "." in end else int(end))
            statements.add(Shape(relation, (NODE, kind)), start, value)
    _classify(statements, options)


def _complete_rows(
    statements: Statements, grid: Grid, indexes: Sequence[int], options: Options
) -> list[tuple[int, tuple[str, ...]]]:
    """Each row's number and its cells in these columns. A link to an unknown end says nothing."""
    unknown = {"", "?", "NULL", "\\N", *(options.missing or ())}
    complete = []
    for row, names in enumerate(zip(*(as_keys(grid.columns[i]) for i in indexes), strict=True)):
        if unknown.isdisjoint(names):
            complete.append((row, names))
        else:
            statements.skip("rows with an unknown end", grid.lines[row])
    return complete
