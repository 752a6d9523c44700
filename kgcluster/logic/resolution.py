"""Loose names to ids: a pure function of one source and the directory, so load order is moot."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from kgcluster.logic.directory import row_id
from kgcluster.logic.lookup import ENOUGH, Lookup, Targets
from kgcluster.logic.statements import (
    EXISTS,
    NODE,
    Columns,
    Declared,
    Reference,
    Shape,
    Statements,
    as_columns,
    ids_in,
)

_CHANCE = 0.05  # a smaller share of matches is coincidence


class Match(NamedTuple):
    """How many of some names were found elsewhere."""

    what: str
    total: int
    unmatched: list[str]
    too_few: bool = False


@dataclass
class Resolved:
    """A source's distinct facts, with ids for names. `foreign` holds the nodes of the user."""

    declared: Declared
    relations: dict[Shape, Columns] = field(default_factory=dict)
    foreign: dict[str, int] = field(default_factory=dict)
    matches: list[Match] = field(default_factory=list)
    digest: str = ""  # changes when any name is resolved otherwise
    repeats: int = 0

    def add(self, shape: Shape, columns: Columns) -> None:
        if shape in self.relations:
            columns = [old + new for old, new in zip(self.relations[shape], columns, strict=True)]
        rows = dict.fromkeys(zip(*columns, strict=True))
        repeats = len(columns[0]) - len(rows) if columns else 0
        self.repeats += 0 if shape == EXISTS else repeats
        if rows or not columns:
            self.relations[shape] = as_columns(rows) if repeats else columns

    @cached_property
    def ids(self) -> dict[str, None]:
        return ids_in(self.declared, self.relations)


def has_loose_names(statements: Statements) -> bool:
    declared = statements.declared
    is_table = bool(statements.references or declared.id_column)
    return is_table or len(statements.mentioned()) > len(declared.ids)


def as_stated(statements: Statements) -> Resolved:
    """For a source that has no loose names."""
    result = Resolved(statements.declared)
    for shape, columns in statements.relations.items():
        result.add(shape, columns)
    return result


