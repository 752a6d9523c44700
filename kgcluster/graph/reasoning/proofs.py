"""Derivation trees, rebuilt on request from the stored facts and the step that derived each.

A derived fact is explained by a rule instance whose premises were all there before it, so an
explanation never runs in a circle.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kgcluster.graph.bindings import NODE, VALUE, Binding, Link, Walk
from kgcluster.graph.hierarchy import shortest_path
from kgcluster.graph.values import distinct_key
from kgcluster.logic.printer import body_text, rule_text, term_text
from kgcluster.logic.program import View
from kgcluster.logic.safety import outer_variables
from kgcluster.logic.terms import (
    Aggregate,
    Atom,
    Body,
    Compare,
    Entity,
    Literal,
    Or,
    Rule,
    Term,
    Var,
    rewritten,
)
from kgcluster.logic.vocabulary import IS_OR_UNDER, ONE_LEVEL_UP
from kgcluster.results.reasoning import Proof, ProofStep

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge


class _Reason(NamedTuple):
    because: str
    premises: Body = ()
    rule: Rule | None = None


class _Source(NamedTuple):
    """Where a fact is found: under which included predicate, and since which step (0: always)."""

    step: int
    view: View
    binding: Binding | None


class Prover:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._definitions = knowledge.definitions
        self._steps = cache(self._definitions.derived.steps)
        self._asserted: set[Atom] = set()  # the links of paths, which need no query each
        self._source = cache(self._earliest_source)
        components = self._definitions.program.components
        self._component = {p: at for at, each in enumerate(components) for p in each.predicates}

    def prove(self, body: Body) -> Proof | None:
        if (goals := next(self._instances(body, limit=1), None)) is None:
            return None
        positions: dict[Literal, int] = {}
        queue: list[Literal] = []

        def position(literal: Literal) -> int:
            if literal not in positions:
                positions[literal] = len(queue)
                queue.append(literal)
            return positions[literal]

        roots, steps = list(map(position, goals)), []
        for literal in queue:
            because, premises, rule = self._reason(literal)
            fact = body_text(self._knowledge.shortened((literal,)))
            wording, origin = (self._wording(rule), str(rule.origin)) if rule else (None, None)
            steps.append(ProofStep(fact, because, wording, origin, list(map(position, premises))))
        return Proof(roots, steps)

    def _wording(self, rule: Rule) -> str:
        return rule.origin.axiom or rule_text(self._knowledge.shortened_rule(rule))

    def _reason(self, fact: Literal) -> _Reason:
        if not isinstance(fact, Atom):
            return _Reason("checked")
        step, view, binding = self._source(fact)
        program = self._definitions.program
        if view != View(fact.predicate):
            parents = program.below(fact.predicate)
            while (parent := parents[view]) != View(fact.predicate) and parent:
                view = parent
            premise = Atom(view.predicate.name, fact.args[:: -1 if view.flipped else 1])
            return _Reason("rule", (premise,), program.inclusions[fact.predicate][view])
        if isinstance(binding, Walk):
            return self._along(fact, binding)
        return self._derivation(fact, step) if step else _Reason("asserted")

    def _earliest_source(self, fact: Atom) -> _Source:
        definitions = self._definitions
        if fact in self._asserted:
            return _Source(0, View(fact.predicate), None)
        if fact.predicate == IS_OR_UNDER:
            return _Source(0, View(IS_OR_UNDER), definitions.bindings(IS_OR_UNDER)[0])
        views = definitions.below(fact.predicate)
        for view in views:
            if self._holds(
                fact, [b.flip(view.flipped) for b in definitions.asserted(view.predicate)]
            ):
                return _Source(0, view, None)
        for view in views:
            walk = definitions.walked.get(view.predicate)
            if walk and self._holds(fact, [walk.flip(view.flipped)]):
                return _Source(0, view, walk)
        found = []
        for view in (view for view in views if view.predicate in definitions.stored):
            args = fact.args[:: -1 if view.flipped else 1]
            signature = "".join(NODE if isinstance(arg, Entity) else VALUE for arg in args)
            row = tuple(arg.node if isinstance(arg, Entity) else arg for arg in args)
            if step := self._steps(view.predicate).get((signature, distinct_key(row))):
                found.append(_Source(step, view, None))
        # Steps compare only within a component, and a lower component is always earlier.
        return min(found, key=lambda each: (self._component[each.view.predicate], each.step))

    def _holds(self, fact: Atom, bindings: list[Binding]) -> bool:
        compiler = self._knowledge.compiler.with_bindings({fact.predicate: bindings})
        return bool(compiler.count((fact,), []))

    def _derivation(self, fact: Atom, step: int) -> _Reason:
        component = self._component[fact.predicate]

        def is_earlier(premise: Literal) -> bool:
            if not isinstance(premise, Atom) or self._component.get(premise.predicate) != component:
                return True
            source = self._source(premise)
            return source.step < step or self._component[source.view.predicate] != component

        for rule in self._definitions.program.derivations[fact.predicate]:
            matching = tuple(
                Compare("=", *pair) for pair in zip(rule.head.args, fact.args, strict=True)
            )
            for instance in self._instances((*matching, *rule.body)):
                if all(map(is_earlier, premises := instance[len(matching) :])):
                    return _Reason("rule", premises, rule)
        return _Reason("checked")  # the graph changed under us

    def _along(self, fact: Atom, walk: Walk) -> _Reason:
        definitions = self._definitions
        start, end = (arg.node for arg in fact.args if isinstance(arg, Entity))
        assert start is not None and end is not None
        if walk.reflexive and start == end:
            return _Reason("checked")
        path = shortest_path(self._knowledge.connection, walk.steps, start, end)
        entities = self._knowledge.nodes.entities(node for _, *ends in path for node in ends)
        needed = definitions.program.needed_for([fact.predicate])
        relation = {
            binding.token: predicate.name
            for predicate in sorted(needed, key=lambda each: each != ONE_LEVEL_UP)
            for binding in definitions.asserted(predicate) + definitions.derived.bindings(predicate)
            if isinstance(binding, Link)
        }
        links = tuple(Atom(relation[token], (entities[a], entities[b])) for token, a, b in path)
        self._asserted.update(link for link in links if link.predicate not in definitions.stored)
        rules = definitions.program.derivations.get(fact.predicate)
        return _Reason("rule", links, rules[0] if rules else None)

    def _instances(self, body: Body, limit: int | None = None) -> Iterator[Body]:
        """The ground instances of a body that hold, each without its untaken alternatives."""
        for at, literal in enumerate(body):
            if isinstance(literal, Or):
                for branch in literal.branches:
                    yield from self._instances((*body[:at], *branch, *body[at + 1 :]), limit)
                return
        variables = outer_variables(body)
        for row in sorted(self._knowledge.select(body, variables, limit), key=repr):
            values = dict(zip(variables, row, strict=True))
            yield tuple(_ground(literal, values) for literal in body)


def _ground(literal: Literal, values: dict[Var, Term]) -> Literal:
    if isinstance(literal, Aggregate):  # its result stays a variable, named after its value
        values = values | {literal.result: Var(term_text(values[literal.result]))}
    return rewritten((literal,), lambda t: values.get(t, t) if isinstance(t, Var) else t)[0]
