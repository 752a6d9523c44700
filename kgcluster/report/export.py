"""A run for other programs: memberships as CSV, and labels as Datalog rules or OWL classes."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from kgcluster.logic.concept_json import concept_from_json
from kgcluster.logic.owl import class_expression
from kgcluster.logic.terms import is_iri
from kgcluster.report.output import CREDIT
from kgcluster.report.spreadsheet import csv_text
from kgcluster.report.text import counted, safe
from kgcluster.results.runs import Cluster, Run

COLUMNS = ("entity", "name", "class", "cluster", "label", "score")
_OBO_ID = re.compile(r"([A-Za-z]+):([0-9]+)")
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`\x7f-\x9f]')


def memberships_csv(run: Run) -> str:
    return csv_text(COLUMNS, run.records())


def labels_datalog(run: Run) -> str:
    rules = (
        f"\n% {safe(cluster.id)}: {safe(cluster.label.text)}\n% {_scores(cluster)}\n"
        f"{cluster.label.datalog}\n"
        for cluster in _described(run)
    )
    return f"% {CREDIT}: the labels of run {safe(run.name)}.\n{''.join(rules)}"


def labels_turtle(run: Run) -> str:
    """A class is equivalent to its label. Labels only approximate the tree, so none is asserted to
    be under another.
    """
    from rdflib import OWL, RDF, RDFS, Graph, Literal, Namespace, URIRef

    names, clusters = Namespace("urn:kgcluster:name#"), Namespace("urn:kgcluster:cluster/")

    def iri_of(name: str) -> URIRef:
        if is_iri(name):
            return URIRef(_NOT_IN_IRI.sub(lambda char: quote(char[0]), name))
        if term := _OBO_ID.fullmatch(name):
            return URIRef(f"http://purl.obolibrary.org/obo/{term[1]}_{term[2]}")
        return URIRef(names + quote(name, safe=""))

    graph = Graph()
    graph.bind("local", names)
    graph.add((URIRef(clusters + quote(run.name)), RDF.type, OWL.Ontology))
    for cluster in _described(run):
        named = URIRef(clusters + quote(cluster.id))
        definition = class_expression(graph, concept_from_json(cluster.label.concept), iri_of)
        graph.add((named, RDF.type, OWL.Class))
        graph.add((named, RDFS.label, Literal(cluster.label.text)))
        graph.add((named, RDFS.comment, Literal(f"Cluster {cluster.id}: {_scores(cluster)}")))
        graph.add((named, OWL.equivalentClass, definition))
    return f"# {CREDIT}: the labels of run {safe(run.name)}.\n\n{graph.serialize(format='turtle')}"


def _described(run: Run) -> Iterator[Cluster]:
    """A label with no condition, such as a root's, is just the class."""
    return (cluster for cluster in run.clusters if cluster.label.literals)


def _scores(cluster: Cluster) -> str:
    label = cluster.label
    return (
        f"{counted(cluster.size, 'member')}, precision {label.precision:.2f}, "
        f"recall {label.recall:.2f}{', little better than chance' if label.weak else ''}."
    )
