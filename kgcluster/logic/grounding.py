"""Definite rules over all the constants of a knowledge base, for the Herbrand distance."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from kgcluster.errors import InputError, LimitError
from kgcluster.logic.printer import term_text
from kgcluster.logic.terms import (
    Arithmetic,
    Atom,
    Body,
    Compare,
    Constant,
    Entity,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    atoms_in,
    variables_in,
)
from kgcluster.logic.vocabulary import IN_CLUSTER, IS_OR_UNDER

BUILT_IN = (IS_OR_UNDER, IN_CLUSTER)
"""True of the same arguments in every model."""
MOST_GROUND_RULES = 200_000

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class GroundAtom(NamedTuple):
    name: str
    args: tuple[str, ...]
    """As text, in which `true` and 1 differ."""

    @classmethod
    def of(cls, name: str, args: Iterable[Term]) -> "GroundAtom":
        return cls(name, tuple(map(term_text, args)))


def is_definite(body: Body) -> bool:
    """Whether it has only atoms, alternatives, and comparisons without arithmetic."""
    return all(
        isinstance(part, Atom)
        or (isinstance(part, Or) and all(map(is_definite, part.branches)))
        or (isinstance(part, Compare) and Arithmetic not in (type(part.left), type(part.right)))
        for part in body
    )


def connected(predicates: Iterable[Predicate], rules: Sequence[Rule]) -> list[Rule]:
    """The rules that touch these predicates, directly or through other rules, either way."""
    reached, found = set(predicates), {}
    while more := {
        rule: touched
        for rule in rules
        if rule not in found and (touched := predicates_in(rule) - {*BUILT_IN}) & reached
    }:
        found.update(more)
        reached.update(*more.values())
    return list(found)


def predicates_in(rule: Rule) -> set[Predicate]:
    return {rule.head.predicate, *(atom.predicate for atom, _ in atoms_in(rule.body))}


def ground(
    rules: Sequence[Rule], constants: Sequence[Constant], least_model: Collection[GroundAtom]
) -> Iterator[tuple[GroundAtom, list[GroundAtom]]]:
    """Every instance that can still be broken, as head and body, without its true atoms."""
    for rule in rules:
        if not is_definite(rule.body):
            raise InputError(
                f"{rule.origin}: the rule for {rule.head.predicate} has negation, an aggregate or "
                "arithmetic, for which the Herbrand distance is not defined. Use the plain "
                "distance, or features that this rule is not connected to."
            )
    clauses = [(rule.head, body) for rule in rules for body in _conjunctions(rule.body)]
    size = sum(len(constants) ** len(variables_in(head, *body)) for head, body in clauses)
    if size > MOST_GROUND_RULES:
        raise LimitError(
            f"The Herbrand distance would need {size:,} ground rules over {len(constants):,} "
            f"constants; the limit is {MOST_GROUND_RULES:,}. Use the plain distance, or a "
            "committee of fewer, simpler features."
        )
    for head, body in clauses:
        variables = variables_in(head, *body)
        tests = [part for part in body if isinstance(part, Compare)]
        atoms = [part for part in body if isinstance(part, Atom)]
        for values in product(constants, repeat=len(variables)):
            given: dict[Any, Any] = dict(zip(variables, values, strict=True))
            if not all(_holds(test, given) for test in tests):
                continue
            derived, *read = (_instance(atom, given) for atom in (head, *atoms))
            open_ = [atom for atom in read if atom not in least_model]
            can_fire = all(Predicate(atom.name, len(atom.args)) not in BUILT_IN for atom in open_)
            if open_ and can_fire and derived not in least_model:
                yield derived, open_


def _conjunctions(body: Body) -> list[Body]:
    choices = [
        [flat for branch in part.branches for flat in _conjunctions(branch)]
        if isinstance(part, Or)
        else [(part,)]
        for part in body
    ]
    return [sum(chosen, ()) for chosen in product(*choices)]


def _instance(atom: Atom, given: Mapping[Term, Term]) -> GroundAtom:
    return GroundAtom.of(atom.name, (given[a] if isinstance(a, Var) else a for a in atom.args))


def _holds(test: Compare, given: Mapping[Any, Any]) -> bool:
    left, right = (given.get(side, side) for side in (test.left, test.right))
    kinds = {float if type(side) is int else type(side) for side in (left, right)}
    if test.operator in _ORDERS:
        return len(kinds) == 1 and Entity not in kinds and _ORDERS[test.operator](left, right)
    same = left.id == right.id if kinds == {Entity} else len(kinds) == 1 and left == right
    return bool(same) == (test.operator == "=")
