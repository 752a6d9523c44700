"""Random stratified programs give the same facts as in clingo.

KGCLUSTER_EXAMPLES sets how many are tried. Several programs share a load, as that is the slow part.
"""

import os
import re

import clingo
import pytest
from random_programs import PROGRAMS_PER_LOAD, RandomProgram, least_model

LOADS = int(os.environ.get("KGCLUSTER_EXAMPLES", "10")) // PROGRAMS_PER_LOAD
FIRST_SEED = int(os.environ.get("KGCLUSTER_FIRST_SEED", "0"))


def spelt(symbol):
    if symbol.type == clingo.SymbolType.Function:
        return ("entity", symbol.name)
    return symbol.number if symbol.type == clingo.SymbolType.Number else symbol.string


@pytest.mark.parametrize("load", range(LOADS))
def test_random_programs_agree_with_clingo(graph, load):
    from kgcluster.logic.terms import Atom, Entity, Var

    first = FIRST_SEED + load * PROGRAMS_PER_LOAD
    programs = [RandomProgram(seed) for seed in range(first, first + PROGRAMS_PER_LOAD)]
    text = "\n".join(clause for program in programs for clause in program.clauses)
    # An entity that only rule bodies mention has no node, and so no place in the order of entities.
    graph.load_text(f"thing(a). thing(b). thing(c). thing(d).\n{text}", name="random.dl")
    model = least_model(text)

    with graph._knowledge() as knowledge:
        knowledge.ensure(knowledge.predicates())
        for name, shape, _ in (
            predicate for program in programs for predicate in program.predicates
        ):
            variables = [Var(f"V{at}") for at in range(len(shape))]
            rows = knowledge.select((Atom(name, tuple(variables)),), variables)
            ours = {
                tuple(("entity", v.id) if isinstance(v, Entity) else v for v in row) for row in rows
            }
            theirs = {tuple(map(spelt, fact.arguments)) for fact in model if fact.name == name}
            assert ours == theirs, "\n".join(re.findall(rf"(?m)^{name}\b.*", text))
            assert len(rows) == len(ours)
            if rows and name in ("p0x5", "p0x8"):
                check_proof(knowledge.prove((Atom(name, max(rows, key=repr)),)))


def check_proof(proof):
    """Every atom is asserted or follows by a rule, and no step rests on itself."""
    settled = set()
    while ready := {
        at
        for at, step in enumerate(proof.steps)
        if at not in settled and settled.issuperset(step.premises)
    }:
        settled |= ready
    assert len(settled) == len(proof.steps)
    assert not [s for s in proof.steps if s.because == "checked" and re.match(r"p\d", s.fact)]
