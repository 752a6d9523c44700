"""A Cypher query under construction, and the conditions that go into it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import indent
from typing import NamedTuple

_LINE = 80


class Condition(NamedTuple):
    """A boolean expression. If `nullable`, it may be null where Datalog says false."""

    text: str
    nullable: bool = False

    def negated(self) -> "Condition":
        if self in (TRUE, FALSE):
            return FALSE if self == TRUE else TRUE
        return Condition(
            f"NOT coalesce({self.text}, false)" if self.nullable else f"NOT {self.text}"
        )


TRUE, FALSE = Condition("true"), Condition("false")


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, "AND", TRUE)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, "OR", FALSE)


def _joined(conditions: Iterable[Condition], operator: str, neutral: Condition) -> Condition:
    parts = [part for part in dict.fromkeys(conditions) if part != neutral]
    if neutral.negated() in parts:
        return neutral.negated()
    if len(parts) <= 1:
        return parts[0] if parts else neutral
    text = f" {operator} ".join(part.text for part in parts)
    return Condition(f"({text})", any(part.nullable for part in parts))


def braced(opening: str, inner: str) -> str:
    line = " ".join(map(str.strip, inner.split("\n")))
    if len(line) <= _LINE:
        return f"{opening} {{ {line} }}"
    return f"{opening} {{\n{indent(inner, '  ')}\n}}"


@dataclass
class _Clause:
    text: str
    conditions: list[Condition] = field(default_factory=list)
    unwinds: tuple[str, str] | None = None


class Clauses:
    def __init__(self) -> None:
        self._clauses: list[_Clause] = []
        self.computed_first: list[str] = []

    def add(self, text: str) -> None:
        self._clauses.append(_Clause(text))

    def extend(self, other: "Clauses") -> None:
        self._clauses += other._clauses

    def first(self, expression: str, variable: str) -> str:
        """Compute something once, before all rows."""
        self._clauses.insert(0, _Clause(f"WITH *, {expression} AS {variable}"))
        self.computed_first.append(variable)
        return variable

    def unwind(self, values: str, variable: str) -> None:
        """One row per value. A single value counts as a list of one, and null as none."""
        self._clauses.append(_Clause(f"UNWIND {values} AS {variable}", unwinds=(values, variable)))

    def where(self, condition: Condition) -> None:
        if condition == TRUE:
            return
        if not self._clauses or not self._clauses[-1].text.startswith(("MATCH", "WITH")):
            self.add("WITH *")
        self._clauses[-1].conditions.append(condition)

    def exists(self) -> Condition:
        """Whether these clauses give any row, as briefly as it can be said."""
        match self._clauses:
            case []:
                return TRUE
            case [_Clause("WITH *", conditions)]:
                return all_of(conditions)
            case [_Clause(unwinds=(values, variable)), _Clause("WITH *", conditions)]:
                test = all_of(conditions).text
                return Condition(f"any({variable} IN [] + {values} WHERE {test})", nullable=True)
        ending = "" if self._clauses[-1].text.startswith("MATCH") else "\nRETURN 1"
        return Condition(braced("EXISTS", f"{self}{ending}"))

    def __bool__(self) -> bool:
        return bool(self._clauses)

    def __str__(self) -> str:
        lines = []
        for clause in self._clauses:
            lines.append(clause.text)
            if clause.conditions:
                lines.append("WHERE " + "\n  AND ".join(c.text for c in clause.conditions))
        return "\n".join(lines)
