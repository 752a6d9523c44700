"""OWL 2 RL and SKOS axioms as rules and constraints, for loaded and existing graphs alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

from kgcluster.logic.class_rules import (
    Built,
    ClassExpression,
    ClassRules,
    Consequence,
    OutsideProfileError,
    Skipped,
    after,
    same_individual,
)
from kgcluster.logic.ontology import CHARACTERISTICS, CONSTRUCTORS, Ontology, is_blank
from kgcluster.logic.safety import why_unsafe
from kgcluster.logic.terms import (
    Atom,
    Body,
    Compare,
    Entity,
    Or,
    Origin,
    Predicate,
    Rule,
    Var,
    X,
    variables_in,
)
from kgcluster.logic.vocabulary import OWL, SAME_AS, SKOS

Y, Z = Var("Y"), Var("Z")
_Translation = Callable[[ClassRules], Iterable[Consequence | Skipped]]


class Constraint(NamedTuple):
    """A body that a consistent graph never satisfies."""

    body: Body
    origin: Origin


class Unsupported(NamedTuple):
    construct: str
    origin: Origin


@dataclass
class Axioms:
    rules: list[Rule] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    unsupported: list[Unsupported] = field(default_factory=list)


def translate(ontology: Ontology, unnamed_types: Iterable[Entity] = ()) -> Axioms:
    """All axioms. `unnamed_types` are class expressions that individuals are typed with."""
    translator = _Translator(ontology)
    translator.classes(unnamed_types)
    translator.properties()
    return translator.axioms


def built_in_rules(known: Iterable[Predicate]) -> Iterator[Rule]:
    """What SKOS says about its own relations, if the graph uses any."""
    if not any(predicate.name.startswith(SKOS) for predicate in known):
        return
    for head, args, relations in [
        ("broader", (Y, X), ["narrower"]),
        ("narrower", (Y, X), ["broader"]),
        ("related", (Y, X), ["related"]),
        ("broaderTransitive", (X, Y), ["broader"]),
        ("narrowerTransitive", (Y, X), ["broaderTransitive"]),
        ("broaderTransitive", (Y, X), ["narrowerTransitive"]),
        ("broaderTransitive", (X, Z), ["broaderTransitive"] * 2),
    ]:
        steps = zip(relations, pairwise((X, Y, Z)), strict=False)
        body = tuple(Atom(SKOS + relation, ends) for relation, ends in steps)
        yield Rule(Atom(SKOS + head, args), body, Origin("SKOS", axiom=f"the meaning of {head}"))


def equality_rules(predicates: Iterable[Predicate]) -> Iterator[Rule]:
    """sameAs is symmetric and transitive, and equal individuals share these predicates' facts."""
    origin = Origin("OWL", axiom="the meaning of sameAs")

    def same(left: Var, right: Var) -> Atom:
        return Atom(SAME_AS.name, (left, right))

    yield Rule(same(Y, X), (same(X, Y),), origin)
    yield Rule(same(X, Z), (same(X, Y), same(Y, Z), Compare("!=", X, Z)), origin)
    for name, arity in predicates:
        args = [Var(f"Z{position}") for position in range(arity)]
        for at in range(arity):
            known, implied = (Atom(name, (*args[:at], one, *args[at + 1 :])) for one in (X, Y))
            yield Rule(implied, (same(X, Y), known), origin)


