"""Graphs that the real n10s plugin and rdflib-neo4j wrote."""

import itertools
import random

import pytest

from kgcluster import KnowledgeGraph
from kgcluster.server import LocalStore, ServerOptions, jars

N10S = "org.neo4j:neosemantics:5.1.0.0"
PREFIXES = """@prefix : <http://example.org/zoo#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
ONTOLOGY = f"""{PREFIXES}
:Animal a owl:Class . :Fish a owl:Class ; rdfs:subClassOf :Animal .
:Bird a owl:Class ; rdfs:subClassOf :Animal . :Owl a owl:Class ; rdfs:subClassOf :Bird .
:eats a owl:ObjectProperty .
:hunts a owl:ObjectProperty ; rdfs:subPropertyOf :eats ; rdfs:range :Animal .
:FishEater a owl:Class ;
  owl:equivalentClass [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Fish ] .
:inside a owl:ObjectProperty, owl:TransitiveProperty .
"""
FACTS = f"""{PREFIXES}
:hedy a :Owl ; :hunts :mouse, :trout ; :weight 2 ; :inside :barn . :trout a :Fish .
:barn :inside :farm .
"""
MODES = [
    {"handleVocabUris": names, "handleRDFTypes": types, "handleMultival": values}
    for names, (types, values) in zip(
        ["SHORTEN", "IGNORE", "MAP", "KEEP"] * 3,
        itertools.cycle(
            [("LABELS", "ARRAY"), ("NODES", "OVERWRITE"), ("LABELS_AND_NODES", "ARRAY")]
        ),
        strict=False,
    )
] + [{"handleVocabUris": "IGNORE", "applyNeo4jNaming": True}]


@pytest.fixture(scope="module")
def n10s_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("n10s")
    plugin = jars.download(N10S, folder / "jars")
    store = LocalStore(folder / "store", ServerOptions(release="5.26", heap="1g", plugins=[plugin]))
    with KnowledgeGraph(store=store) as graph:
        unique = "CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE"
        graph.cypher(unique, write=True)
    yield store
    store.stop()


@pytest.fixture
def n10s(n10s_store):
    with KnowledgeGraph(store=n10s_store) as graph:

        def imported(config, *steps):
            graph.cypher("MATCH (n) DETACH DELETE n", write=True)
            graph.cypher("CALL n10s.graphconfig.init($config)", {"config": config}, write=True)
            for importer, text in steps:
                call = f"CALL n10s.{importer}.import.inline($text, 'Turtle')"
                assert (
                    graph.cypher(call, {"text": text}, write=True)[0]["terminationStatus"] == "OK"
                )
            return graph

        yield imported


def answers(graph, goal):
    return [" ".join(str(v).rpartition("#")[2] for v in row.values()) for row in graph.query(goal)]


def check_zoo(graph):
    assert answers(graph, "Animal(X)") == ["hedy", "mouse", "trout"]
    assert answers(graph, "FishEater(X), weight(X, W), inside(X, farm)") == ["hedy 2"]


@pytest.mark.parametrize("config", MODES, ids=lambda config: "-".join(map(str, config.values())))
def test_every_mode_of_rdf_import(n10s, config):
    check_zoo(n10s(config, ("rdf", ONTOLOGY + FACTS)))


@pytest.mark.parametrize("names", ["SHORTEN", "IGNORE", "KEEP"])
def test_onto_and_skos_imports_beside_plain_facts(n10s, names):
    habitats = f"""{PREFIXES} :woods a skos:Concept ; skos:broader :land . :land a skos:Concept .
    :wild a skos:Concept ; skos:narrower :land ."""
    facts = FACTS + ":hedy :livesIn :woods ."
    graph = n10s({"handleVocabUris": names}, ("onto", ONTOLOGY), ("skos", habitats), ("rdf", facts))
    check_zoo(graph)
    assert answers(graph, "livesIn(X, H), is_or_under(H, wild)") == ["hedy woods"]


def test_the_same_clusters_whoever_loaded_the_file(n10s, graph, tmp_path):
    rng = random.Random(0)
    text = ONTOLOGY + "".join(
        f":a{n} a :{['Owl', 'Fish', 'Bird'][n % 3]} ; :weight {rng.randint(1, 9) * (n % 3 + 1)} ; "
        f':hunts :a{rng.randrange(12)} ; :colour "{rng.choice("rgb")}", "{"xyz"[n % 3]}" ; '
        f':inside :pen{n % 4} ; rdfs:label "animal {n}"@en .\n'
        for n in range(60)
    )
    (tmp_path / "zoo.ttl").write_text(text)
    graph.load(tmp_path / "zoo.ttl")
    theirs = n10s({"handleVocabUris": "KEEP", "handleMultival": "ARRAY"}, ("rdf", text))

    def outline(source):
        clusters = source.cluster("Animal", k=5).to_json()["clusters"]
        return [(each.get("members"), each["label"]["text"]) for each in clusters]

    assert outline(theirs) == outline(graph)


@pytest.mark.parametrize("strategy", ["IGNORE", "KEEP", "SHORTEN"])
def test_rdflib_neo4j(graph, strategy):
    import rdflib
    import rdflib_neo4j

    config = rdflib_neo4j.Neo4jStoreConfig(
        handle_vocab_uri_strategy=rdflib_neo4j.HANDLE_VOCAB_URI_STRATEGY[strategy],
        custom_prefixes={"zoo": "http://example.org/zoo#"},
    )
    triples = rdflib.Graph(
        store=rdflib_neo4j.Neo4jStore(config, neo4j_driver=graph.connection.driver)
    )
    triples.parse(data=ONTOLOGY + FACTS, format="turtle")
    triples.close(commit_pending_transaction=True)
    check_zoo(graph)
