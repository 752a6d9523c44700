"""The graph is a function of the set of loaded sources, whatever happened before."""

import datetime
import os
import random

import pytest
import rdflib

from kgcluster.errors import GraphStateError, InputError, RuleError, UnknownNameError
from kgcluster.graph.batches import send_all
from kgcluster.graph.connection import Connection, ServerMemoryError

PREFIXES = "@prefix : <http://e.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
SNAPSHOT = """
MATCH (n) WHERE NOT (n:KgMeta OR n:KgBlob)
RETURN elementId(n) AS node, labels(n) AS labels, properties(n) AS properties,
       [(n)-[r]->(m) | [type(r), properties(r), coalesce(m.id, m.name)]] AS links
"""


def snapshot(connection):
    """Everything in the graph, with predicates for tokens and names for source ids."""
    records = connection.read(SNAPSHOT)
    of = {
        label: [record["properties"] for record in records if label in record["labels"]]
        for label in ("KgName", "KgSource")
    }
    sources = {source["id"]: source["name"] for source in of["KgSource"]}
    spaces = {"fact": "label", "marker": "link"}
    meanings = {
        (spaces.get(name["storage"], name["storage"]), name["token"]): name["predicate"]
        + name["kind"]
        for name in of["KgName"]
    }

    def plain(properties, hidden=("_said", "token")):
        return sorted(
            (
                meanings.get(("property", key), key),
                repr(
                    sorted(map(sources.get, v))
                    if key == "_sources"
                    else sorted(v)
                    if isinstance(v, list)
                    else v
                ),
            )
            for key, v in properties.items()
            if key not in hidden
        )

    return sorted(
        (
            sorted(meanings.get(("label", label), label) for label in labels),
            plain(properties, ("id",)) if "KgSource" in labels else plain(properties),
            sorted(
                (meanings.get(("link", kind), kind), plain(said), end) for kind, said, end in links
            ),
        )
        for _, labels, properties, links in records
    )


def answers(graph, goal):
    return {tuple(row.values()) for row in graph.query(goal).to_json()}


def random_source(rng, name):
    def some(line, most=4):
        return "".join(
            line(*rng.choices("abcd", k=2), rng.randrange(3)) for _ in range(rng.randint(1, most))
        )

    if name.endswith(".ttl"):
        triple = ":{} a :C{n}; :p :{} ; :v {n}, 'x{n}', '2020-01-{n}1'^^xsd:date, "
        triple += "'2020-01-01T1{n}:00:00+01:00'^^xsd:dateTime; :name 'N{n}'; :q [ :v {n} ] .\n"
        return PREFIXES + some(lambda x, y, n: triple.format(x, y, n=n), most=2)
    if name.endswith(".dl"):
        return some(lambda x, y, n: f"c{n}({x}). p({x}, {y}). v({y}, {n}). t({x}, {y}, {n}).\n")
    if name == "kinds.csv":
        return "kindID,size\n" + "".join(
            f"{key},{rng.randrange(3)}\n" for key in rng.sample("123", 2)
        )
    if name == "things.csv":
        return "id,kindID\n" + "".join(f"{key},{rng.choice('123')}\n" for key in "78")
    return "from,to,w\n" + some(lambda x, y, n: f"{x},{y},{n}\n")


class Interruption(BaseException):
    pass


def interrupt(monkeypatch, after, command, *arguments):
    """Run the command, and stop it before its write number `after`. Tells whether it stopped."""
    writes, real = iter(range(after)), Connection.transaction

    def counted(connection, steps):
        if next(writes, None) is None:
            raise Interruption
        return real(connection, steps)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "transaction", counted)
        try:
            command(*arguments)
        except Interruption:
            return True
    return False


@pytest.mark.parametrize("seed", range(int(os.environ.get("KGCLUSTER_SOAK", "2"))))
def test_any_history_gives_the_graph_of_one_load(graph, connection, write, monkeypatch, seed):
    rng = random.Random(seed)
    names = ["a.ttl", "b.ttl", "a.dl", "b.dl", "kinds.csv", "things.csv", "net.csv"]
    loaded = {}
    for _ in range(14):
        name = rng.choice(names)
        if name in loaded and rng.random() < 0.3:
            command, path = graph.unload, loaded.pop(name)
        else:
            command, path = graph.load, write(name, random_source(rng, name))
            loaded[name] = path
        if interrupt(monkeypatch, rng.randrange(30), command, path):
            command(path)
    after_history = snapshot(connection)
    graph.unload(*loaded.values())
    assert connection.read("MATCH (n) WHERE NOT n:KgMeta RETURN n") == []
    graph.load(*loaded.values())
    assert snapshot(connection) == after_history


