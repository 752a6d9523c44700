"""The predicates that mean something to kgcluster itself."""

from collections.abc import Iterable

from kgcluster.logic.terms import Predicate, local_name

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

TYPE = Predicate(RDF + "type", 2)
SAME_AS = Predicate(OWL + "sameAs", 2)

IS_OR_UNDER = Predicate("is_or_under", 2)
"""Built in: the first node is the second, or lies below it in some hierarchy."""

ONE_LEVEL_UP = Predicate("one_level_up", 2)
"""Derived for a hierarchy whose links point both ways, so that it can be walked in one."""

IN_CLUSTER = Predicate("in_cluster", 2)
"""Built in: the node belongs to the stored cluster with the given id, as in "animal-1/3"."""


def usual_hierarchies(known: Iterable[Predicate]) -> set[Predicate]:
    """subClassOf, broader and is_a in any spelling, and part_of where it goes with is_a."""
    spelt = {p: local_name(p.name).lower().replace("_", "") for p in known if p.arity == 2}
    upward = {"subclassof", "broader", "isa", *(["partof"] if "isa" in spelt.values() else [])}
    return {predicate for predicate, spelling in spelt.items() if spelling in upward}


def is_schema(name: str) -> bool:
    """Whether the name belongs to RDF, RDFS or OWL, and so describes no entity."""
    return name.startswith((RDF, RDFS, OWL))
