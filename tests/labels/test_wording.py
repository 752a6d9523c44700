import datetime
import json

import owlrl
import pytest
from rdflib import RDF, Graph, Literal, Namespace
from rdflib.namespace import OWL

from kgcluster.logic.concept_json import concept_from_json, concept_to_json
from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concept_tidying import tidied
from kgcluster.logic.concepts import (
    Equals,
    Goal,
    Instance,
    Is,
    Lacks,
    Range,
    Role,
    Some,
    Under,
    all_of,
    any_of,
    some,
)
from kgcluster.logic.english import english
from kgcluster.logic.owl import class_expression, manchester
from kgcluster.logic.parser import parse_goal
from kgcluster.logic.printer import body_text
from kgcluster.logic.terms import Entity


def link(name, position=0, noun=""):
    return Role(name, 2, position, name, noun=noun)


def attribute(name):
    return Role(name, title=name, attribute=True)


def a(name):
    return Instance(name, name)


def named(name):
    return Is(Entity(name), name)


child, sibling = link("hasChild"), link("hasSibling")
rated = Role("RATED_stars", 3, 0, "RATED", "stars")
WORDINGS = {
    "Female and has a sibling who has a child": all_of([some(sibling, some(child)), a("Female")]),
    "has 2 or more children who are Males": some(child, a("Male"), 2),
    "has no child": Lacks(some(child)),
    "has at most 2 children": Lacks(some(child, at_least=3)),
    "is a child of Ann": some(link("hasChild", 1), named("Ann")),
    "has a car that is short and closed": some(link("has_car"), all_of([a("short"), a("closed")])),
    "acted in 3 or more Movies": some(link("ACTED_IN", noun="Movie"), at_least=3),
    "is directed by Lana": some(link("DIRECTED", 1), named("Lana")),
    "Tom acted in it": some(link("ACTED_IN", 1), named("Tom")),
    "does not work for MIT": Lacks(some(link("worksFor"), named("MIT"))),
    "takes a GraduateCourse": some(link("takesCourse"), a("GraduateCourse")),
    "is not annotated with transport": Lacks(
        some(link("annotated_with"), Under(Entity("GO:1"), "transport"))
    ),
    'likes "salt and pepper", or jam but not tea': any_of(
        [
            some(link("likes"), named("salt and pepper")),
            all_of([some(link("likes"), named("jam")), Lacks(some(link("likes"), named("tea")))]),
        ]
    ),
    "is linked by Collins to a Gene": some(link("Collins", noun="Gene")),
    "has feathers": some(attribute("feathers"), Equals(True)),
    "odor is foul or spicy": some(attribute("odor"), any_of([Equals("foul"), Equals("spicy")])),
    "10 ≤ unit price < 20.5": some(attribute("unitPrice"), Range(10, 20.5)),
    "born before 1960": some(attribute("born"), Range(high=1960)),
    "order date is 2020-03-01 or later": some(
        attribute("orderDate"), Range(datetime.date(2020, 3, 1))
    ),
    "rated Alien with stars ≥ 4": Some(rated, (named("Alien"), Range(4))),
    "not Mammal": Lacks(a("Mammal")),
}


@pytest.mark.parametrize(("text", "concept"), WORDINGS.items())
def test_english_survives_storing(text, concept):
    stored = concept_from_json(json.loads(json.dumps(concept_to_json(concept))))

    assert (english(concept), english(stored), stored) == (text, text, concept)


@pytest.mark.parametrize("name", ["`", "名前", "_", "a b", "ID", "has", "x" * 300, "50%"])
def test_any_name_can_be_worded(name):
    for role in link(name), link(name, 1), attribute(name):
        assert "2 or more" in english(some(role, at_least=2))
        assert "v" in english(Lacks(some(role, Equals("v"))))


def test_variables_keep_clear_of_the_scope_and_of_each_other():
    rich = Goal(parse_goal("earns(X, Y), Y > 9"), "rich")
    concept = all_of([some(child, rich), Lacks(some(child, at_least=2))])

    assert body_text(as_body(concept, parse_goal("lives(X, Y)"))) == (
        "lives(X, Y), hasChild(X, Z), earns(Z, W), W > 9, N = count { V : hasChild(X, V) }, N < 2"
    )


def test_shared_conditions_are_said_once():
    age = attribute("age")
    adult = [a("Person"), some(age, Range(low=18)), some(age, Range(high=65))]
    clauses = [[*adult, some(attribute("eyes"), Equals(colour))] for colour in ("blue", "grey")]

    assert english(tidied(clauses, {age})) == "Person and 18 ≤ age < 65 and eyes is blue or grey"
    assert "age ≥ 18 and age < 65" in english(tidied(clauses))


def test_manchester_syntax():
    concept = all_of([a("Female"), Lacks(some(link("hasChild", 1), at_least=2))])

    assert manchester(concept) == "Female and (not (inverse hasChild min 2 Thing))"
    assert (
        manchester(some(attribute("top speed"), Range(5))) == "'top speed' some xsd:decimal[>= 5]"
    )


def test_an_owl_reasoner_finds_the_instances_of_the_class_expression():
    ex = Namespace("http://example.org/")
    parent = some(link("hasChild", 1), some(attribute("eyes"), Equals("blue")))
    concept = all_of([a("Female"), any_of([parent, some(sibling, named("bob"))])])
    graph = Graph()
    graph.add((ex.Target, OWL.equivalentClass, class_expression(graph, concept, ex.term)))
    graph = Graph().parse(data=graph.serialize(format="turtle"), format="turtle")
    for woman in ex.ann, ex.eve, ex.liz:
        graph.add((woman, RDF.type, ex.Female))
    for sibling_of_bob in ex.eve, ex.tom:
        graph.add((sibling_of_bob, ex.hasSibling, ex.bob))
    graph.add((ex.bob, ex.eyes, Literal("blue")))
    graph.add((ex.bob, ex.hasChild, ex.ann))

    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    assert set(graph.subjects(RDF.type, ex.Target)) == {ex.ann, ex.eve}
