"""Loading RDF, beside rdflib-neo4j and n10s. Each loader gets a server of its own.

It loads once when the server has just started (cold), and again after the graph was emptied (warm).
The input is generated from a seed, in the proportions of a university graph: about six triples an
entity, half of them links. Each result is counted in the server and must be the same graph size.
"""

import io
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import count, islice
from pathlib import Path

import neo4j
from measuring import Row, Settings, fresh_graph, profiled, timed, versus

from kgcluster import KnowledgeGraph
from kgcluster.logic.vocabulary import TYPE
from kgcluster.server import LocalStore, ServerOptions, jars

TRIPLES = 1_000_000
N10S = "org.neo4j:neosemantics:5.1.0.0"
VOCABULARY = "http://example.org/campus#"
URI_CONSTRAINT = "CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE"


def department(number: int, rng: random.Random) -> Iterator[str]:
    home = f"http://department{number}.university{number // 15}.example.org"

    def entity(kind: str, index: int, values: list[str], **links: list[str]) -> Iterator[str]:
        subject = f"<{home}/{kind}{index}>"
        yield f"{subject} <{TYPE.name}> <{VOCABULARY}{kind}> .\n"
        for key in values:
            text = f"{kind}{index}" if key == "name" else f"{key} {rng.randrange(10**9)}"
            yield f'{subject} <{VOCABULARY}{key}> "{text}" .\n'
        for relation, targets in links.items():
            yield from (f"{subject} <{VOCABULARY}{relation}> <{home}/{t}> .\n" for t in targets)

    def some(kind: str, total: int, most: int) -> list[str]:
        return [f"{kind}{index}" for index in rng.sample(range(total), rng.randint(1, most))]

    person, unit = ["name", "email", "telephone"], ["Department0"]
    yield from entity("Department", 0, ["name"])
    for index in range(110):
        yield from entity("Course", index, ["name"])
    for index in range(35):
        yield from entity("Professor", index, person, worksFor=unit, teaches=some("Course", 110, 4))
    for index in range(520):
        courses, advisor = some("Course", 110, 6), some("Professor", 35, 1)
        yield from entity("Student", index, person, memberOf=unit, takes=courses, advisor=advisor)
    for index in range(400):
        authors = some("Professor", 35, 1) + some("Student", 520, 2)
        yield from entity("Publication", index, ["name"], author=authors)


def write_triples(path: Path, triples: int, seed: int) -> int:
    """Returns how many of the triples are links."""
    rng = random.Random(seed)
    lines = list(islice((line for number in count() for line in department(number, rng)), triples))
    path.write_text("".join(lines), encoding="utf-8")
    return sum(line.endswith("> .\n") and TYPE.name not in line for line in lines)


def with_kgcluster(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    with KnowledgeGraph(store=store.name) as graph:
        graph.load(path)


def with_rdflib_neo4j(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    import rdflib
    from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig

    driver.execute_query(URI_CONSTRAINT)
    config = Neo4jStoreConfig(
        handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE, batching=True
    )
    graph = rdflib.Graph(store=Neo4jStore(config=config, neo4j_driver=driver))
    graph.parse(path, format="nt")
    graph.close(commit_pending_transaction=True)


def with_n10s(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    driver.execute_query(URI_CONSTRAINT)
    driver.execute_query("CALL n10s.graphconfig.init({handleVocabUris: 'IGNORE'})")
    driver.execute_query("CALL n10s.rdf.import.fetch($url, 'N-Triples')", url=path.as_uri())


Loader = Callable[[LocalStore, neo4j.Driver, Path], None]


def empty(graph: KnowledgeGraph) -> None:
    write = graph.connection.write_in_parts
    write("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 10000 ROWS")
    write("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 10000 ROWS")
    for (name,) in write("SHOW CONSTRAINTS YIELD name"):
        write("DROP CONSTRAINT $name", name=name)


def cold_and_warm(loader: Loader, seed: int) -> Iterator[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "campus.nt")
        links = write_triples(path, TRIPLES, seed)
        plugins = [jars.download(N10S, Path(folder, "jars"))] if loader is with_n10s else []
        with fresh_graph(ServerOptions(heap="2g", plugins=plugins)) as graph:
            driver = graph.connection.driver
            for is_warm in (False, True):
                if is_warm:
                    empty(graph)
                with redirect_stdout(io.StringIO()), profiled():  # rdflib-neo4j prints as it goes
                    took, _ = timed(lambda: loader(graph.store, driver, path))
                found = driver.execute_query("MATCH ()-[r]->() RETURN count(r)").records[0][0]
                if found != links:
                    raise SystemExit(f"{loader.__name__} wrote {found:,} links, not {links:,}")
                yield took


def beside_importers(settings: Settings) -> Iterator[Row]:
    ours = list(cold_and_warm(with_kgcluster, settings.seed))
    for peer, loader in ("rdflib-neo4j", with_rdflib_neo4j), ("n10s", with_n10s):
        theirs = list(cold_and_warm(loader, settings.seed))
        for server, took, their_took in zip(("cold", "warm"), ours, theirs, strict=True):
            yield versus(f"`load` a million triples, {server}", took, peer, their_took)
