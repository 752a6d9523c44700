"""Freshness, refusals, limits, proofs and hints, as a user meets them."""

from dataclasses import replace
from unittest.mock import patch

import pytest

from kgcluster.errors import LimitError, ReadOnlyError, RuleError, UnknownNameError
from kgcluster.graph.knowledge import Knowledge

FAMILY = """\
parent(ann, bob). parent(bob, cy). parent(bob, di). age(ann, 70). age(bob, 45). age(cy, 12).
grandparent(X, Z) :- parent(X, Y), parent(Y, Z).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).
adult(X) :- age(X, A), A >= 18.
childless(X) :- parent(_, X), not parent(X, _).
"""


def answers(graph, goal, **options):
    return [tuple(row.values()) for row in graph.query(goal, **options)]


def inferred(graph):
    query = "MATCH ()-[r]->() WHERE r._inferred IS NOT NULL RETURN elementId(r) AS id, r._inferred"
    return sorted(row["id"] for row in graph.cypher(query))


def test_answers_follow_every_change(graph):
    graph.load_text(FAMILY, name="family")
    assert graph.reason().newly_derived == 6
    assert graph.reason().newly_derived == 0

    graph.load_text("parent(cy, ed).", name="more")
    assert answers(graph, "childless(X)") == [("di",), ("ed",)]
    graph.unload("more")
    assert answers(graph, "childless(X)") == [("cy",), ("di",)]

    # Edits made behind our back that keep every count, and every sum of ids, as it was.
    graph.cypher(
        "MATCH (a {id: 'ann'})-[r:parent]->(b), (b)-[s:parent]->(c {id: 'cy'}) DELETE r, s "
        "CREATE (a)-[:parent]->(c), (b)-[:parent]->(b) SET c.age = 45, b.age = 12",
        write=True,
    )
    assert answers(graph, "grandparent(X, Y)") == [("bob", "bob"), ("bob", "di")]
    assert answers(graph, "adult(X)") == [("ann",), ("cy",)]

    graph.cypher("MATCH ({id: 'ann'})-[r:INFERRED_adult]->() DELETE r", write=True)
    assert answers(graph, "adult(X)") == [("ann",), ("cy",)]

    graph.load_text("parent(ann, bob).", name="family")
    graph.reason()
    assert inferred(graph) == []


def test_only_what_a_goal_needs_is_derived_and_closures_are_walked(graph):
    graph.load_text(FAMILY, name="family")
    assert answers(graph, "ancestor(ann, Y)", write=False) == [("bob",), ("cy",), ("di",)]
    assert inferred(graph) == []

    with pytest.raises(ReadOnlyError, match="--asserted-only"):
        graph.query("adult(X)", write=False)
    assert answers(graph, "adult(X)", write=False, asserted_only=True) == []

    assert (
        answers(graph, "adult(X)")
        == answers(graph, "adult(X)", write=False)
        == [("ann",), ("bob",)]
    )
    assert len(inferred(graph)) == 2


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("parent(X, _), N = count { Y : ancestor(X, Y) }", [("ann", 3), ("bob", 2)]),
        ("S = sum { A, P : age(P, A) }, M = max { A : age(_, A) }", [(127, 70)]),
        ("age(cy, A), B is A / 8, C is A // 5, D is -7 mod 3, E is A / 4", [(12, 1.5, 2, 2, 3)]),
        ("age(X, A), B is A / 0", []),
        ("(adult(X); childless(X)), not age(X, 45)", [("ann",), ("cy",), ("di",)]),
        ("parent(X, Y), parent(X, Z), Y < Z", [("bob", "cy", "di")]),
        ("grandparent(ann, di)", [()]),
        ("age(X, _), not ancestor(bob, X), not (parent(X, Y), ancestor(Y, di))", [("bob",)]),
        (
            "age(X, A), age(Y, A), S = sum { B : age(Z, B), ancestor(Z, cy) }, ancestor(Y, bob)",
            [("ann", 70, "ann", 115)],
        ),
    ],
)
def test_a_goal_and_its_printed_cypher_give_the_same_answers(graph, goal, expected):
    graph.load_text(FAMILY, name="family")
    assert answers(graph, goal) == expected
    pasted = [tuple(row.values()) for row in graph.cypher(graph.compile(goal))]
    assert sorted(pasted) == [row or (True,) for row in expected]


