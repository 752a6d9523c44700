"""Concepts as rule bodies, which the compiler turns into Cypher."""

from collections.abc import Iterator
from itertools import count

from kgcluster.logic.concepts import (
    ANYTHING,
    AllOf,
    AnyOf,
    Concept,
    Equals,
    Goal,
    Instance,
    Is,
    Lacks,
    Range,
    Some,
    Under,
    all_of,
)
from kgcluster.logic.printer import body_text
from kgcluster.logic.terms import (
    Aggregate,
    Atom,
    Body,
    Compare,
    Not,
    Or,
    Term,
    Var,
    X,
    local_name,
    rewritten,
    variables_in,
)
from kgcluster.logic.vocabulary import IS_OR_UNDER


def as_body(concept: Concept, scope: Body = ()) -> Body:
    """A goal in X: the scope, then the concept, in variables that the scope does not use."""
    return (*scope, *_Writer(scope).body(concept, X))


def as_concept(goal: Body) -> Concept:
    """The classes that a goal in X names, and whatever else it says as one `Goal`."""
    classes = [part for part in goal if isinstance(part, Atom) and part.args == (X,)]
    rest = tuple(part for part in goal if part not in classes)
    named: list[Concept] = [Instance(atom.name, local_name(atom.name)) for atom in classes]
    return all_of([*named, Goal(rest, body_text(rest))] if rest else named)


class _Writer:
    def __init__(self, scope: Body) -> None:
        self._taken = {X, *variables_in(*scope)}

    def body(self, concept: Concept, subject: Var) -> Body:
        match concept:
            case Instance(name):
                return (Atom(name, (subject,)),)
            case Is(constant) | Equals(constant):
                return (Compare("=", subject, constant),)
            case Under(term):
                return (Atom(IS_OR_UNDER.name, (subject, term)),)
            case Range(low, high):
                bounds = (">=", low), ("<", high)
                return tuple(Compare(sign, subject, at) for sign, at in bounds if at is not None)
            case Some(at_least=1):
                return self._fact(concept, subject, counted=False)
            case Some():
                return self._count(concept, subject, ">=")
            case Lacks(Some() as restriction) if restriction.at_least > 1:
                return self._count(restriction, subject, "<")
            case Lacks(negated):
                return (Not(self.body(negated, subject)),)
            case AllOf(parts):
                return tuple(literal for part in parts for literal in self.body(part, subject))
            case AnyOf(parts):
                return (Or(tuple(self.body(part, subject) for part in parts)),)
            case Goal(goal):
                names: dict[Term, Term] = {
                    v: subject if v == X else self._fresh("_#" if v.anonymous else "Y")
                    for v in variables_in(*goal)
                }
                return rewritten(goal, lambda term: names.get(term, term))

    def _fact(self, restriction: Some, subject: Var, counted: bool) -> Body:
        arguments: list[Term] = []
        conditions: Body = ()
        for filler in restriction.fillers:
            match filler:
                case Is(constant) | Equals(constant):
                    arguments.append(constant)
                case _:
                    other = self._fresh("_#" if filler == ANYTHING and not counted else "Y")
                    arguments.append(other)
                    conditions += self.body(filler, other)
        arguments.insert(restriction.role.position, subject)
        return (Atom(restriction.role.name, tuple(arguments)), *conditions)

    def _count(self, restriction: Some, subject: Var, sign: str) -> Body:
        fact = self._fact(restriction, subject, counted=True)
        counted = tuple(variable for variable in variables_in(fact[0]) if variable != subject)
        total = self._fresh("N")
        return (
            Aggregate(total, "count", counted or (subject,), fact),
            Compare(sign, total, restriction.at_least),
        )

    def _fresh(self, stem: str) -> Var:
        variable = next(v for v in _variables(stem) if v not in self._taken)
        self._taken.add(variable)
        return variable


def _variables(stem: str) -> Iterator[Var]:
    yield from map(Var, {"Y": "YZWVU", "N": "NM"}.get(stem, ""))
    yield from (Var(f"{stem}{number}") for number in count(1))
