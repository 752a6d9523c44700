"""Rules as goals: each call of a predicate that they define is replaced by its definition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from kgcluster.errors import LimitError, RuleError
from kgcluster.logic.terms import (
    Aggregate,
    Atom,
    Body,
    Compare,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    rewritten,
    variables_in,
)

MOST_CALLS = 100_000


class Unfolder:
    """Rules without recursion. `p(X) :- p(X).` stands for a p that is defined elsewhere."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[Predicate, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._rules[rule.head.predicate].append(rule)
        self._numbers = count(1)
        self._calls = 0

    def unfolded(self, body: Body, calling: tuple[Predicate, ...] = ()) -> Body:
        return tuple(part for literal in body for part in self._literal(literal, calling))

    def _literal(self, literal: Literal, calling: tuple[Predicate, ...]) -> Body:
        match literal:
            case Atom() if literal.predicate in self._rules:
                branches = tuple(self._branches(literal, calling))
                return branches[0] if len(branches) == 1 else (Or(branches),)
            case Not(body) | Aggregate(body=body):
                return (replace(literal, body=self.unfolded(body, calling)),)
            case Or(branches):
                return (Or(tuple(self.unfolded(branch, calling) for branch in branches)),)
        return (literal,)

    def _branches(self, call: Atom, calling: tuple[Predicate, ...]) -> Iterator[Body]:
        for rule in self._rules[call.predicate]:
            self._calls += 1
            if call.predicate in calling:
                raise RuleError(
                    f"{rule.origin}: {call.predicate} is recursive. Put its rules in a file that "
                    "you load, and only use it here."
                )
            if self._calls > MOST_CALLS:
                raise LimitError(f"{rule.origin}: the rules make over {MOST_CALLS:,} calls.")
            if rule.body == (rule.head,):
                yield (call,)
            else:
                yield self.unfolded(self._applied(rule, call), (*calling, call.predicate))

    def _applied(self, rule: Rule, call: Atom) -> Body:
        """The body with the call's arguments for the head's, and new names for other variables."""
        names: dict[Term, Term] = {}
        equations = []
        for formal, actual in zip(rule.head.args, call.args, strict=True):
            if isinstance(formal, Var) and formal not in names:
                names[formal] = actual
            else:
                equations.append(Compare("=", actual, names.get(formal, formal)))
        for variable in variables_in(*rule.body):
            if variable not in names:
                names[variable] = Var(f"{'_#' if variable.anonymous else 'V'}{next(self._numbers)}")
        return (*rewritten(rule.body, lambda term: names.get(term, term)), *equations)