def test_half_a_load_is_never_shown_and_repeating_it_repairs_it(graph, write, monkeypatch):
    graph.load(write("a.dl", "p(a, b)."))
    more = write("b.dl", "p(b, c).")
    assert interrupt(monkeypatch, 6, graph.load, more)
    with pytest.raises(GraphStateError, match=r"b\.dl"):
        graph.query("p(X, Y)")
    graph.load(more)
    assert answers(graph, "p(X, Y)") == {("a", "b"), ("b", "c")}


def test_loading_twice_writes_nothing(graph, connection, write):
    files = write("a.ttl", PREFIXES + ":a :p [ :v 1 ] ."), write("b.dl", "q(X) :- p(X, _). r(a).")
    graph.load(*files)
    before = connection.bookmark()
    assert [source.status for source in graph.load(*files).sources] == ["unchanged"] * 2
    assert connection.bookmark() == before


def test_an_edited_file_replaces_its_facts_and_rules_and_shared_facts_stay(graph, write):
    graph.load(write("a.dl", "p(a). p(b). q(X) :- p(X)."), write("b.dl", "p(b)."))
    graph.load(write("a.dl", "p(c). r(d). q(X) :- r(X)."))
    assert answers(graph, "p(X)") == {("b",), ("c",)}
    assert answers(graph, "q(X)") == {("d",)}


def test_names_join_in_any_order_and_part_again(graph, write):
    graph.load(write("habits.dl", "sleeps(tom)."))
    result = graph.load(write("cats.ttl", PREFIXES + ":tom a :Cat ."))
    assert [source.status for source in result.sources] == ["loaded", "relinked"]
    assert answers(graph, "sleeps(X), Cat(X)") == {("http://e.org/tom",)}
    graph.unload("cats.ttl")
    assert answers(graph, "sleeps(X)") == {("tom",)}


def test_all_values_of_a_property_survive_whatever_their_types(graph, connection, write):
    values = """1, 2.5, true, "x", "y", "z"@de, "2020-01-31"^^xsd:date, "P1Y"^^xsd:duration,
        9007199254740993, 99999999999999999999"""
    graph.load(write("a.ttl", PREFIXES + f":a :v {values} ."))
    found = [row["V"] for row in graph.query("v(a, V)").to_json()]
    expected = [1.0, 2.5, True, "x", "y", "z", datetime.date(2020, 1, 31), "P1Y", 9007199254740993]
    assert sorted(map(str, found)) == sorted(map(str, [*expected, "99999999999999999999"]))


def test_a_refused_load_writes_nothing(graph, connection, write):
    good = write("good.dl", "parent(a, b).")
    with pytest.raises(RuleError, match="parnet"):
        graph.load(good, write("bad.dl", "q(X) :- parnet(X, _)."))
    with pytest.raises(UnknownNameError, match="No loaded source"):
        graph.unload("good.dl")
    assert connection.read("MATCH (n) RETURN n") == []


def test_few_matches_stop_the_load_in_either_order(graph, write):
    rows = (f"D\tS{n}\tG{n}\t\tGO:{n}\tr\tIDA\t\tP\t\t\tgene\tt\t1\tD\n" for n in range(5))
    files = [write("a.gaf", "".join(rows)), write("a.obo", "[Term]\nid: GO:1\n")]
    for first, second in (files, files[::-1]):
        graph.load(first)
        with pytest.raises(InputError, match=r"only 1 of 5 terms.*--keep-unmatched"):
            graph.load(second)
        graph.load(second, keep_unmatched=True)
        graph.unload(*files)


def test_facts_about_the_users_nodes_leave_those_nodes_as_they_were(graph, connection, write):
    connection.write("CREATE (:Person {name: 'ann'})-[:knows]->(:Person {name: 'bob'})")
    before = snapshot(connection)
    graph.load(write("a.dl", "Person(cy). vip(ann). knows(ann, cy). knows(cy, di). age(bob, 7)."))
    theirs = connection.read("MATCH (n:Person) RETURN labels(n), properties(n) ORDER BY n.name")
    assert [list(row) for row in theirs] == [[["Person"], {"name": n}] for n in ("ann", "bob")]
    assert len(connection.read("MATCH ()-[r:knows]->() RETURN r")) == 1
    assert len(answers(graph, "vip(X), knows(X, Y), Person(Y)")) == 2
    assert len(answers(graph, "age(bob, N)")) == 1
    graph.unload("a.dl")
    assert snapshot(connection) == before


