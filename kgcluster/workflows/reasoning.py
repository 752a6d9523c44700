"""Questions about the graph: Datalog goals, Cypher, proofs, and what the graph holds."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from neo4j.graph import Node, Path, Relationship

from kgcluster.errors import InputError, ReadOnlyError
from kgcluster.graph import cleaning, model
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.reasoning.audit import audit
from kgcluster.graph.survey import survey
from kgcluster.graph.values import plain
from kgcluster.logic.parser import parse_goal
from kgcluster.logic.safety import outer_variables
from kgcluster.logic.terms import Body, Var
from kgcluster.results.reasoning import Proof, Reasoning, Rows, Schema
from kgcluster.workflows.base import Workflow


class Questions(Workflow):
    """`hierarchies` names more relations for `is_or_under` to climb. `asserted_only` leaves out
    what would have to be derived. With `write=False`, only read transactions are sent.
    """

    def query(
        self,
        goal: str,
        *,
        hierarchies: Iterable[str] = (),
        asserted_only: bool = False,
        write: bool = True,
    ) -> Rows:
        """The answers to a Datalog goal such as `Student(X), advisor(X, Y)`, sorted."""
        with self._goal(goal, hierarchies, asserted_only, write) as (knowledge, body, variables):
            rows = knowledge.printable(list(knowledge.compiler.rows(body, variables)))
        names = [variable.name for variable in variables]
        return Rows(names, [dict(zip(names, row, strict=True)) for row in _sorted(rows)])

    def compile(
        self,
        goal: str,
        *,
        hierarchies: Iterable[str] = (),
        asserted_only: bool = False,
        write: bool = True,
    ) -> str:
        """The goal as Cypher that gives the same answers in Neo4j Browser."""
        with self._goal(goal, hierarchies, asserted_only, write) as (knowledge, body, variables):
            return knowledge.cypher(body, variables)

    def prove(
        self,
        goal: str,
        *,
        hierarchies: Iterable[str] = (),
        asserted_only: bool = False,
        write: bool = True,
    ) -> Proof | None:
        """How one answer to the goal follows from asserted facts; None if it has no answer."""
        with self._goal(goal, hierarchies, asserted_only, write) as (knowledge, body, _):
            return knowledge.prove(body)

    def reason(self) -> Reasoning:
        """Derive all that the rules and axioms imply, and check the ontology's constraints."""
        with self._knowledge() as knowledge:
            return audit(knowledge)

    def schema(self) -> Schema:
        """The classes, relations, attributes, hierarchies, rules and sources, with counts."""
        with self.connection.without_writes(), self._knowledge(asserted_only=True) as knowledge:
            return survey(knowledge)

    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> Rows:
        """Run Cypher, read-only unless `write`. An entity comes back as its id."""
        if not query.strip():
            raise InputError("The query is empty.")
        try:
            columns, records = self.connection.run(query, dict(parameters or {}), write=write)
        except ReadOnlyError:
            if write:
                raise
            raise ReadOnlyError(
                "This query would change the graph. Pass --write to allow it."
            ) from None
        found = [node for record in records for node in _nodes_in(list(record))]
        keys = Nodes(self.connection).keys_of(found) if found else {}
        return Rows(
            columns, [dict(zip(columns, _shown(list(r), keys), strict=True)) for r in records]
        )

    def clean(self) -> None:
        """Remove all that kgcluster added: loaded data, derived facts, runs and indexes."""
        cleaning.clean(self.connection)

    @contextmanager
    def _goal(
        self, goal: str, hierarchies: Iterable[str], asserted_only: bool, write: bool
    ) -> Iterator[tuple[Knowledge, Body, list[Var]]]:
        written = parse_goal(goal)
        with (
            nullcontext() if write else self.connection.without_writes(),
            self._knowledge(hierarchies, asserted_only) as knowledge,
        ):
            body = knowledge.prepared(written)
            knowledge.warn_of_constants(body)
            yield knowledge, body, [v for v in outer_variables(written) if not v.anonymous]


def _sorted(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    try:
        return sorted(rows)
    except TypeError:  # a column mixes kinds of value
        return sorted(rows, key=repr)


def _nodes_in(value: Any) -> Iterator[Node]:
    match value:
        case Node():
            yield value
        case Path():
            yield from value.nodes
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _nodes_in(item)


def _shown(value: Any, keys: Mapping[str, str]) -> Any:
    match value:
        case Node():
            return keys.get(value.element_id) or _shown(dict(value), keys)
        case Relationship():
            stated = {key: item for key, item in value.items() if key not in model.LINK_KEYS}
            return {"type": value.type, "properties": _shown(stated, keys)}
        case Path():
            return [_shown(node, keys) for node in value.nodes]
        case list():
            return [_shown(item, keys) for item in value]
        case dict():
            return {key: _shown(item, keys) for key, item in value.items()}
    return plain(value)
