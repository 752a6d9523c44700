"""What a cluster of servers needs from a client, as far as one server can show it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kgcluster import KnowledgeGraph
from kgcluster.errors import ReadOnlyError

PETS = "".join(f'pet(p{n}). legs(p{n}, {n % 2 * 4}). says(p{n}, "s{n % 2}").' for n in range(20))
LOCK_BOTH = "MATCH (a:First), (b:Second) CALL (a, b) { SET a.n = 1 WITH b SET b.n = 1 }"


def test_a_routed_address_sends_reads_as_reads_and_sees_its_own_writes(store, connection):
    address = store.start()
    uri = address.uri.replace("bolt://", "neo4j://")

    with KnowledgeGraph(uri, address.username, address.password) as graph:
        graph.load_text(PETS + "walks(X) :- legs(X, 4).", name="pets")
        run = graph.cluster("pet", k=2)

        assert [leaf.size for leaf in run.leaves] == [10, 10]
        assert len(graph.query("walks(X)")) == 10
        before = graph.connection.bookmark()
        with pytest.raises(ReadOnlyError):
            graph.connection.read("CREATE (:Stray)")
        assert graph.connection.bookmark() == before
        graph.drop(run.name)
        assert graph.connection.bookmark() != before


@pytest.mark.parametrize(
    ("method", "query"), [("write", LOCK_BOTH), ("write_in_parts", f"{LOCK_BOTH} IN TRANSACTIONS")]
)
def test_a_write_that_loses_a_deadlock_is_repeated(connection, method, query):
    connection.write("CREATE (:First), (:Second), (:Other), (:Other), (:Other)")
    blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"

    with connection.driver.session() as session, ThreadPoolExecutor(1) as pool:
        rival = session.begin_transaction()
        # Of two transactions in a deadlock, Neo4j ends the one that holds fewer locks.
        rival.run("MATCH (n:Second|Other) SET n.rival = true").consume()
        ours = pool.submit(getattr(connection, method), query)
        while not (connection.read(blocked) or ours.done()):
            time.sleep(0.02)
        rival.run("MATCH (n:First) SET n.rival = true").consume()
        rival.commit()
        ours.result()

    assert connection.read("MATCH (n {n: 1, rival: true}) RETURN count(n)")[0][0] == 2
