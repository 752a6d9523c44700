"""Removes all that kgcluster added to a graph, and nothing else."""

from kgcluster import cypher
from kgcluster.graph import model
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents


def clean(connection: Connection) -> None:
    """Runs go first and sources last, so that an interruption leaves nothing that looks whole."""

    def delete(*labels: str) -> None:
        connection.write_in_parts(
            cypher.query("graph/delete_own_nodes", labels=cypher.any_of(labels))
        )

    if connection.is_prepared():
        with connection.exclusive():
            connection.write(cypher.query("graph/unfinish_sources"))
            delete(model.RUN)
            prefixes = model.OWN_PREFIX, model.INFERRED_PREFIX
            if types := [t for t in Contents.of(connection).types if t.startswith(prefixes)]:
                query = cypher.query("graph/delete_own_links", types=cypher.any_of(types))
                connection.write_in_parts(query, labels=model.OWN_LABELS, keys=model.LINK_KEYS)
            connection.write_in_parts(cypher.query("graph/detach_own_nodes", labels=model.ENTITY))
            delete(*set(model.OWN_LABELS) - {model.META, model.SOURCE})
            delete(model.SOURCE)
        delete(model.META)
    for kind, listing in ("CONSTRAINT", "graph/own_constraints"), ("INDEX", "graph/own_indexes"):
        for (name,) in connection.read(cypher.query(listing)):
            connection.write(f"DROP {kind} {cypher.name(name)} IF EXISTS")
