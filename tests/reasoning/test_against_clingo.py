"""Random stratified programs give the same facts as in clingo.

KGCLUSTER_EXAMPLES sets how many are tried. Several programs share a load, as that is the slow part.
"""

import os
import random
import re

import clingo
import pytest

PROGRAMS_PER_LOAD = 5
LOADS = int(os.environ.get("KGCLUSTER_EXAMPLES", "10")) // PROGRAMS_PER_LOAD
FIRST_SEED = int(os.environ.get("KGCLUSTER_FIRST_SEED", "0"))

CONSTANTS = {"e": ["a", "b", "c", "d"], "n": ["0", "1", "2", "3", "-1"], "s": ['"a"', '"it\'s"']}
VARIABLES = {"e": ["X", "Y", "Z"], "n": ["M", "N"], "s": ["S"], "m": ["A", "B"]}
CONSTANTS["m"] = [*CONSTANTS["e"][:2], "1", '"a"']  # a column that mixes entities and values
SHAPES = [
    "e",
    "e",
    "ee",
    "ee",
    "ee",
    "ee",
    "en",
    "en",
    "nn",
    "es",
    "eee",
    "ene",
    "n",
    "em",
    "me",
    "",
]


class RandomProgram:
    """Predicates come in layers. A rule may negate or aggregate only over lower ones."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.predicates = [
            (
                f"p{seed % PROGRAMS_PER_LOAD}x{at}",
                self.random.choice(SHAPES) if at else "ee",
                at // 3,
            )
            for at in range(9)
        ]
        self.clauses = [fact for predicate in self.predicates for fact in self.facts(*predicate)]
        for predicate in self.predicates[3:]:
            self.clauses += [self.rule(*predicate) for _ in range(self.random.randint(1, 2))]
            if predicate[1] == "ee" and self.random.random() < 0.4:
                self.clauses += self.closure(predicate[0], predicate[2])

    def facts(self, name, shape, layer):
        many = self.random.randint(2, 7) if layer == 0 else self.random.choice([0, 0, 0, 2])
        for _ in range(many):
            yield atom(name, [self.random.choice(CONSTANTS[kind]) for kind in shape]) + "."

    def closure(self, name, layer):
        step = self.random.choice(
            [p for p, shape, at in self.predicates if shape == "ee" and at < layer]
        )
        first, second = self.random.choice([(step, name), (name, step), (name, name)])
        base = f"{name}(X, Y) :- {step}({self.random.choice(['X, Y', 'X, Y', 'Y, X'])})."
        if self.random.random() < 0.6:
            self.clauses = [c for c in self.clauses if not c.startswith(f"{name}(")]
        return [base, f"{name}(X, Z) :- {first}(X, Y), {second}(Y, Z)."]

    def rule(self, name, shape, layer):
        pick, chance = self.random.choice, self.random.random
        bound = {kind: [] for kind in VARIABLES}

        def binding(kind):
            if chance() < 0.2:
                return pick(["_", pick(CONSTANTS[kind])])
            bound[kind].append(pick(VARIABLES[kind]))
            return bound[kind][-1]

        def known(kind):
            return pick(bound[kind]) if bound[kind] and chance() < 0.9 else pick(CONSTANTS[kind])

        usable = [p for p in self.predicates if p[2] <= layer]
        lower = [p for p in self.predicates if p[2] < layer]
        chosen = [pick(pick([usable, lower])) for _ in range(pick([1, 1, 2, 2, 3]))]
        body = [atom(p, map(binding, its)) for p, its, _ in chosen]
        if chance() < 0.3:
            p, its, _ = pick(lower)
            body.append("not " + atom(p, ["_" if chance() < 0.3 else known(kind) for kind in its]))
        if chance() < 0.3:
            kind = pick("enm")
            operators = ["=", "!="] if kind == "m" else ["=", "!=", "!=", "<", "<=", ">", ">="]
            if bound[kind]:
                body.append(f"{pick(bound[kind])} {pick(operators)} {known(kind)}")
        if chance() < 0.3 and bound["n"]:
            body += [f"K = {pick(bound['n'])} {pick('+-*')} ({known('n')})", "K < 6", "K > -4"]
            bound["n"] += ["K"] * 3
        if chance() < 0.3 and (p := pick(lower))[1]:
            at = self.random.randrange(len(p[1]))
            args = [
                f"L{i}" if i == at or chance() < 0.4 else known(kind) for i, kind in enumerate(p[1])
            ]
            function = pick(["count", "sum", "min", "max"]) if p[1][at] == "n" else "count"
            terms = ", ".join([args[at], *(a for a in args if a[0] == "L" and chance() < 0.5)])
            if function in ("min", "max"):
                terms = args[at]
            # Over nothing, clingo's min and max are infinite; the bounds make that no answer.
            body += [f"R = #{function} {{ {terms} : {atom(p[0], args)} }}", "R < 99", "R > -99"]
            bound["n"] += ["R"] * 3
        self.random.shuffle(body)
        return f"{atom(name, map(known, shape))} :- {', '.join(body)}."


def atom(name, args):
    listed = ", ".join(args)
    return f"{name}({listed})" if listed else name


def least_model(text):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return next(iter(models)).symbols(atoms=True)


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
