"""Cypher that groups rows, so that Neo4j does for each group what it would do for each row."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from kgcluster.graph.compiler.clauses import Clauses, Condition, braced
from kgcluster.graph.compiler.scope import Scope
from kgcluster.graph.compiler.value_ties import Tie
from kgcluster.logic.terms import Var


class HashJoin:
    """The rows so far, each with the list of its `matches` among the other side's rows."""

    def __init__(
        self, scope: Scope, so_far: Clauses, bound: Iterable[Var], others: str, tie: Tie
    ) -> None:
        self._scope, self._bound, self._tie = scope, list(bound), tie
        self.matches = scope.fresh_variable()
        key, mine, theirs = scope.fresh(), scope.fresh(), scope.name(self.matches)
        returned = f"RETURN {_listed(scope, tie.keys)} AS {key}, {{}} AS {mine}, {{}} AS {theirs}"
        sides = (
            f"{so_far}\n{returned.format(_listed(scope, self._bound), 'null')}\nUNION ALL\n"
            f"{braced('CALL ()', others)}\n{returned.format('null', _listed(scope, tie.passed))}"
        )
        self._mine, self._out = mine, Clauses()
        self._out.add(braced("CALL ()", sides))
        self._out.add(
            f"WITH {key}, collect(DISTINCT {mine}) AS {mine}, collect({theirs}) AS {theirs}"
        )

    def pairs(self) -> Clauses:
        """A row for each match; if nothing is passed, for each row that has any."""
        theirs = self._scope.name(self.matches)
        self._out.where(Condition(f"{theirs} <> []"))
        columns = _unpacked(self._scope, self._out, self._mine, self._bound)
        if passed := self._tie.passed:
            columns += _unpacked(self._scope, self._out, theirs, passed)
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
        columns = _unpacked(self._scope, self._out, alike, self._bound)
        self._out.add("WITH " + ", ".join([*columns, *map(name, gives)]))
        return self._out


@contextmanager
def sharing(
    scope: Scope, so_far: Clauses, reads: Sequence[Var], others: Sequence[Var]
) -> Iterator[Clauses]:
    """What is added inside the block runs once for all rows that agree on what it reads."""
    out, read, alike = Clauses(), ", ".join(map(scope.name, reads)), scope.fresh()
    rows = f", collect(DISTINCT {_listed(scope, others)}) AS {alike}" if others else ""
    out.add(braced("CALL ()", f"{so_far}\nRETURN {'' if others else 'DISTINCT '}{read}{rows}"))
    yield out
    if others:
        out.add("WITH *, " + ", ".join(_unpacked(scope, out, alike, others)))


def _listed(scope: Scope, variables: Iterable[Var]) -> str:
    return "[" + ", ".join(map(scope.name, variables)) + "]"


def _unpacked(scope: Scope, out: Clauses, rows: str, variables: Iterable[Var]) -> list[str]:
    out.unwind(rows, row := scope.fresh())
    return [f"{row}[{at}] AS {scope.name(v)}" for at, v in enumerate(variables)]