def test_a_value_that_the_user_changed_does_not_upset_the_next_load(graph, connection, write):
    graph.load(write("a.dl", 'age(tom, 3). born(tom, date("2020-01-31")).'))
    connection.write("MATCH (n:KgEntity) SET n.age = 'old', n.born = point({x: 1, y: 2})")
    graph.load(write("b.dl", "age(tom, 4)."))
    assert answers(graph, "age(tom, N)") == {(4,)}


def test_unload_keeps_what_the_user_added(graph, connection, write):
    graph.load(write("a.dl", "cat(tom). cat(kit). age(tom, 3)."))
    connection.write("MATCH (n:cat {id: 'tom'}) SET n.note = 'mine' CREATE (:Vet)-[:TREATS]->(n)")
    result = graph.unload("a.dl")
    assert (result.entities_removed, result.entities_kept) == (1, 1)
    (tom,) = connection.read("MATCH (:Vet)-->(n) RETURN labels(n), n.name, n.age, n.note")
    assert list(tom) == [["KgEntity"], "tom", None, "mine"]


@pytest.mark.parametrize(
    "name",
    [
        "a`b",
        "a\\u0060) DETACH DELETE n //",
        'it\'s "so"',
        "$x",
        "id",
        "_sources",
        "KgRun",
        "KG_ARG1",
        "INFERRED_x",
        "x" * 3000,
    ],
    ids=lambda name: name[:8],
)
def test_any_name_is_only_a_name(graph, connection, name):
    iri = "urn:" + name
    triples = rdflib.Graph()
    node = rdflib.URIRef(iri)
    for predicate, target in ((rdflib.RDF.type, node), (node, node), (node, rdflib.Literal(name))):
        triples.add((node, predicate, target))
    graph.load(triples, name=name)
    quoted = "'" + iri.replace("\\", "\\\\").replace("'", "\\'") + "'"
    assert answers(graph, f"{quoted}(X), {quoted}(X, Y)") == {(iri, iri), (iri, name)}
    graph.unload(name)
    assert connection.read("MATCH (n) WHERE NOT n:KgMeta RETURN n") == []


def test_a_batch_that_is_too_large_for_the_server_is_halved():
    def send(batch):
        if len(batch) > 2:
            raise ServerMemoryError
        return list(batch)

    assert list(send_all([range(9)], send)) == [list(range(9))]


def test_the_commands_say_what_was_read_skipped_and_matched(cli, write):
    kinds = write("kinds.csv", "kindID;title\n1;Tea\n")
    things = write("things.csv", "id,kindID\n7,1\n8,2\n9,1,1\n")
    refused = cli("load", kinds, things)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "things.csv:4" in refused.stderr
    printed = cli("load", kinds, things, "--skip-bad").stdout
    assert "loaded things.csv (table): 4 facts, 4 entities" in printed
    assert "1 of 2 values of kindID are ids of kinds (not 2)" in printed
    assert "skipped rows that do not have 2 cells: 1 (line 4)" in printed
    assert cli("load", kinds, "--type", "title").exit_code == 2
    assert cli("unload", "things.csv", "--json").json["entities_removed"] == 3


def test_two_files_of_one_name_are_two_sources(graph, write):
    result = graph.load(write("x/a.dl", "p(a)."), write("y/a.dl", "p(b)."))
    assert [source.name for source in result.sources] == ["x/a.dl", "y/a.dl"]
    with pytest.raises(UnknownNameError, match="more of the path"):
        graph.unload("a.dl")
    graph.unload("x/a.dl")
    assert answers(graph, "p(X)") == {("b",)}


def test_a_hierarchy_is_recorded_and_a_misspelt_one_is_pointed_out(cli, write):
    places = write("places.dl", "inside(a, b). inside(b, c).")
    assert "Did you mean inside?" in cli("load", places, "--hierarchy", "insid").stderr
    assert cli("load", places, "--hierarchy", "inside").stderr == ""
    assert {row["X"] for row in cli("query", "is_or_under(X, c)", "--json").json} == set("abc")