class Resolver:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def resolve(self, statements: Statements) -> Resolved:
        declared = statements.declared
        result = Resolved(replace(declared, keys=dict(declared.keys)), foreign=self._lookup.foreign)
        linked: dict[tuple[str, int], Targets] = {}
        shapes: dict[str, list[Shape]] = {}
        for shape in statements.relations:
            shapes.setdefault(shape.name, []).append(shape)
        for reference in statements.references:
            stated = (shape for shape in shapes.get(reference.predicate, ()) if shape.kinds[1:])
            cells = {c for shape in stated for c in statements.relations[shape][reference.position]}
            if targets := self._column(statements, reference, cells, result):
                linked[reference.predicate, reference.position] = targets
        loose = self._loose(statements, linked, result)
        loose |= self._own_rows(result)
        for shape, columns in statements.relations.items():
            kinds = list(shape.kinds)
            for position, kind in enumerate(shape.kinds):
                if len(kinds) == 2 and (shape.name, position) in linked:
                    columns = _substituted(columns, position, linked[shape.name, position])
                    kinds[position] = NODE
                elif kind == NODE and loose:
                    columns = _substituted(columns, position, loose)
            result.add(shape._replace(kinds=tuple(kinds)), columns)
        outcome = [sorted(map(repr, targets.items())) for targets in (loose, *linked.values())]
        rates = result.matches if statements.must_join else []  # a new rate must be judged again
        described = repr((outcome, len(result.relations), rates))
        result.digest = hashlib.sha256(described.encode()).hexdigest()
        return result

    def _own_rows(self, result: Resolved) -> Targets:
        declared = result.declared
        joined = {
            id: self._lookup.joined_rows[id]
            for id in declared.ids
            if id in self._lookup.joined_rows
        }
        if joined or declared.same_as_class:
            apart = [declared.keys.get(id, id) for id in declared.ids if id not in joined]
            what = f"ids in {declared.id_column} are entities of other sources"
            result.matches.append(Match(what, len(declared.ids), apart))
            declared.ids = [id for id in declared.ids if id not in joined]
        return joined

    def _column(
        self,
        statements: Statements,
        reference: Reference,
        cells: set[Any],
        result: Resolved,
    ) -> Targets:
        """What the cells of a column refer to; nothing, if they are plain values."""
        texts = {cell: _as_key(cell) for cell in cells}
        names = set(texts.values())
        if not names:
            return {}
        if reference.target:
            class_name = reference.target
            found = self._lookup.members(names, class_name, statements.name)
        else:
            class_name, found = self._lookup.likely_members(reference.column, names)
            if found and _repeats_ids(statements, reference):
                return {}
        if found or reference.target:
            what = f"values of {reference.column} are ids of {class_name or 'resources'}"
            result.matches.append(Match(what, len(names), sorted(names - found.keys())))
        elif reference.scope:
            class_name = reference.scope
        else:
            return {}
        missing = {
            name if ":" in name else row_id(class_name, name): name for name in names - found.keys()
        }
        result.declared.keys |= {id: name for id, name in missing.items() if id != name}
        if not found:  # no table describes these entities, so the column gives them their class
            result.add(Shape(class_name, (NODE,)), [sorted(missing)])
        found |= {name: (id,) for id, name in missing.items()}
        return {cell: found[text] for cell, text in texts.items()}

    def _loose(
        self, statements: Statements, linked: Collection[tuple[str, int]], result: Resolved
    ) -> Targets:
        """Bare names. Symbols and synonyms count only in a column that is mostly genes."""
        own = set(statements.declared.ids)
        columns = [
            set(columns[position]) - own
            for shape, columns in statements.relations.items()
            for position in shape.node_positions
            if len(shape.kinds) != 2 or (shape.name, position) not in linked
        ]
        names = sorted(set().union(*columns))
        found = self._lookup.find(names, statements.name, statements.declared.class_name)
        genes = self._lookup.genes([name for name in names if name not in found])
        known = found.keys() | genes.keys()
        for column in columns if genes else ():
            if len(column & known) >= ENOUGH * len(column):
                found |= {name: genes[name] for name in column & genes.keys()}
        directory = self._lookup.directory
        if statements.declared.joins_on_aliases:
            what, expected = "terms are in a loaded ontology", directory.has_terms
        else:
            what, expected = "names are known entities", len(genes) > _CHANCE * len(names)
        too_few = statements.must_join and expected and len(known) < ENOUGH * len(names)
        if names and (found or too_few or statements.declared.joins_on_aliases):
            unmatched = [name for name in names if name not in (known if too_few else found)]
            result.matches.append(Match(what, len(names), unmatched, too_few))
        if retired := [name for name in found if directory.successors(name) is not None]:
            what = "retired terms have a successor; facts about the others are left out"
            result.matches.append(Match(what, len(retired), [n for n in retired if not found[n]]))
        return {name: ids for name, ids in found.items() if list(ids) != [name]}


def _as_key(cell: Any) -> str:
    """A column of ids with gaps is often saved as floats: 1.0 for 1."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _repeats_ids(statements: Statements, reference: Reference) -> bool:
    """Whether the column only says each row's own key again."""
    keys = statements.declared.keys
    return all(
        keys.get(row) == cell
        for shape, columns in statements.relations.items()
        if shape.name == reference.predicate and shape.kinds[1:]
        for row, cell in zip(columns[0], columns[1], strict=True)
    )


def _substituted(columns: Columns, position: int, targets: Targets) -> Columns:
    chosen = [targets.get(entry, (entry,)) for entry in columns[position]]
    replaced = [id for ids in chosen for id in ids]
    if any(len(ids) != 1 for ids in chosen):
        columns = [
            [entry for entry, ids in zip(column, chosen, strict=True) for _ in ids]
            for column in columns
        ]
    return [*columns[:position], replaced, *columns[position + 1 :]]
