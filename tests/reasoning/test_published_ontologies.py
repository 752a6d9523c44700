"""Published ontologies against their reference answers, or against owlrl."""

import csv
from pathlib import Path

import owlrl
import pytest
import rdflib

from kgcluster.logic.terms import Atom, X
from kgcluster.logic.vocabulary import is_schema

QUERIES = (Path(__file__).parents[2] / "benchmarks/speed/lubm_queries.txt").read_text().splitlines()


def test_the_14_lubm_queries(data_dir, graph):
    graph.load(data_dir / "lubm/univ-bench.owl", data_dir / "lubm/university0")
    for number, goal in enumerate(QUERIES, 1):
        with (data_dir / f"lubm/answers/answers_query{number}.csv").open() as file:
            expected = [sorted(row.items()) for row in csv.DictReader(file)]
        found = [sorted(row.items()) for row in graph.query(goal)]
        assert sorted(found) == sorted(expected), number


@pytest.mark.parametrize("names", [["wine.rdf", "food.rdf"], ["pizza.owl"]])
def test_instance_types_agree_with_owlrl(data_dir, graph, names):
    files = [data_dir / "owl-wine-pizza" / name for name in names]
    closure = rdflib.Graph()
    for path in files:
        closure.parse(path, format="xml")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(closure)
    theirs = {
        (str(x), str(kind))
        for x, kind in closure.subject_objects(rdflib.RDF.type)
        if type(x) is type(kind) is rdflib.URIRef
        and not is_schema(str(kind))
        and "XMLSchema" not in kind
    }

    graph.load(*files)
    graph.reason()
    with graph._knowledge() as knowledge:
        ours = {
            (x.id, kind.name)
            for kind in knowledge.predicates()
            if kind.arity == 1
            for (x,) in knowledge.select((Atom(kind.name, (X,)),), [X])
        }
    assert (ours - theirs, theirs - ours) == (set(), set())
