"""The Herbrand distance between the entities of a table, from the rules and facts of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from kgcluster.engine.distances import TableSpace
from kgcluster.engine.herbrand import CERTAIN, CHAINS, GroundRule, herbrand_distances
from kgcluster.errors import InputError, LimitError, UnknownNameError
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.grounding import (
    BUILT_IN,
    GroundAtom,
    connected,
    ground,
    is_definite,
    predicates_in,
)
from kgcluster.logic.printer import term_text
from kgcluster.logic.terms import (
    Atom,
    Body,
    Constant,
    Entity,
    Predicate,
    Rule,
    Var,
    X,
    atoms_in,
    rewritten,
    terms_in,
    variables_in,
)

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

MOST_ENTITIES = 1000
MOST_FEATURES = 200
MOST_CONSTANTS = 20_000


def herbrand_space(
    knowledge: Knowledge, table: FeatureTable, p: float, seed: int
) -> tuple[TableSpace, tuple[str, ...]]:
    """The distances, and sentences on how they were found."""
    _refuse_above(MOST_ENTITIES, len(table), "entities")
    _refuse_above(MOST_FEATURES, len(table.features), "features")
    bodies = {
        i: knowledge.prepared(f.body) for i, f in enumerate(table.features) if is_definite(f.body)
    }
    if not bodies:
        raise InputError("The Herbrand distance needs a feature without negation or counting.")

    entities = [Entity(name) for name in table.ids]
    cells = [[_defined(i, body, entity) for i, body in bodies.items()] for entity in entities]
    definitions = [cell for row in cells for cell in row if cell.body]
    read = {atom.predicate for body in bodies.values() for atom, _ in atoms_in(body)}
    rules = connected(read - {*BUILT_IN}, [*knowledge.rules, *_inclusions(knowledge)])

    least_model, constants = _facts(knowledge, read.union(*map(predicates_in, rules)))
    for body in (*bodies.values(), *((rule.head, *rule.body) for rule in rules), entities):
        terms = (term for term in terms_in(*body) if not isinstance(term, Var))
        constants.update((term_text(term), term) for term in terms)
    atoms = [[GroundAtom.of(cell.head.name, cell.head.args) for cell in row] for row in cells]
    holding = table.matrix[:, list(bodies)].nonzero()
    least_model.update(atoms[row][column] for row, column in zip(*holding, strict=True))

    number: dict[GroundAtom, int] = defaultdict(count().__next__)
    features = [[CERTAIN if a in least_model else number[a] for a in row] for row in atoms]
    instances = ground(
        sorted(rules, key=repr) + definitions,
        [constants[c] for c in sorted(constants)],
        least_model,
    )
    program = [GroundRule(number[head], tuple(number[a] for a in body)) for head, body in instances]
    distances = herbrand_distances(np.array(features), program, p, seed)

    notes = []
    if left_out := len(table.features) - len(bodies):
        notes.append(f"The Herbrand distance leaves out {left_out} features that negate or count.")
    if not distances.exact:
        notes.append(f"The Herbrand distance was estimated from {CHAINS:,} sampled models.")
    if not distances.settled:
        notes.append("The sampler moves too slowly among these models, so do not rely on that.")
    return TableSpace(distances.table), tuple(notes)


def _defined(column: int, body: Body, entity: Entity) -> Rule:
    """The atom that says that an entity has a feature. A lone atom needs no definition."""
    applied = rewritten(body, lambda term: entity if term == X else term)
    match applied:
        case [Atom() as atom] if not variables_in(atom) and atom.predicate not in BUILT_IN:
            return Rule(atom, ())
    return Rule(Atom(f"feature #{column}", (entity,)), applied)


def _inclusions(knowledge: Knowledge) -> Iterable[Rule]:
    """Superclasses and super-properties, which the graph walks and so keeps no rules for."""
    for below in knowledge.predicates():
        variables = _variables(below)
        for above in knowledge.above(below) - {below}:
            yield Rule(Atom(above.name, variables), (Atom(below.name, variables),))


def _facts(
    knowledge: Knowledge, wanted: set[Predicate]
) -> tuple[set[GroundAtom], dict[str, Constant]]:
    """The least model of some predicates, and every constant of the knowledge base."""
    true: set[GroundAtom] = set()
    constants: dict[str, Constant] = {}
    for predicate in wanted | set(knowledge.predicates()):
        variables = _variables(predicate)
        try:
            rows = knowledge.select((Atom(predicate.name, variables),), variables)
        except UnknownNameError:  # named by a rule or a property key, but with no facts
            continue
        constants.update((term_text(constant), constant) for row in rows for constant in row)
        _refuse_above(MOST_CONSTANTS, len(constants), "constants")
        if predicate in wanted:
            true.update(GroundAtom.of(predicate.name, row) for row in rows)
    return true, constants


def _variables(predicate: Predicate) -> tuple[Var, ...]:
    return tuple(Var(f"A{position}") for position in range(predicate.arity))


def _refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise LimitError(
            f"The Herbrand distance is limited to {limit:,} {what}, and there are {size:,}. "
            "Use the plain distance."
        )
