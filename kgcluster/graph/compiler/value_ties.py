"""Finds the parts of a body that Neo4j could join only by scanning, as values tie them together."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kgcluster.graph.bindings import NODE, VALUE
from kgcluster.graph.compiler.branches import Branch, Kinds, Lookup, Splitter, Step, variables_of
from kgcluster.logic.safety import bound_by, outer_variables
from kgcluster.logic.terms import Aggregate, Body, Not, Or, Var, atoms_in, variables_in

Nested = Not | Or | Aggregate


class Tie(NamedTuple):
    alone: list[Branch]
    """What can be solved once for all rows."""
    reads: list[Var]
    """The variables of a row that the whole part uses."""
    keys: list[Var]
    """Those of them that `alone` gives values to."""
    passed: list[Var]
    """Its other variables that are used after it."""

    def signatures(self) -> set[str]:
        return {"".join(branch.kinds[v] for v in self.passed) for branch in self.alone}


def group_tie(
    group: Sequence[Step], known: Collection[Var], kinds: dict[Var, str]
) -> tuple[Tie, list[Step]] | None:
    """The tie of some steps to the known variables, and the steps that need a row."""
    own = {v for step in group if isinstance(step, Lookup) for v in variables_of(kinds, step)}
    reads = [v for v in variables_of(kinds, *group) if v in known]
    keys = [v for v in reads if v in own]
    if {kinds[v] for v in keys} != {VALUE}:
        return None
    alone = [step for step in group if own.issuperset(variables_of(kinds, step))]
    rest = [step for step in group if step not in alone]
    passed = [v for v in variables_of(kinds, *rest) if v in own and v not in known]
    return Tie([Branch(alone, kinds)], reads, keys, passed), rest


def nested_tie(step: Nested, known: Kinds, splitter: Splitter) -> tuple[Tie, Body] | None:
    """Likewise for a nested body, which may also have its tie further in."""
    body = (step,) if isinstance(step, Or) else step.body
    terms = variables_in(*step.terms) if isinstance(step, Aggregate) else []
    reads = [v for v in variables_in(*terms, *body) if v in known]
    alone, own = _self_contained(body, {*reads, *terms})
    keys = {v: known[v] for v in reads if v in own}
    if not (reads and any(atoms_in(alone))):
        return None
    if NODE in keys.values() or VALUE not in map(known.get, reads):
        bodies = step.branches if isinstance(step, Or) else [body]
        branches = (b for each in bodies for b in splitter.branches(each, known, known, terms))
        if not any(leads_to_tie(steps, known, kinds, splitter) for steps, kinds in branches):
            return None
    rest = tuple(literal for literal in body if literal not in alone)
    passed = [v for v in variables_in(*terms, *rest) if v in own and v not in known]
    tie = Tie(splitter.branches(alone, keys, (), [*keys, *passed]), reads, [*keys], passed)
    return (tie, rest) if len(tie.signatures()) == 1 else None


def leads_to_tie(
    group: Sequence[Step], known: Collection[Var], kinds: Kinds, splitter: Splitter
) -> bool:
    """Whether one comes up once the steps have followed all links from the known nodes."""
    reached = {v for v in variables_of(kinds, *group) if v in known}
    if not reached:
        return False
    lookups = [set(variables_of(kinds, step)) for step in group if isinstance(step, Lookup)]
    while near := [each for each in lookups if NODE in map(kinds.get, each & reached)]:
        lookups = [each for each in lookups if each not in near]
        reached.update(*near)
    return any(each & reached for each in lookups) or any(
        nested_tie(step, kinds, splitter) for step in group if isinstance(step, Nested)
    )


def _self_contained(body: Body, outside: set[Var]) -> tuple[Body, set[Var]]:
    """The literals that need no value from elsewhere, and the variables that they bind."""
    uses = Counter(variable for literal in body for variable in variables_in(literal))
    visible = outside.union(outer_variables(body), (v for v, count in uses.items() if count > 1))
    while True:
        own = bound_by(body, set(), visible)
        kept = tuple(part for part in body if visible.intersection(variables_in(part)) <= own)
        if kept == body:
            return body, own
        body = kept
