"""Reads the ontology that a graph holds, whoever put it there."""

from collections.abc import Iterator, Mapping, Sequence

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph.bindings import Binding
from kgcluster.graph.contents import Contents
from kgcluster.graph.dialects import CHARACTERISTICS_KEY, RESTRICTION_LINKS
from kgcluster.graph.facts import ids
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.pull import pull
from kgcluster.logic.ontology import KINDS, RELATIONS, Ontology
from kgcluster.logic.terms import Constant, Entity, Predicate, local_name

Triple = tuple[Entity, str, Constant]
_RESTRICTIONS = {"SOME": "someValuesFrom", "ALL": "allValuesFrom"}
_NOTHING = "KgNothing"  # no label or type has this name, and a pattern needs some name


def read_ontology(
    contents: Contents, nodes: Nodes, asserted: Mapping[Predicate, Sequence[Binding]]
) -> Ontology:
    wanted = {
        predicate: bindings
        for predicate, bindings in asserted.items()
        if predicate.name in (KINDS if predicate.arity == 1 else RELATIONS | {CHARACTERISTICS_KEY})
    }
    every = [binding for bindings in wanted.values() for binding in bindings]
    labels = [b.token for b in every if isinstance(b, found_as.Label)]
    types = [b.token for b in every if isinstance(b, found_as.Link)]
    kinds = [b.target.node for b in every if isinstance(b, found_as.Typed)]
    typing = [b.token for b in every if isinstance(b, found_as.Typed)]
    if not (labels or types or kinds):
        return Ontology([], {})
    connection = contents.connection
    slots = {"labels": labels, "types": types, "typing": typing}
    query = cypher.query(
        "graph/schema_nodes",
        **{slot: cypher.any_of(of or [_NOTHING]) for slot, of in slots.items()},
    )
    subjects = ids(connection.read(query, kinds=kinds)[0]["nodes"])
    facts = [found for found in pull(connection, None, subjects, wanted) if found.position == 0]
    ends = [c for found in facts for c in found.columns.values() if c.dtype != object]
    entities = nodes.entities(node for column in (subjects, *ends) for node in column.tolist())

    triples: list[Triple] = []
    for predicate, _, rows, columns in facts:
        name = local_name(predicate.name)
        for at, subject in enumerate(entities[node] for node in subjects[rows].tolist()):
            if not columns:
                triples.append((subject, "type", name))
            elif predicate.name == CHARACTERISTICS_KEY:
                triples.append((subject, "type", f"{columns[1][at]}Property"))
            else:
                value = columns[1][at]
                triples.append(
                    (subject, name, value if columns[1].dtype == object else entities[value])
                )
    triples += _flattened_restrictions(contents, nodes, asserted)

    names = {source["id"]: source["name"] for source in contents.sources}
    stated = (
        connection.read(cypher.query("graph/node_sources"), nodes=subjects.tolist())
        if names
        else []
    )
    return Ontology(
        triples, {entities[n]: names[s] for s, found in stated if s in names for n in found}
    )


def _flattened_restrictions(
    contents: Contents, nodes: Nodes, asserted: Mapping[Predicate, Sequence[Binding]]
) -> Iterator[Triple]:
    relations = {
        binding.token: relation
        for name, relation in RESTRICTION_LINKS.items()
        for binding in asserted.get(Predicate(name, 2), ())
    }
    if not relations:
        return
    query = cypher.query("graph/n10s_restrictions", types=cypher.any_of(relations))
    links = contents.connection.read(query)
    entities = nodes.entities(node for link in links for node in (link["class"], link["filler"]))
    for number, (link_type, owner, filler, relation, kind) in enumerate(links):
        restriction = Entity(f"_:restriction-{number}")
        yield entities[owner], relations[link_type], restriction
        yield restriction, "onProperty", Entity(relation)
        if kind in _RESTRICTIONS:
            yield restriction, _RESTRICTIONS[kind], entities[filler]