def test_a_proof_goes_down_to_asserted_facts(cli, tmp_path):
    (tmp_path / "family.dl").write_text(
        FAMILY + "elder(X) :- adult(X), ancestor(X, cy), not childless(X)."
    )
    cli("load", tmp_path / "family.dl")
    lines = cli("query", "--proof", "elder(ann)").stdout.splitlines()
    assert [line.split(":")[0].split("   ")[-2:] for line in lines] == [
        ["elder(ann)", "family.dl"],
        ["├─ adult(ann)", "family.dl"],
        ["│  ├─ age(ann, 70)", "asserted"],
        ["│  └─ 70 >= 18", "checked"],
        ["├─ ancestor(ann, cy)", "family.dl"],
        ["│  ├─ parent(ann, bob)", "asserted"],
        ["│  └─ parent(bob, cy)", "asserted"],
        ["└─ not childless(ann)", "checked"],
    ]
    assert "family.dl:7: elder(X) :- adult(X)" in lines[0]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("win(X) :- parent(X, Y), not win(Y).", r"bad:1: win/1 is recursive through negation"),
        ("a(X) :- b(X).\nb(X) :- age(X, N), N = count { Y : a(Y) }.", r"bad:2: b/1 .* aggregation"),
        ("old(X) :- parnet(X, _).", r"(?s)bad:1: the rule uses parnet/2.*Did you mean parent/2"),
        ("old(X) :- parent(X).", r"(?s)uses parent/1.*Did you mean parent/2"),
    ],
)
def test_bad_rules_are_refused_and_nothing_is_written(graph, rules, message):
    graph.load_text(FAMILY, name="family")
    with pytest.raises(RuleError, match=message):
        graph.load_text(rules + " fact(new).", name="bad")
    assert graph.schema().sources == ["family"]


def test_a_misspelt_goal_gets_the_nearest_name(graph):
    graph.load_text(FAMILY, name="family")
    with pytest.raises(UnknownNameError, match="Did you mean ancestor"):
        graph.query("ancester(X, Y)")


@pytest.mark.parametrize(
    ("step", "limits", "message"),
    [
        ("X + 1", {"max_rounds": 5}, "5 rounds"),
        ("X + 1", {"max_facts": 3}, "3 derived facts"),
        ("X * X", {}, "past 64 bits"),
    ],
)
def test_a_runaway_derivation_stops_and_cleans_up(graph, step, limits, message):
    graph.load_text(f"n(2).\nn(Y) :- n(X), Y is {step}.", name="count")
    graph.limits = replace(graph.limits, **limits)
    with pytest.raises(LimitError, match=f"count:2: .*{message}"):
        graph.query("n(X)")
    assert graph.cypher("MATCH (f:KgFact) RETURN f.arg1 AS n").rows == [{"n": 2}]


def test_a_constant_of_the_wrong_kind_gets_a_hint(graph, caplog):
    graph.load_text('colour(car, "red"). owner(car, ann). size(car, 5).', name="cars")
    for goal, hint in [
        ("colour(X, red)", 'the text, written "red"'),
        ('owner(X, "ann")', "the entity, written ann"),
        ('size(X, "5")', "the number, written 5"),
        ("owner(X, nobody)", "No entity is called nobody"),
    ]:
        assert answers(graph, goal) == []
        assert hint in caplog.text


def test_true_is_not_one(graph):
    graph.load_text(
        "a(x, 1). b(x, true). c(V, X) :- a(X, V), X != y. c(V, X) :- b(X, V), X != y.", name="kb"
    )
    assert sorted(repr(row["V"]) for row in graph.query("c(V, x)")) == ["1", "True"]


def test_cypher_is_read_only_unless_asked(cli):
    refused = cli("cypher", "CREATE (:Thing {name: 'one'})")
    assert (refused.exit_code, "--write" in refused.stderr) == (1, True)
    assert cli("cypher", "--write", "CREATE (t:Thing {name: 'two'}) RETURN t", "--json").json == [
        {"t": "two"}
    ]
    assert cli("cypher", "MATCH (n) RETURN count(n) AS nodes", "--json").json == [{"nodes": 1}]


def test_many_predicates_without_facts_get_a_few_warnings(graph, caplog):
    graph.load_text("p0(a). " + " ".join(f"q(X) :- p{n}(X)." for n in range(21)), name="rules")

    assert len(graph.query("q(X)")) == 1
    assert caplog.text.count("never true") == 5
    assert "15 more" in caplog.text


def test_predicates_without_facts_cost_no_query_each(graph):
    def queries_with(undefined):
        rules = " ".join(f"q(X) :- p{n}(X)." for n in range(1 + undefined))
        graph.load_text(f"p0(a). is_a(b, c). likes(a, b). {rules}", name="rules")
        with patch.object(graph.connection, "read", wraps=graph.connection.read) as read:
            assert graph.query("q(X)").rows == [{"X": "a"}]
        return read.call_count

    assert queries_with(40) == queries_with(2)


def test_a_reader_never_sees_facts_that_no_longer_follow(graph):
    graph.load_text("p(a). q(a). r(X) :- p(X), q(X). s(X) :- p(X), not p(X).", name="rules")
    graph.reason()
    graph.cypher("MATCH (n:q) REMOVE n:q CREATE (:q)", write=True)

    with graph.connection.without_writes():
        knowledge = Knowledge(graph.connection)
        found = [len(knowledge.instances(knowledge.scope(name))) for name in "rsr"]

    assert found == [0, 0, 0]
