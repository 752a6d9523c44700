"""Cypher names for the variables of one query, and expressions over them."""

import re
from collections.abc import Callable
from itertools import count

from kgcluster import cypher
from kgcluster.graph.bindings import NODE
from kgcluster.graph.compiler.branches import Kinds, kind_of
from kgcluster.graph.compiler.clauses import FALSE, TRUE, Condition
from kgcluster.logic.terms import Arithmetic, Compare, Entity, Expression, Var

# Prolog's meanings, on operands a and b. Division by zero gives null, and so no solution.
_FORMULAS = {
    "+": "({a} + {b})",
    "-": "({a} - {b})",
    "*": "({a} * {b})",
    "abs": "abs({a})",
    "/": "CASE WHEN {b} = 0 THEN null WHEN {a} % {b} = 0 THEN {a} / {b} ELSE 1.0 * {a} / {b} END",
    "//": "CASE WHEN {b} <> 0 THEN toInteger({a} / {b}) END",
    "mod": "CASE WHEN {b} <> 0 THEN ({a} % {b} + {b}) % {b} END",
}


class Scope:
    def __init__(self, key_expression: Callable[[str], str]) -> None:
        self._key_expression = key_expression
        self._numbers = count(1)
        self._names: dict[Var, str] = {}

    def fresh(self) -> str:
        return f"_{next(self._numbers)}"

    def fresh_variable(self) -> Var:
        return Var(f"_#compiler{self.fresh()}")

    def name(self, variable: Var) -> str:
        """X is x. A longer name is quoted, since it may be a keyword."""
        if variable not in self._names:
            if re.fullmatch(r"[A-Z][0-9]*", variable.name):
                self._names[variable] = variable.name.lower()
            elif re.fullmatch(r"[A-Z]\w*", variable.name):
                self._names[variable] = f"`{variable.name}`"
            else:
                self._names[variable] = self.fresh()
        return self._names[variable]

    def value(self, expression: Expression, kinds: Kinds) -> str:
        match expression:
            case Var():
                return self.name(expression)
            case Arithmetic(operator, operands):
                numbers = [self.number(operand, kinds) for operand in operands]
                formula = _FORMULAS[operator]
                if formula.count("{") == len(operands):
                    return formula.format(a=numbers[0], b=numbers[-1])
                pair = self.fresh()  # each operand is written once, however deep the nesting
                result = formula.format(a=f"{pair}[0]", b=f"{pair}[1]")
                return f"[{pair} IN [[{', '.join(numbers)}]] | {result}][0]"
            case Entity():
                return cypher.literal(expression.id)
        return cypher.literal(expression)

    def number(self, expression: Expression, kinds: Kinds) -> str:
        """The value if it is a number, else null: Cypher would join strings, or fail."""
        text = self.value(expression, kinds)
        if isinstance(expression, Arithmetic) or type(expression) in (int, float):
            return text
        if not isinstance(expression, Var) or kinds[expression] == NODE:
            return "null"
        return f"CASE WHEN {text} IS :: INTEGER | FLOAT THEN {text} END"

    def comparison(self, compare: Compare, kinds: Kinds) -> Condition:
        """Entities are ordered by id. An entity and a value are unequal, and not ordered."""
        sides = [self.value(side, kinds) for side in (compare.left, compare.right)]
        kind = kind_of(compare.left, kinds)
        if kind != kind_of(compare.right, kinds):
            return TRUE if compare.operator == "!=" else FALSE
        if kind == NODE and compare.operator not in ("=", "!="):
            sides = [self._key_expression(side) for side in sides]
        operator = "<>" if compare.operator == "!=" else compare.operator
        return Condition(f"{sides[0]} {operator} {sides[1]}", nullable=kind != NODE)
