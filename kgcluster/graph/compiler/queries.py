"""Whole queries for a body: one that stands alone, or ones that feed Python."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from kgcluster.graph.bindings import NODE, Binding
from kgcluster.graph.compiler.branches import Branch, Splitter
from kgcluster.graph.compiler.clauses import braced
from kgcluster.graph.compiler.joins import Joins
from kgcluster.graph.compiler.patterns import Anchor, Patterns
from kgcluster.graph.compiler.scope import Scope
from kgcluster.graph.connection import Connection
from kgcluster.graph.nodes import Nodes
from kgcluster.logic.terms import Body, Entity, Predicate, Term, Var

Row = tuple[Any, ...]
"""One solution. Entities are node ids, so a row means something only with its signature."""


class Compiler:
    """Compiles bodies whose predicates are resolved and whose constants are pinned to nodes."""

    def __init__(
        self,
        connection: Connection,
        nodes: Nodes,
        bindings: Callable[[Predicate], Sequence[Binding]],
    ) -> None:
        self._connection = connection
        self._nodes = nodes
        self._bindings = bindings

    def with_bindings(self, extra: Mapping[Predicate, Sequence[Binding]]) -> "Compiler":
        def bindings(predicate: Predicate) -> Sequence[Binding]:
            return extra[predicate] if predicate in extra else self._bindings(predicate)

        return Compiler(self._connection, self._nodes, bindings)

    def standalone(self, body: Body, variables: Sequence[Var]) -> str:
        """A query with no parameters and no internal ids, ready to paste into Browser."""
        joins = self._joins(self._nodes.anchors.pattern)
        columns = _columns(joins, variables)
        rows = joins.rows(joins.splitter.branches(body, {}, (), variables), (), columns)
        return rows or "UNWIND [] AS _1\nRETURN " + ", ".join(f"_1 AS {name}" for name in columns)

    def columns(
        self, body: Body, variables: Sequence[Var], limit: int | None = None, **parameters: Any
    ) -> Iterator[tuple[str, list[list[Any]]]]:
        """The distinct solutions by signature, as one list per variable, which travels fastest."""
        for signature, rows, names in self._queries(body, variables, limit):
            kinds = zip(names, signature or "v", strict=True)
            columns = [
                f"collect({f'id({name})' if kind == NODE else name})" for name, kind in kinds
            ]
            (record,) = self._connection.read(f"{rows}\nRETURN {', '.join(columns)}", **parameters)
            if record[0]:
                yield signature, list(record)

    def rows(
        self, body: Body, variables: Sequence[Var], limit: int | None = None, **parameters: Any
    ) -> Iterator[tuple[str, list[Row]]]:
        for signature, columns in self.columns(body, variables, limit, **parameters):
            yield signature, list(zip(*columns, strict=True)) if variables else [()]

    def count(self, body: Body, variables: Sequence[Var], limit: int | None = None) -> int:
        return sum(
            self._connection.read(f"{rows}\nRETURN count(*)")[0][0]
            for _, rows, _ in self._queries(body, variables, limit)
        )

    def _queries(
        self, body: Body, variables: Sequence[Var], limit: int | None
    ) -> Iterator[tuple[str, str, list[str]]]:
        joins = self._joins(_by_internal_id)
        by_signature: dict[str, list[Branch]] = defaultdict(list)
        for branch in joins.splitter.branches(body, {}, (), variables):
            by_signature["".join(branch.kinds[variable] for variable in variables)].append(branch)
        columns = _columns(joins, variables)
        for signature, branches in by_signature.items():
            rows = joins.rows(branches, (), columns)
            cut = "" if limit is None else f"\nWITH * LIMIT {limit}"
            yield signature, braced("CALL ()", rows) + cut, list(columns)

    def _joins(self, anchor: Anchor) -> Joins:
        scope = Scope(self._nodes.key_expression)
        splitter = Splitter(self._bindings, scope.fresh_variable)
        return Joins(scope, splitter, Patterns(scope.fresh, anchor))


def _by_internal_id(entities: Sequence[Entity], variable: str) -> str:
    return f"({variable} WHERE id({variable}) IN {[entity.node for entity in entities]})"


def _columns(joins: Joins, variables: Sequence[Var]) -> dict[str, Term]:
    return {joins.scope.name(variable): variable for variable in variables} or {"holds": True}
