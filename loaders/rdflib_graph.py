"""An `rdflib.Graph` or `Dataset` that is already in memory."""

import hashlib

import rdflib

from kgcluster.errors import InputError
from kgcluster.loaders.triples import Triples
from kgcluster.logic.statements import Statements


def read(graph: object, name: str | None) -> Statements:
    """The source is called `name`, else by the graph's IRI, else after its content."""
    if not isinstance(graph, rdflib.Graph):
        raise InputError(f"load takes paths and rdflib graphs, not a {type(graph).__name__}.")
    stated = (quad[:3] for quad in graph.quads()) if isinstance(graph, rdflib.Dataset) else graph
    ordered = sorted((repr(triple), triple) for triple in set(stated))
    digest = hashlib.sha256("".join(text for text, _ in ordered).encode()).hexdigest()
    own_name = not isinstance(graph, rdflib.Dataset) and graph.identifier
    name = name or (str(own_name) if isinstance(own_name, rdflib.URIRef) else f"graph-{digest[:8]}")
    triples = Triples(Statements(name, "rdflib", digest), scope=digest)

    def resource(term: object) -> str:
        return triples.blank(str(term)) if isinstance(term, rdflib.BNode) else _encodable(term)

    for _, (subject, predicate, target) in ordered:
        if isinstance(subject, rdflib.Literal):
            triples.statements.skip("triples whose subject is a literal")
        elif isinstance(target, rdflib.Literal):
            datatype = None if target.datatype is None else str(target.datatype)
            text = _encodable(target)
            triples.value(resource(subject), resource(predicate), text, datatype, target.language)
        else:
            triples.link(resource(subject), resource(predicate), resource(target))
    return triples.finish()


def _encodable(term: object) -> str:
    """A lone surrogate cannot be sent to Neo4j, so it is spelt out as its escape."""
    return str(term).encode(errors="backslashreplace").decode()
