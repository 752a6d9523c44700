"""Random stratified programs, and what clingo derives from a program."""

import random
import re
from itertools import chain

import clingo

PROGRAMS_PER_LOAD = 5
CONSTANTS = {"e": ["a", "b", "c", "d"], "n": ["0", "1", "2", "3", "-1"], "s": ['"a"', '"it\'s"']}
VARIABLES = {"e": ["X", "Y", "Z"], "n": ["M", "N"], "s": ["S"], "m": ["A", "B"]}
LOCALS = {"e": ["P", "Q"], "n": ["U", "V"], "s": ["T"], "m": ["W"]}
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
        if chance() < 0.3:
            inner, _ = self.nested(lower, known)
            once = [v for v in chain(*LOCALS.values()) if inner.count(v) == 1]
            body.append(f"not ( {inner.translate(dict.fromkeys(map(ord, once), '_'))} )")
        if chance() < 0.2:
            choices = " ; ".join(self.nested(lower, known)[0] for _ in range(2))
            body.append("( " + re.sub(r"[P-QT-W]", r"\g<0>o", choices) + " )")
        if chance() < 0.4 and (nested := self.nested(lower, known))[1]:
            inner, local = nested
            first = pick(list(local))
            function = pick(["count", "sum", "min", "max"]) if local[first] == "n" else "count"
            others = [v for v in local if function in ("count", "sum") and chance() < 0.5]
            result = pick(["R", "R", *bound["n"][:1]])
            result = "R" if result in inner else result
            # Over nothing, clingo's min and max are infinite; the bounds make that no answer.
            body += [f"{result} = #{function} {{ {', '.join([first, *others])} : {inner} }}"]
            body += [f"{result} < 99", f"{result} > -99"]
            bound["n"] += [result] * 3
        self.random.shuffle(body)
        return f"{atom(name, map(known, shape))} :- {', '.join(body)}."

    def nested(self, predicates, known):
        """The body of a negation or aggregate, and the kinds of its own variables."""
        pick, chance, local = self.random.choice, self.random.random, {}

        def argument(kind):
            if chance() < 0.4:
                return known(kind)
            local[variable := pick(LOCALS[kind])] = kind
            return variable

        def either(kind):
            return pick([known(kind), *(v for v in local if local[v] == kind)])

        chosen = [pick(predicates) for _ in range(pick([1, 1, 2]))]
        body = [atom(p, [argument(kind) for kind in its]) for p, its, _ in chosen]
        if local and chance() < 0.5:
            kind = local[variable := pick(list(local))]
            operator = pick(["!=", "<", ">="] if kind in "en" else ["!="])
            body.append(f"{variable} {operator} {known(kind)}")
        if chance() < 0.25:
            p, its, _ = pick(predicates)
            body.append("not " + atom(p, [either(kind) for kind in its]))
        return ", ".join(body), local


def atom(name, args):
    listed = ", ".join(args)
    return f"{name}({listed})" if listed else name


def as_a_count(match):
    """clingo has no brackets around conditions. Ours are written with spaces inside."""
    choices = "; ".join(f"0 : {choice}" for choice in match[2].split(" ; "))
    return f"0 {'=' if match[1] else '<'} #count {{ {choices} }}"


def least_model(text):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], re.sub(r"(not )?\( (.*?) \)", as_a_count, text))
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return next(iter(models)).symbols(atoms=True)