class _Translator:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.axioms = Axioms()
        different = Atom(OWL + "differentFrom", (X, Y))
        equal = Or(((Atom(SAME_AS.name, (X, Y)),), (Compare("=", X, Y),)))
        self.axioms.constraints += [
            Constraint((different, equal), Origin("OWL", axiom="equal, yet differentFrom")),
            Constraint(
                (Atom(OWL + "Nothing", (X,)),), Origin("OWL", axiom="an instance of Nothing")
            ),
        ]

    def classes(self, unnamed_types: Iterable[Entity]) -> None:
        ontology, words = self.ontology, self.ontology.words
        for sub, sup in ontology.pairs("subClassOf"):
            self._subclass(sub, sup, sub, f"{words(sub)} SubClassOf {words(sup)}")
        for one, other in ontology.pairs("equivalentClass"):
            self._equivalent(one, other, f"{words(one)} EquivalentTo {words(other)}")
        built = {node for name in CONSTRUCTORS for node in ontology.subjects(name)}
        for node in sorted((n for n in built if not is_blank(n)), key=lambda n: n.id):
            for how in ontology.constructors(node):
                text = f"{words(node)} EquivalentTo {ontology.constructor_words(node, *how)}"
                self._equivalent(node, Built(node, *how), text)
        for node, cell in ontology.pairs("disjointUnionOf"):
            self._equivalent(node, Built(node, "unionOf", cell), f"{words(node)} DisjointUnionOf")
        for one, other in self._disjoint("disjointWith", "AllDisjointClasses", "disjointUnionOf"):
            self._add(
                one, f"{words(one)} DisjointWith {words(other)}", _disjoint_classes(one, other)
            )
        for node, cell in ontology.pairs("hasKey"):
            keys = ontology.nodes(cell)
            text = f"{words(node)} HasKey {', '.join(map(words, keys))}"
            self._add(node, text, _key(node, keys))
        for node in unnamed_types:
            self._add(node, f"Types {words(node)}", _implies((Atom(node.id, (X,)),), node))
        for node in ontology.of_kind("Imp"):
            self._add(node, words(node), lambda _: [Skipped("a SWRL rule")])
        self._different_individuals()

    def properties(self) -> None:
        ontology, words = self.ontology, self.ontology.words
        for relation, wording, translation in [
            ("subPropertyOf", "SubPropertyOf", _subproperty),
            ("equivalentProperty", "EquivalentTo", _equivalent_properties),
            ("inverseOf", "InverseOf", _inverse),
            ("domain", "Domain", _domain),
            ("range", "Range", _range),
        ]:
            for one, other in ontology.pairs(relation):
                if not (relation == "inverseOf" and is_blank(one)):  # that only names an inverse
                    self._add(
                        one, f"{words(one)} {wording} {words(other)}", translation(one, other)
                    )
        for one, other in self._disjoint("propertyDisjointWith", "AllDisjointProperties"):
            text = f"{words(one)} DisjointWith {words(other)}"
            self._add(one, text, _disjoint_properties(one, other))
        for node, cell in ontology.pairs("propertyChainAxiom"):
            steps = ontology.nodes(cell)
            text = f"{words(node)} SubPropertyChain {' o '.join(map(words, steps))}"
            self._add(node, text, _chain(steps, node))
        for kind in CHARACTERISTICS:
            for node in ontology.of_kind(kind):
                text = f"{words(node)} is {kind.removesuffix('Property')}"
                self._add(node, text, _characteristic(node, kind))
        self._negative_assertions()

    def _negative_assertions(self) -> None:
        ontology, words = self.ontology, self.ontology.words
        for node, subject in ontology.pairs("sourceIndividual"):
            relation = ontology.node(node, "assertionProperty")
            target = ontology.node(node, "targetIndividual") or ontology.value(node, "targetValue")
            if relation is not None and target is not None:
                text = f"not {words(subject)} {words(relation)} {words(target)}"
                body = Compare("=", X, subject), Atom(relation.id, (X, target))
                self.axioms.constraints.append(Constraint(body, self._origin(node, text)))

    def _different_individuals(self) -> None:
        ontology = self.ontology
        others = set(ontology.of_kind("AllDisjointClasses", "AllDisjointProperties"))
        for node, cell in [*ontology.pairs("distinctMembers"), *ontology.pairs("members")]:
            if node not in others and (members := ontology.nodes(cell)):
                among = [Or(tuple((Compare("=", v, m),) for m in members)) for v in (X, Y)]
                body: Body = (Atom(SAME_AS.name, (X, Y)), Compare("<", X, Y), *among)
                origin = self._origin(node, "equal, yet AllDifferent")
                self.axioms.constraints.append(Constraint(body, origin))

    def _disjoint(self, relation: str, kind: str, *lists: str) -> list[tuple[Entity, Entity]]:
        ontology = self.ontology
        cells = [ontology.value(node, "members") for node in ontology.of_kind(kind)]
        cells += [cell for name in lists for _, cell in ontology.pairs(name)]
        pairs = [*ontology.pairs(relation)]
        pairs += [pair for cell in cells for pair in combinations(ontology.nodes(cell), 2)]
        return list({frozenset(pair): pair for pair in pairs}.values())

    def _equivalent(self, one: Entity, other: ClassExpression, text: str) -> None:
        self._subclass(one, other, one, text)
        self._subclass(other, one, one, text)

    def _subclass(
        self, sub: ClassExpression, sup: ClassExpression, about: Entity, text: str
    ) -> None:
        self._add(about, text, lambda owl: _implies(owl.condition(sub, X), sup)(owl))

    def _add(self, about: Entity, text: str, translation: _Translation) -> None:
        origin = self._origin(about, text)
        try:
            parts = list(translation(ClassRules(self.ontology)))
        except OutsideProfileError as error:
            parts = [Skipped(str(error))]
        for part in dict.fromkeys(parts):
            if isinstance(part, Skipped):
                self.axioms.unsupported.append(Unsupported(part.construct, origin))
            elif not part.body or why_unsafe(part.body, variables_in(*filter(None, [part.head]))):
                self.axioms.unsupported.append(Unsupported("Thing as a subclass", origin))
            elif part.head is None:
                self.axioms.constraints.append(Constraint(part.body, origin))
            else:
                bodies = [part.body]
                if isinstance(union := part.body[0], Or) and len(part.body) == 1:
                    bodies = list(union.branches)  # each may then be a mere inclusion
                self.axioms.rules += [Rule(part.head, body, origin) for body in bodies]

    def _origin(self, about: Entity, text: str) -> Origin:
        return Origin(self.ontology.sources.get(about, "the graph"), axiom=text)


