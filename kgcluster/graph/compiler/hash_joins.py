"""Joins on values. Neo4j would scan once a row, so both sides are grouped by those values."""

from collections.abc import Iterable, Sequence

from kgcluster.graph.compiler.clauses import Clauses, Condition, braced
from kgcluster.graph.compiler.scope import Scope
from kgcluster.graph.compiler.value_ties import Tie
from kgcluster.logic.terms import Var


class HashJoin:
    """The rows so far, each with the list of its `matches` among other rows."""

    def __init__(
        self, scope: Scope, so_far: Clauses, bound: Iterable[Var], others: str, tie: Tie
    ) -> None:
        self._scope, self._bound, self._tie = scope, list(bound), tie
        self.matches = scope.fresh_variable()
        key, mine, theirs = scope.fresh(), scope.fresh(), scope.name(self.matches)
        returned = f"RETURN {self._listed(tie.keys)} AS {key}, {{}} AS {mine}, {{}} AS {theirs}"
        sides = (
            f"{so_far}\n{returned.format(self._listed(self._bound), 'null')}\nUNION ALL\n"
            f"{braced('CALL ()', others)}\n{returned.format('null', self._listed(tie.passed))}"
        )
        self._mine, self._out = mine, Clauses()
        self._out.add(braced("CALL ()", sides))
        self._out.add(f"WITH {key}, collect({mine}) AS {mine}, collect({theirs}) AS {theirs}")

    def pairs(self) -> Clauses:
        """A row for each match; if nothing is passed, for each row that has any."""
        theirs = self._scope.name(self.matches)
        self._out.where(Condition(f"{theirs} <> []"))
        columns = self._unpacked(self._mine, self._bound)
        columns += self._unpacked(theirs, self._tie.passed) if self._tie.passed else []
        self._out.add("WITH " + ", ".join(columns))
        return self._out

    def through(self, step: Clauses, gives: Sequence[Var]) -> Clauses:
        """The rows that pass a step, which runs once for all that agree on what it reads."""
        name = self._scope.name
        row, alike = self._scope.fresh(), self._scope.fresh()
        read = "".join(f"{row}[{self._bound.index(v)}] AS {name(v)}, " for v in self._tie.reads)
        groups = f"UNWIND {self._mine} AS {row}\nRETURN {read}collect({row}) AS {alike}"
        self._out.add(braced(f"CALL ({self._mine})", groups))
        self._out.extend(step)
        columns = self._unpacked(alike, self._bound)
        self._out.add("WITH " + ", ".join([*columns, *map(name, gives)]))
        return self._out

    def _listed(self, variables: Iterable[Var]) -> str:
        return "[" + ", ".join(map(self._scope.name, variables)) + "]"

    def _unpacked(self, rows: str, variables: Iterable[Var]) -> list[str]:
        row = self._scope.fresh()
        self._out.unwind(rows, row)
        return [f"{row}[{at}] AS {self._scope.name(v)}" for at, v in enumerate(variables)]
