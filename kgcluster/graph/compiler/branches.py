"""Splits a body into plain conjunctions in which each variable is either a node or a value."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgcluster.errors import LimitError
from kgcluster.graph.bindings import NODE, VALUE, Binding, Listed, Pinned, Reached, Walk
from kgcluster.logic.safety import assignment, bound_by, outer_variables
from kgcluster.logic.terms import (
    Aggregate,
    Atom,
    Body,
    Compare,
    Entity,
    Expression,
    Literal,
    Not,
    Or,
    Predicate,
    Term,
    Var,
    variables_in,
)

MAX_BRANCHES = 1000

Kinds = Mapping[Var, str]


@dataclass(frozen=True, eq=False)
class Lookup:
    """An atom, with those of its bindings that fit. Its constants are all values."""

    args: tuple[Term, ...]
    bindings: tuple[Binding, ...]


Step = Lookup | Compare | Not | Or | Aggregate


class Branch(NamedTuple):
    steps: list[Step]
    kinds: dict[Var, str]


def kind_of(expression: Expression, kinds: Kinds) -> str:
    if isinstance(expression, Var):
        return kinds[expression]
    return NODE if isinstance(expression, Entity) else VALUE


def variables_of(kinds: Kinds, *steps: Step) -> list[Var]:
    """Those that belong to the branch with these kinds, and are not local to a step."""
    parts = (part for s in steps for part in (s.args if isinstance(s, Lookup) else [s]))
    return [variable for variable in variables_in(*parts) if variable in kinds]


class Splitter:
    def __init__(
        self, bindings: Callable[[Predicate], Sequence[Binding]], fresh: Callable[[], Var]
    ) -> None:
        self._bindings = bindings
        self._fresh = fresh
        self._lists: dict[Predicate, list[Binding]] = {}

    def listed(self, rows: Var, entries: Sequence[Var], signature: str) -> Atom:
        """An atom that holds of each row of a list."""
        atom = Atom(rows.name, (rows, *entries))
        self._lists[atom.predicate] = [Listed(kinds=VALUE + signature)]
        return atom

    def branches(
        self, body: Body, kinds: Kinds, bound: Collection[Var], wanted: Collection[Var]
    ) -> list[Branch]:
        """Branches whose union is the body. One that names a missing thing is left out."""
        found = []
        for conjunction in _without_binding_choices(body, set(bound), set(wanted)):
            if (steps := self._steps(conjunction)) is None:
                continue
            for branch in _typed(steps, dict(kinds)):
                found.append(branch)
                if len(found) > MAX_BRANCHES:
                    raise LimitError(
                        f"A rule or goal has more than {MAX_BRANCHES} alternatives. "
                        "Give some of its parts rules of their own."
                    )
        return found

    def _steps(self, conjunction: Body) -> list[Step] | None:
        steps: list[Step] = []

        def pinned(term: Term) -> Term:
            if not isinstance(term, Entity):
                return term
            variable = self._fresh()
            steps.append(_among(variable, [term]))
            return variable

        for literal in conjunction:
            match literal:
                case Atom(args=args, predicate=predicate):
                    bindings = tuple(self._lists.get(predicate) or self._bindings(predicate))
                    steps.append(
                        _reached(args, bindings) or Lookup(tuple(map(pinned, args)), bindings)
                    )
                case Compare("!=", left, right) if _is_missing(left) or _is_missing(right):
                    if left == right:
                        return None
                case Compare(operator):
                    sides = literal.left, literal.right
                    left, right = (pinned(s) if isinstance(s, Entity) else s for s in sides)
                    steps.append(Compare(operator, left, right))
                case _:
                    steps.append(_enumeration(literal) or literal)
        return steps


def _among(variable: Var, entities: Iterable[Entity]) -> Lookup:
    present = tuple(entity for entity in entities if entity.node is not None)
    return Lookup((variable,), (Pinned(targets=present),) if present else ())


def _reached(args: tuple[Term, ...], bindings: Sequence[Binding]) -> Lookup | None:
    """A walk between a variable and a constant as one set of nodes, which is found only once."""
    match bindings, args:
        case [Walk() as walk], [Entity(node=int()) as start, Var() as end] if walk.steps:
            return Lookup((end,), (Reached(walk=walk, start=start),))
        case [Walk() as walk], [Var(), Entity()]:
            return _reached(args[::-1], [walk.flip()])
    return None


def _enumeration(literal: Literal) -> Lookup | None:
    """`(X = a; X = b; ...)` over entities as one lookup, since it may list thousands."""
    if not isinstance(literal, Or) or len(variables := variables_in(literal)) != 1:
        return None
    entities = []
    for branch in literal.branches:
        match branch:
            case [Compare("=", Var(), Entity() as entity)]:
                entities.append(entity)
            case _:
                return None
    return _among(variables[0], entities)


def _is_missing(expression: Expression) -> bool:
    return isinstance(expression, Entity) and expression.node is None


def _without_binding_choices(body: Body, bound: set[Var], wanted: set[Var]) -> Iterator[Body]:
    """Multiplies out each `Or` that has to give a variable its values. The others stay as tests."""
    choices = {
        at for at, part in enumerate(body) if isinstance(part, Or) and not _enumeration(part)
    }
    plain = tuple(literal for at, literal in enumerate(body) if at not in choices)
    known = bound_by(plain, bound, wanted.union(outer_variables(body)))
    for at, literal in enumerate(body):
        if at in choices and isinstance(literal, Or):
            others: tuple[Literal, ...] = (*body[:at], *body[at + 1 :])
            offered = {v for branch in literal.branches for v in outer_variables(branch)}
            if (offered - known) & wanted.union(variables_in(*others)):
                for branch in literal.branches:
                    chosen = (*body[:at], *branch, *body[at + 1 :])
                    yield from _without_binding_choices(chosen, bound, wanted)
                return
    yield body


def _typed(steps: list[Step], kinds: dict[Var, str], at: int = 0) -> Iterator[Branch]:
    if all(step.bindings for step in steps if isinstance(step, Lookup)):
        for position in range(at, len(steps)):
            if not isinstance(lookup := steps[position], Lookup):
                continue
            for signature in sorted({binding.signature for binding in lookup.bindings}):
                if (agreed := _agreeing(lookup.args, signature, kinds)) is not None:
                    fitting = tuple(b for b in lookup.bindings if b.signature == signature)
                    narrowed = [
                        *steps[:position],
                        Lookup(lookup.args, fitting),
                        *steps[position + 1 :],
                    ]
                    yield from _typed(narrowed, agreed, position + 1)
            return
        if _type_equations(steps, kinds):
            yield Branch(steps, kinds)


def _agreeing(args: tuple[Term, ...], signature: str, kinds: Kinds) -> dict[Var, str] | None:
    agreed = dict(kinds)
    for arg, kind in zip(args, signature, strict=True):
        if kind != (agreed.setdefault(arg, kind) if isinstance(arg, Var) else VALUE):
            return None
    return agreed


def _type_equations(steps: list[Step], kinds: dict[Var, str]) -> bool:
    """Adds the kinds of computed variables, and says whether the equations can hold at all."""
    results = [step.result for step in steps if isinstance(step, Aggregate)]
    if any(kinds.setdefault(result, VALUE) != VALUE for result in results):
        return False
    equations = [step for step in steps if isinstance(step, Compare) and step.operator == "="]
    while found := next(filter(None, (assignment(each, kinds) for each in equations)), None):
        kinds[found[0]] = kind_of(found[1], kinds)
    return all(kind_of(each.left, kinds) == kind_of(each.right, kinds) for each in equations)