def _implies(body: Body, expression: ClassExpression) -> _Translation:
    return lambda owl: (after(body, found) for found in owl.consequences(expression, X))


def _disjoint_classes(one: Entity, other: Entity) -> _Translation:
    return lambda owl: [Consequence((*owl.condition(one, X), *owl.condition(other, X)), None)]


def _key(node: Entity, keys: list[Entity]) -> _Translation:
    def translation(owl: ClassRules) -> Iterator[Consequence]:
        if not keys:
            raise OutsideProfileError("an empty key")
        shared = [owl.link(key, v, Var(f"Key{at}")) for at, key in enumerate(keys) for v in (X, Z)]
        return same_individual((*owl.condition(node, X), *shared, *owl.condition(node, Z)), X, Z)

    return translation


def _subproperty(sub: Entity, sup: Entity) -> _Translation:
    return _chain([sub], sup)


def _equivalent_properties(one: Entity, other: Entity) -> _Translation:
    return lambda owl: [*_subproperty(one, other)(owl), *_subproperty(other, one)(owl)]


def _inverse(one: Entity, other: Entity) -> _Translation:
    return lambda owl: [
        Consequence((owl.link(body, X, Y),), owl.link(head, Y, X))
        for body, head in ((one, other), (other, one))
    ]


def _domain(relation: Entity, domain: Entity) -> _Translation:
    return lambda owl: _implies((owl.link(relation, X, Y),), domain)(owl)


def _range(relation: Entity, range_: Entity) -> _Translation:
    return lambda owl: _implies((owl.link(relation, Y, X),), range_)(owl)


def _disjoint_properties(one: Entity, other: Entity) -> _Translation:
    return lambda owl: [Consequence((owl.link(one, X, Y), owl.link(other, X, Y)), None)]


def _chain(steps: list[Entity], implied: Entity) -> _Translation:
    stops = [X, *(Var(f"Z{at}") for at in range(1, len(steps))), Y]
    links = list(zip(steps, pairwise(stops), strict=False))
    return lambda owl: [
        Consequence(tuple(owl.link(step, *ends) for step, ends in links), owl.link(implied, X, Y))
    ]


def _characteristic(relation: Entity, kind: str) -> _Translation:
    def translation(owl: ClassRules) -> Iterable[Consequence | Skipped]:
        def link(start: Var, end: Var) -> Atom:
            return owl.link(relation, start, end)

        match kind.removesuffix("Property"):
            case "Transitive":
                return _chain([relation, relation], relation)(owl)
            case "Symmetric":
                return [Consequence((link(X, Y),), link(Y, X))]
            case "Functional":
                return same_individual((link(X, Y), link(X, Z)), Y, Z)
            case "InverseFunctional":
                return same_individual((link(Y, X), link(Z, X)), Y, Z)
            case "Asymmetric":
                return [Consequence((link(X, Y), link(Y, X)), None)]
            case "Irreflexive":
                return [Consequence((link(X, X),), None)]
        return [Skipped("a reflexive property")]

    return translation
