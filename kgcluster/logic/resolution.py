"""Loose names to ids: a pure function of one source and the directory, so load order is moot."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from kgcluster.errors import UnknownNameError
from kgcluster.logic.directory import ENOUGH, Directory, folded, names_class, row_id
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

FindForeign = Callable[[list[str]], Mapping[str, Sequence[int]]]
Targets = dict[Any, Sequence[str]]
"""The ids that stand for each name. No id drops the fact; several repeat it."""

_NEARLY_ALL = 0.9
_CHANCE = 0.05  # a smaller share of matches is coincidence
_NUMERIC = re.compile(r"[-0-9.]+")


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
    """Unless `strict`, an ambiguous name stays a node of its own, so that nothing can fail."""

    def __init__(self, directory: Directory, find_foreign: FindForeign, strict: bool) -> None:
        self._directory, self._find_foreign, self._strict = directory, find_foreign, strict
        self._foreign: dict[str, int] = {}
        self._joined_rows: Targets = {}
        for source in directory.sources:
            self._joined_rows.update(self._rows_elsewhere(source))

    def resolve(self, statements: Statements) -> Resolved:
        declared = statements.declared
        result = Resolved(replace(declared, keys=dict(declared.keys)), foreign=self._foreign)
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

    def _final(self, id: str) -> Sequence[str]:
        successors = self._directory.successors(id)
        return self._joined_rows.get(id, (id,)) if successors is None else successors

    def _find(self, names: Collection[str], source: str, preferred_class: str = "") -> Targets:
        """Each name that is an id, the one local name or key, or a node of the user's graph."""
        directory = self._directory
        found: Targets = {}
        for name in names:
            if name in directory.ids or directory.successors(name) is not None:
                found[name] = self._final(name)
            elif called := directory.called(name, preferred_class):
                ids = sorted({final for id in called for final in self._final(id)})
                if len(ids) == 1:
                    found[name] = ids
                elif self._strict:
                    raise UnknownNameError(
                        f"{source}: {name} could be {' or '.join(ids[:8])}. Write the one that "
                        "you mean in full; in a table, name its class with --ref COLUMN=CLASS."
                    )
        rest = [name for name in names if name not in found]
        for name, nodes in self._find_foreign(rest).items() if rest else ():
            if len(nodes) == 1:
                self._foreign[f"\0{nodes[0]}"] = nodes[0]
                found[name] = (f"\0{nodes[0]}",)
            elif nodes and self._strict:
                raise UnknownNameError(
                    f"{source}: {len(nodes)} nodes of the graph are called {name}. Refer to the "
                    "one that you mean by a key that it alone has."
                )
        return found

    def _genes(self, names: Collection[str]) -> Targets:
        return {name: (id,) for name, id in self._directory.by_alias(names).items()}

    def _rows_elsewhere(self, source: Declared) -> Targets:
        """The rows of a table of genes or terms are those genes or terms, not new entities."""
        if not source.id_column:
            return {}
        rows = {key: id for id, key in source.keys.items()}
        if source.same_as_class:
            others = Directory(
                other for other in self._directory.sources if not other.same_as_class
            )
            outside = Resolver(others, self._find_foreign, self._strict)
            found = outside._members(rows, source.same_as_class, source.class_name)
            self._foreign.update(outside._foreign)
        else:
            words = [key for key in rows if not _NUMERIC.fullmatch(key)]
            found = {key: (key,) for key in words if ":" in key and key in self._directory.ids}
            found = self._genes(words) | found
            found = found if len(found) >= ENOUGH * len(rows) else {}
        return {rows[key]: ids for key, ids in found.items() if list(ids) != [rows[key]]}

    def _own_rows(self, result: Resolved) -> Targets:
        declared = result.declared
        joined = {id: self._joined_rows[id] for id in declared.ids if id in self._joined_rows}
        if joined or declared.same_as_class:
            apart = [declared.keys.get(id, id) for id in declared.ids if id not in joined]
            what = f"ids in {declared.id_column} are entities of other sources"
            result.matches.append(Match(what, len(declared.ids), apart))
            declared.ids = [id for id in declared.ids if id not in joined]
        return joined

    def _members(self, names: Collection[str], class_name: str, source: str) -> Targets:
        """The names as entities of a class that the user gave."""
        known = self._directory.by_name(class_name)
        classes = [
            keys
            for (name, _), keys in self._directory.keys_by_class().items()
            if names_class(class_name, name) and keys
        ]
        for keys in classes:
            known |= keys
        found = self._genes(names) if names_class(class_name, "Gene") else {}
        found |= {name: self._final(known[name]) for name in names if name in known}
        if not classes:  # a class of an ontology, or a label of the user's graph
            tables = Directory(other for other in self._directory.sources if other.id_column)
            found = self._find([name for name in names if not tables.called(name)], source)
        return found

    def _likely_members(self, column: str, names: set[str]) -> tuple[str, Targets]:
        """The class whose ids the column holds, by its name and half its cells, or nearly all."""
        are_words = all(len(name) > 1 and not _NUMERIC.fullmatch(name) for name in names)
        are_ids = all(":" in name for name in names)
        candidates = []
        for (class_name, id_column), keys in self._directory.keys_by_class().items():
            share = len(names & keys.keys()) / len(names)
            is_named = names_class(folded(column).removesuffix("id"), class_name) or (
                folded(column) == folded(id_column) and folded(column) not in ("id", "name", "key")
            )
            if ((is_named or are_ids) and share >= ENOUGH) or (
                are_words and len(names) > 1 and share >= _NEARLY_ALL
            ):
                candidates.append(((is_named, share), class_name, keys))
        candidates.sort(key=lambda candidate: candidate[0], reverse=True)
        if not candidates:
            genes = self._genes(names) if are_words and len(names) > 2 else {}
            return "Gene", genes if len(genes) >= _NEARLY_ALL * len(names) else {}
        score, class_name, keys = candidates[0]
        if any(other == score and name != class_name for other, name, _ in candidates):
            return "", {}
        return class_name, {name: self._final(keys[name]) for name in names & keys.keys()}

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
            found = self._members(names, class_name, statements.name)
        else:
            class_name, found = self._likely_members(reference.column, names)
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
        found = self._find(names, statements.name, statements.declared.class_name)
        genes = self._genes([name for name in names if name not in found])
        plausible = len(found) + len(genes)
        for column in columns:
            if genes and len(column & found.keys()) + len(column & genes.keys()) >= ENOUGH * len(
                column
            ):
                found |= {name: genes[name] for name in column & genes.keys()}
        is_annotation = statements.declared.joins_on_aliases
        is_expected = (
            self._directory.has_terms if is_annotation else len(genes) > _CHANCE * len(names)
        )
        too_few = statements.must_join and is_expected and plausible < ENOUGH * len(names)
        if names and (found or too_few or is_annotation):
            unmatched = [
                name for name in names if name not in found and not (too_few and name in genes)
            ]
            what = "terms are in a loaded ontology" if is_annotation else "names are known entities"
            result.matches.append(Match(what, len(names), unmatched, too_few))
        retired = [name for name in found if self._directory.successors(name) is not None]
        if retired:
            what = "retired or left-out terms have a successor; facts about the others are left out"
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
