"""What `reason` makes of OWL, SKOS and other hierarchies, beyond the comparison with owlrl."""

import pytest

from kgcluster.graph.reasoning import rule_table

PREFIXES = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


@pytest.fixture
def load(graph, tmp_path):
    def turtle(text, name="kb.ttl"):
        (tmp_path / name).write_text(PREFIXES + text)
        graph.load(tmp_path / name)

    return turtle


def short(rows):
    return sorted(" ".join(str(v).rpartition("/")[2] for v in row) for row in rows)


def answers(graph, goal, **options):
    return short(row.values() for row in graph.query(goal, **options))


@pytest.mark.parametrize("min_rows", [1, 1000])
def test_violations_name_the_entities(graph, load, monkeypatch, min_rows):
    monkeypatch.setattr(rule_table, "MIN_ROWS", min_rows)
    load("""
    :Cat owl:disjointWith :Dog . :barks rdfs:domain :Dog . :rex a :Cat ; :barks true . :tom a :Cat .
    :born a owl:FunctionalProperty . :tom :born 2001, 2002 .
    :mother a owl:FunctionalProperty, owl:AsymmetricProperty, owl:IrreflexiveProperty .
    :kit :mother :mia, :zoe . :mia owl:differentFrom :zoe . :ouro :mother :ouro .
    """)
    found = {each.axiom: short(each.entities) for each in graph.reason().violations}
    assert found == {
        "Cat DisjointWith Dog": ["rex"],
        "born is Functional": ["tom 2001 2002"],
        "mother is Asymmetric": ["ouro"],
        "mother is Irreflexive": ["ouro"],
        "equal, yet differentFrom": ["mia zoe"],
    }


def test_axioms_outside_the_profile_are_listed(graph, load):
    load("""
    :Parent owl:equivalentClass [ owl:onProperty :child ; owl:someValuesFrom :Person ] .
    :Twin rdfs:subClassOf :Person, [ owl:onProperty :sibling ; owl:minCardinality 1 ] .
    :Pet rdfs:subClassOf [ owl:unionOf (:Cat :Dog) ] .
    :ann :child :bob . :bob a :Twin .
    """)
    assert {(each.construct, each.axiom) for each in graph.reason().unsupported} == {
        ("someValuesFrom in a superclass", "Parent EquivalentTo child some Person"),
        ("minCardinality in a superclass", "Twin SubClassOf sibling min 1"),
        ("unionOf in a superclass", "Pet SubClassOf Cat or Dog"),
    }
    assert answers(graph, "Parent(X)") == ["ann"]


def test_equal_individuals_count_once(graph, load):
    load("""
    :email a owl:InverseFunctionalProperty . :Book owl:hasKey (:isbn) .
    :a a :Person ; :email "a@x" . :b :email "a@x" ; :age 30 . :c a :Person ; :email "c@x" .
    :one a :Book ; :isbn 1 . :two a :Book ; :isbn 1 . :other :isbn 1 .
    """)
    assert answers(graph, "sameAs(X, Y)") == ["a b", "b a", "one two", "two one"]
    assert answers(graph, "Person(X), age(X, 30)") == ["a", "b"]
    with graph._knowledge() as knowledge:
        people = knowledge.nodes.describe(knowledge.instances(knowledge.scope("Person")))
    assert sorted(people.names) == ["a", "c"]
    graph.reason()
    assert graph.reason().newly_derived == 0


def test_closures_are_walked_without_derivations_though_individuals_are_equal(graph, load):
    load(":in a owl:TransitiveProperty . :a :in :b . :b :in :c . :a owl:sameAs :z .")
    assert answers(graph, "in(X, c)", asserted_only=True, write=False) == ["a", "b"]
    assert answers(graph, "in(X, c)") == ["a", "b", "z"]


def test_skos_climbs_broader_and_narrower_alike(graph, load):
    load("""
    :cats skos:broader :mammals . :animals skos:narrower :mammals, :birds .
    :book :about :cats . :film :about :birds .
    """)
    assert answers(graph, "is_or_under(X, animals)") == [
        "animals",
        "birds",
        "cats",
        "mammals",
    ]
    assert answers(graph, "mammals(X)", write=False) == ["book"]
    assert answers(graph, "broaderTransitive(cats, Y)") == ["animals", "mammals"]


def test_a_short_name_must_be_unambiguous(graph, load):
    from kgcluster.errors import UnknownNameError

    graph.load_text("big(X) :- City(X), near(X, paris).", name="rules first")
    load(":lyon a :City ; :near :paris . :oslo a :City .")
    assert answers(graph, "big(X)") == ["lyon"]
    load(":york a <http://other.org/City> .", "other.ttl")
    with pytest.raises(UnknownNameError, match=r"example\.org/City, http://other\.org/City"):
        graph.query("big(X)")


def test_deep_chains_cycles_and_diamonds_end(graph):
    # Each rung doubles the number of paths, so only a search that prunes gets through.
    graph.cypher(
        "UNWIND range(0, 10000) AS n CREATE (t:Term {name: 't' + n}) WITH collect(t) AS t "
        "UNWIND [n IN range(0, 9999) | [t[n], t[n + 1]]] + [n IN range(0, 199) | [t[n], t[n + 2]]] "
        "+ [[t[100], t[0]]] AS pair WITH pair[0] AS a, pair[1] AS b CREATE (a)-[:UP]->(b)",
        write=True,
    )
    graph.load_text(
        "above(X, Y) :- UP(X, Y). above(X, Z) :- above(X, Y), above(Y, Z).", name="closure"
    )
    assert len(graph.query("is_or_under(X, t10000)", hierarchies=["UP"])) == 10001
    assert len(graph.query("above(t50, Y)")) == 10001
    assert answers(graph, "above(t0, t0), not above(t101, t101), not above(t300, t0)") == [""]
    assert len(graph.prove("above(t200, t10000)").steps) == 9801


def test_a_class_tree_too_wide_for_one_pattern(graph, load):
    load("".join(f":C{n + 1} rdfs:subClassOf :C{n} . :i{n} a :C{n} .\n" for n in range(300)))
    assert len(graph.query("C0(X)")) == 300
    assert answers(graph, "C10(X), not C12(X)") == ["i10", "i11"]
