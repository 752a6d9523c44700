"""A property graph that kgcluster did not load."""

import datetime

import pytest

from kgcluster import cypher
from kgcluster.errors import GraphStateError, RuleError, UnknownNameError
from kgcluster.graph import batches

FILMS = """
CREATE (alien:Film {title: 'Alien', year: 1979, genres: ['horror', 'space']}),
       (up:Film {title: 'Up', year: 2009, genres: [], out: date('2009-05-29')}),
       (ann:Person {name: 'Ann'}), (:Person {name: 'Twin'}), (twin:Person {name: 'Twin'}),
       (ann)-[:RATED {stars: 5}]->(alien), (ann)-[:RATED {stars: 2}]->(up), (twin)-[:RATED]->(up),
       (nobody:Person)-[:INFERRED_by_me]->(up), (nobody)-[:KG_MINE]->(alien),
       (:Cluster {name: 'mine'})
SET alien.shot = point({x: 1, y: 2})
"""


@pytest.fixture
def films(graph):
    graph.cypher("CREATE CONSTRAINT film FOR (f:Film) REQUIRE f.title IS UNIQUE", write=True)
    graph.cypher(FILMS, write=True)
    return graph


def answers(graph, goal):
    return [tuple(row.values()) for row in graph.query(goal)]


def snapshot(graph):
    return [
        sorted(map(repr, graph.cypher(query)))
        for query in (
            "MATCH (n) RETURN elementId(n), labels(n), properties(n)",
            "MATCH (a)-[r]->(b) RETURN elementId(a), type(r), properties(r), elementId(b)",
            "SHOW INDEXES YIELD name",
            "SHOW CONSTRAINTS YIELD name",
        )
    ]


def test_labels_links_and_properties_are_predicates(films):
    before = films.connection.bookmark()
    assert answers(films, 'Film(X), genres(X, "space")') == [("Alien",)]
    assert answers(films, "Film(X), not genres(X, _)") == [("Up",)]
    assert answers(films, "RATED_stars(P, F, S), S > 3") == [("Ann", "Alien", 5)]
    assert answers(films, 'out(X, D), D > date("2000-01-01")') == [
        ("Up", datetime.date(2009, 5, 29))
    ]
    assert answers(films, "shot_y(X, Y)") == [("Alien", 2.0)]
    assert len(set(answers(films, "Person(X)"))) == 4
    with pytest.raises(UnknownNameError, match="Twin names 2 entities"):
        films.query("RATED('Twin', F)")

    schema = films.schema()
    assert [(c.name, c.count) for c in schema.classes] == [
        ("Person", 4),
        ("Film", 2),
        ("Cluster", 1),
    ]
    assert {"genres": 2, "RATED_stars/3": 2}.items() <= {
        a.name: a.count for a in schema.attributes
    }.items()
    assert films.connection.bookmark() == before


def test_files_laid_over_a_graph_leave_it_as_it_was(films):
    films.clean()
    before = snapshot(films)
    films.load_text(
        "classic('Alien'). budget('Up', 175). "
        "fan(P) :- RATED_stars(P, F, S), S >= 4, classic(F). "
        "age(F, A) :- year(F, Y), A is 2020 - Y.",
        name="overlay",
    )
    assert answers(films, "fan(X)") == [("Ann",)]
    assert answers(films, "age(F, A), budget(F, B)") == [("Up", 11, 175)]
    films.reason()
    films.cluster("Film", k=2)
    assert set(before[0]) < set(snapshot(films)[0])

    films.clean()
    assert snapshot(films) == before


def test_our_own_records_are_never_data(films):
    films.cypher("MATCH (f:Film) SET f.size = 1, f.format = 'wide'", write=True)
    films.cluster("Film", k=2)
    assert answers(films, "size(X, _); format(X, _)") == [("Alien",), ("Up",)]
    assert {row["N"] for row in films.query("name(_, N)")} == {"Ann", "Twin", "mine"}


@pytest.mark.parametrize(
    "odd", ["a`b", "a\\u0060) DETACH DELETE (n", 'it\'s "so"\n\\', "é {x}<<id>>$y"]
)
def test_odd_names_and_values_stay_text(graph, odd):
    from kgcluster.logic.printer import name_text, term_text

    name = cypher.name(odd)
    graph.cypher(
        f"CREATE (a:{name} {{name: $odd, {name}: $odd}})-[:{name}]->(a)", {"odd": odd}, write=True
    )
    assert graph.cypher("MATCH (n) RETURN labels(n) AS labels").rows == [{"labels": [odd]}]

    word, text = name_text(odd), term_text(odd)
    graph.load_text(
        f"{name_text(odd + '!')}(X) :- {word}(X), {word}(X, {word}), {word}(X, {text}).", name="odd"
    )
    goal = f"{name_text(odd + '!')}(X), {word}(X, {word}), {word}(X, {text})"
    assert answers(graph, goal) == [(odd,)]
    assert graph.cypher(graph.compile(goal)).rows == [{"x": odd}]


def test_a_key_of_deleted_data_renames_nothing(graph):
    graph.cypher("CREATE (n {`http://example.org/mass`: 1, masses: 2}) DELETE n", write=True)
    graph.load_text("mass(cat, 4).", name="cats")
    assert answers(graph, "mass(X, M)") == [("cat", 4)]
    assert [attribute.name for attribute in graph.schema().attributes] == ["mass"]
    with graph._knowledge() as knowledge:
        assert knowledge.predicate("mass") == ("mass", 2)
    with pytest.raises(UnknownNameError, match=r"Did you mean mass\?"):
        graph.query("massez(X, M)")


def test_a_newer_format_is_refused(films):
    films.load_text("classic('Alien').", name="overlay")
    films.cypher("MATCH (m:KgMeta) SET m.format = m.format + 1", write=True)
    for command in (films.schema, films.clean, lambda: films.load_text("a(b).", name="new")):
        with pytest.raises(GraphStateError, match="newer kgcluster"):
            command()


def test_only_a_key_that_some_node_has_makes_a_rule_look_misspelt(films):
    films.cypher("CREATE (gone:Film {title: 'Gone', budget: 1}) DELETE gone", write=True)

    films.load_text("dear(X) :- budgets(X, _).", name="ahead of its facts")

    assert answers(films, "dear(X)") == []
    with pytest.raises(RuleError, match="Did you mean genres/2"):
        films.load_text("kind(X) :- genre(X, _).", name="misspelt")


def test_a_network_that_is_read_once_has_its_links_and_their_values_both_ways(graph, monkeypatch):
    graph.cypher(
        "UNWIND range(0, 11) AS n CREATE (p:Peer {id: 'p' + n}) WITH collect(p) AS peers "
        "UNWIND range(0, 11) AS n WITH peers[n] AS from, peers[n % 2] AS to, n "
        "CREATE (from)-[:TRUSTS {level: ['low', 'high'][n % 2]}]->(to)",
        write=True,
    )
    usual = graph.features("Peer")
    monkeypatch.setattr(batches, "ROWS", 5)

    assert graph.features("Peer") == usual
    # Two peers are trusted, one at each level.
    assert [feature.count for feature in usual.features if "level" in feature.name].count(1) == 2
