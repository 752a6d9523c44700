"""Runs many rules about one node in a single pass, as rows of a table.

Planning a query takes longer than running it on a small graph, and ontologies have hundreds of
axioms of the same few shapes. cypher/rules/instances.cypher reads the rows.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph.batches import in_chunks
from kgcluster.graph.bindings import Binding, first_steps
from kgcluster.graph.contents import Contents
from kgcluster.graph.facts import ids
from kgcluster.logic.terms import Atom, Body, Entity, Predicate, Term, Var, terms_in, variables_in

MIN_ROWS = 8
"""Fewer rules are quicker one by one, since the table visits every node."""

TableRow = dict[str, Any]
Marks = dict[str, bool]


class _MisfitError(Exception):
    pass


class RuleTable:
    def __init__(
        self, contents: Contents, bindings: Callable[[Predicate], Sequence[Binding]]
    ) -> None:
        self._contents = contents
        self._bindings = bindings

    def row(self, body: Body, subject: Var, head: Atom | None) -> TableRow | None:
        """The rule as a row, if it speaks only of `subject` and of its direct neighbours."""
        atoms = [literal for literal in body if isinstance(literal, Atom)]
        classes: dict[Term, list[Atom]] = defaultdict(list)
        for atom in atoms:
            if len(atom.args) == 1:
                classes[atom.args[0]].append(atom)
        try:
            tests = [
                self._marks(self._bindings(atom.predicate)) for atom in classes.pop(subject, ())
            ]
            links = []
            for atom in (atom for atom in atoms if len(atom.args) != 1):
                other, bindings = self._from(subject, atom)
                theirs = classes.pop(other, []) if isinstance(other, Var) else []
                if isinstance(other, Var) and list(terms_in(*body)).count(other) > len(theirs) + 1:
                    raise _MisfitError
                tests.append(self._marks(first_steps(bindings)))
                if theirs or not isinstance(other, Var):
                    links.append(self._link(bindings, other, theirs, present=True))
            implied: Marks = {}
            if head and len(head.args) == 1:
                implied = self._marks(self._bindings(head.predicate))
            elif head:
                other, bindings = self._from(subject, head)
                links.append(self._link(bindings, other, [], present=False))
        except _MisfitError:
            return None
        fits = len(atoms) == len(body) and not classes and subject in variables_in(*body)
        return {"tests": tests, "links": links, "implied": implied} if fits else None

    def run(self, rows: Sequence[TableRow], changed: Collection[int] | None) -> list[list[int]]:
        """The nodes that each row holds for: among all, or near those that `changed`."""
        connection, carrier = self._contents.connection, self._contents.carrier()
        if changed is None:
            nodes = ids(
                connection.read(cypher.query("graph/entities", carrier=carrier))[0]["nodes"]
            )
        else:
            links = [link for row in rows for link in row["links"] if link["tests"]]
            types = sorted({mark[1:] for link in links for mark in link["marks"]})
            query = cypher.query("rules/neighbours")
            found = in_chunks(connection, query, ids(changed), types=types) if types else ()
            nodes = np.unique(
                np.concatenate([ids(changed), *(ids(near["nodes"]) for _, near in found)])
            )
        relevant = {
            m: True for row in rows for marks in (*row["tests"], row["implied"]) for m in marks
        }
        numbered = [row | {"number": number} for number, row in enumerate(rows)]
        query = cypher.query("rules/instances", carrier=carrier)
        results: list[list[int]] = [[] for _ in rows]
        for _, (number, passing) in in_chunks(
            connection, query, nodes, rules=numbered, relevant=relevant
        ):
            results[number] += passing
        return results

    def _from(self, subject: Var, atom: Atom) -> tuple[Term, list[Binding]]:
        """The other argument of a binary atom, and its bindings as seen from the subject."""
        if len(atom.args) != 2 or atom.args.count(subject) != 1:
            raise _MisfitError
        flipped = atom.args[1] == subject
        return atom.args[not flipped], [b.flip(flipped) for b in self._bindings(atom.predicate)]

    def _link(
        self, bindings: list[Binding], other: Term, theirs: list[Atom], present: bool
    ) -> TableRow:
        node = other.node if isinstance(other, Entity) else None
        is_node = isinstance(other, Var) or node is not None
        if not is_node or not all(isinstance(binding, found_as.Link) for binding in bindings):
            raise _MisfitError
        tests = [self._marks(self._bindings(atom.predicate)) for atom in theirs]
        return {"marks": self._marks(bindings), "node": node, "tests": tests, "present": present}

    def _marks(self, bindings: Iterable[Binding]) -> Marks:
        marks = {}
        for binding in bindings:
            match binding:
                case found_as.Label():
                    marks[f":{binding.token}"] = True
                case found_as.Marker() | found_as.Link():
                    marks[f"{'<' if binding.flipped else '>'}{binding.token}"] = True
                case found_as.Property(flipped=False, reserved=False, coordinate=""):
                    marks[f".{binding.token}"] = True
                case found_as.Property(flipped=True):
                    pass  # the subject would be a value, and only nodes are tested
                case _:
                    raise _MisfitError
        return marks
