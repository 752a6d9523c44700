"""Random OWL 2 RL ontologies give the same facts about individuals as in owlrl."""

import os
import random

import owlrl
import pytest
from rdflib import OWL, RDF, Graph, Namespace

from kgcluster.graph.reasoning import rule_table

EXAMPLES = int(os.environ.get("KGCLUSTER_EXAMPLES", "4"))
FIRST_SEED = int(os.environ.get("KGCLUSTER_FIRST_SEED", "0"))
EX = Namespace("http://example.org/")
CLASSES = [f"C{n}" for n in range(6)]
RELATIONS = [f"r{n}" for n in range(4)]
INDIVIDUALS = [f"i{n}" for n in range(7)]


def random_ontology(seed):
    rng = random.Random(seed)

    def some(names):
        return lambda: ":" + rng.choice(names)

    c, r, i = some(CLASSES), some(RELATIONS), some(INDIVIDUALS)

    def on(restriction, filler):
        return f"[ a owl:Restriction; owl:onProperty {r()}; owl:{restriction} {filler} ]"

    def sub(depth=2):
        shapes = [
            lambda: f"[ owl:intersectionOf ({c()} {sub(depth - 1)}) ]",
            lambda: f"[ owl:unionOf ({sub(depth - 1)} {c()}) ]",
            lambda: f"[ owl:oneOf ({i()} {i()}) ]",
            lambda: on("someValuesFrom", sub(depth - 1)),
            lambda: on("someValuesFrom", "owl:Thing"),
            lambda: on("hasValue", i()),
        ]
        return rng.choice(shapes)() if depth and rng.random() < 0.6 else c()

    def sup(depth=2):
        shapes = [
            lambda: f"[ owl:intersectionOf ({c()} {sup(depth - 1)}) ]",
            lambda: on("allValuesFrom", sup(depth - 1)),
            lambda: on("hasValue", i()),
        ]
        return rng.choice(shapes)() if depth and rng.random() < 0.4 else c()

    common = [
        *[lambda: f"{sub()} rdfs:subClassOf {sup()}"] * 5,
        lambda: f"{c()} owl:equivalentClass [ owl:intersectionOf ({c()} {on('hasValue', i())}) ]",
        lambda: f"{c()} owl:equivalentClass {c()}",
        lambda: f"{r()} rdfs:domain {sup(1)}",
        lambda: f"{r()} rdfs:range {sup(1)}",
        lambda: f"{r()} {rng.choice(['rdfs:subPropertyOf', 'owl:inverseOf'])} {r()}",
        lambda: f"{r()} a owl:{rng.choice(['Transitive', 'Transitive', 'Symmetric'])}Property",
        lambda: f"{r()} owl:propertyChainAxiom ({r()} {r()})",
    ]
    equalities = [
        lambda: f"{i()} owl:sameAs {i()}",
        lambda: f"{r()} a owl:{rng.choice(['Functional', 'InverseFunctional'])}Property",
        lambda: f"{c()} rdfs:subClassOf {on('maxCardinality', 1)}",
        lambda: f"{r()} owl:equivalentProperty {r()}",
    ]
    lines = [rng.choice(common)() for _ in range(rng.randint(3, 9))]
    lines += [rng.choice(equalities)() for _ in range(rng.choice([0, 0, 1]))]
    lines += [f"{i()} a {c()}" for _ in range(5)] + [f"{i()} {r()} {i()}" for _ in range(8)]
    lines += [f":{name} a owl:Class" for name in CLASSES]
    lines += [f":{name} a owl:ObjectProperty" for name in RELATIONS]
    prefixes = f"@prefix : <{EX}>. @prefix owl: <{OWL}>. "
    prefixes += "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#>.\n"
    return prefixes + " .\n".join(lines) + " ."


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + EXAMPLES))
def test_random_ontologies_agree_with_owlrl(graph, tmp_path, monkeypatch, seed):
    # Every other ontology goes through the table of axioms, however few they are.
    monkeypatch.setattr(rule_table, "MIN_ROWS", 1 if seed % 2 else 1000)
    text = random_ontology(seed)
    (tmp_path / "random.ttl").write_text(text)
    closure = Graph().parse(data=text)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(closure)

    graph.load(tmp_path / "random.ttl")
    assert graph.reason().unsupported == []

    for name in CLASSES:
        expected = set(map(str, closure.subjects(RDF.type, EX[name])))
        assert {row["X"] for row in graph.query(f"{name}(X)")} == expected, f"{name}\n{text}"
    for name in RELATIONS:
        expected = {(str(x), str(y)) for x, y in closure.subject_objects(EX[name])}
        found = {(row["X"], row["Y"]) for row in graph.query(f"{name}(X, Y)")}
        assert found == expected, f"{name}\n{text}"
