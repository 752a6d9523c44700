"""Features and labels against Neo4j: what the matrix says is what the Cypher returns."""

import json
import random

import numpy as np
import pytest

from kgcluster.errors import InputError, UnknownNameError
from kgcluster.graph import batches
from kgcluster.graph.features import lifting
from kgcluster.graph.features.builder import Builder
from kgcluster.graph.features.features import Features
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features, table_of
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.concept_rules import as_body
from kgcluster.workflows.labelling import label_tree
from kgcluster.workflows.learners import OVERVIEW

PEOPLE = range(60)
TOPICS = {"science": "all", "art": "all", "optics": "science", "lasers": "optics", "jazz": "art"}


def town():
    draw = random.Random(0)
    facts = [f"broader({topic}, {above})" for topic, above in TOPICS.items()]
    for n in PEOPLE:
        facts += [f"person(p{n})", f'email(p{n}, "{n}@example.org")', f"row(p{n}, {n})"]
        facts += [f"{'adult' if n % 3 else 'minor'}(p{n})", f"zip(p{n}, {10_000 + n % 4})"]
        facts += [f"likes(p{n}, {['lasers', 'jazz', 'optics', 'science', 'art'][n % 5]})"]
        facts += [f'joined(p{n}, date("{2000 + n % 20}-03-{1 + n % 28:02}"))']
        facts += [f"income(p{n}, {draw.uniform(0, 40) + 60 * (n % 2):.3f})"] if n % 10 else []
        facts += [
            f"odd(p{n}, {draw.choice(['1', 'true', '2.5', '7', 'p1', chr(34) + 'x' + chr(34)])})"
        ]
        for friend in draw.sample(PEOPLE, n % 4):
            facts += [f"knows(p{n}, p{friend})", f"known_by(p{friend}, p{n})"]
        for car in range(1 + n % 3):
            facts += [f"owns(p{n}, c{n}_{car})"]
            facts += [f"{kind}(c{n}_{car})" for kind in ("red", "fast") if draw.random() < 0.5]
            facts += [f"bought(p{n}, {draw.choice(['tea', 'jam'])}, {draw.randrange(3)})"]
    return ".\n".join([*facts, "sociable(X) :- knows(X, _).\n"])


@pytest.fixture(scope="module")
def graph(module_graph, tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "town.dl"
    path.write_text(town())
    module_graph.load(path)
    return module_graph


@pytest.fixture(scope="module")
def knowledge(graph):
    return Knowledge(graph.connection, ["broader"])


@pytest.fixture(scope="module")
def scope(knowledge):
    return knowledge.scope("person")


def names(knowledge, scope, **options):
    return pull_features(knowledge, scope, FeatureOptions(**options)).features.names


def holders(table, column):
    return set(table.nodes[table.matrix[:, [column]].nonzero()[0]].tolist())


def returned(graph, cypher):
    return {row[0]["id"] for row in graph.connection.read(cypher)}


def test_every_kind_of_feature_holds_of_what_neo4j_says(knowledge, scope):
    table = pull_features(knowledge, scope, FeatureOptions())
    finer = Builder(OVERVIEW.detail).columns(Layer(table.source, table.nodes))
    table = table_of(knowledge, scope, finer.features)
    assert (table.matrix != finer.matrix).nnz == 0

    one_of_each = {
        (
            feature.family,
            feature.kind,
            feature.concept.__class__,
            feature.name.startswith("odd") and feature.name,
        ): at
        for at, feature in enumerate(table.features)
    }
    for column in {
        *one_of_each.values(),
        *range(0, len(table.features), len(table.features) // 6),
    }:
        feature = table.features[column]
        found = knowledge.instances(as_body(feature.concept, scope))
        assert set(found.tolist()) == holders(table, column), feature.name


def test_stored_features_give_the_same_columns_for_other_entities(knowledge, scope):
    table = pull_features(knowledge, scope, FeatureOptions(depth=2))
    stored = Features.from_json(json.loads(json.dumps(table.features.to_json())))

    again = table_of(knowledge, table.nodes[::7], stored)

    assert (again.matrix != table.matrix[::7]).nnz == 0
    assert again.features.names == table.features.names


def test_the_order_of_the_nodes_plays_no_part(knowledge, scope):
    table = pull_features(knowledge, scope, FeatureOptions(depth=2))
    other = pull_features(knowledge, table.nodes[::-1], FeatureOptions(depth=2))

    assert (other.ids, other.features.names) == (table.ids, table.features.names)
    assert (other.matrix != table.matrix).nnz == 0


def test_defaults_keep_what_tells_and_drop_what_does_not(graph):
    committee = graph.features("person", hierarchies=["broader"])
    counts = {feature.name: feature.count for feature in committee.features}

    assert (counts["adult"], counts["zip is 10002"], counts["likes optics"]) == (40, 15, 24)
    assert counts["income ≥ 50"] == 30
    assert not {"person", "likes all"} & counts.keys()
    assert committee.left_out == {"email": "names", "row": "row numbers"}
    assert sum(family.share for family in committee.families) == pytest.approx(1, abs=1e-4)
    assert counts["knows a person"] == 45
    assert "a person is known by it" not in counts


def test_exclude_reaches_rules_and_every_depth(knowledge, scope):
    def reading(**options):
        features = pull_features(knowledge, scope, FeatureOptions(depth=2, **options)).features
        return {predicate.name for predicate in features.predicates}

    assert reading() - reading(exclude=["knows", "red"]) == {"knows", "sociable", "red"}


def test_only_takes_families_and_predicates(knowledge, scope):
    kept = names(knowledge, scope, only=["classes", "zip"])

    assert kept == ["adult", "minor", "sociable", *(f"zip is {10_000 + n}" for n in range(4))]
    with pytest.raises(UnknownNameError, match=r"income.*families"):
        names(knowledge, scope, only=["incme"])
    with pytest.raises(InputError, match="depth"):
        FeatureOptions(depth=9)


def test_a_path_adds_the_features_of_what_it_leads_to(knowledge, scope):
    added = set(names(knowledge, scope, paths=["knows"])) - set(names(knowledge, scope))

    assert "knows a person who likes jazz" in added
    assert all(name.startswith("knows") for name in added)


@pytest.mark.parametrize(
    "shortcut",
    [(batches, "ROWS", 7), (lifting, "_RARE", 100)],
    ids=["links turned round, not read twice", "rows for a relation's subjects alone"],
)
def test_the_ways_of_large_graphs_give_the_same_features(knowledge, monkeypatch, shortcut):
    def pulled():
        scope = knowledge.scope("person(X); owns(_, X)")
        table = pull_features(knowledge, scope, FeatureOptions(only=["knows", "owns"], depth=2))
        return table.ids, table.features.names, table.matrix.toarray().tolist()

    usual = pulled()
    monkeypatch.setattr(*shortcut)

    assert pulled() == usual


def test_terms_can_be_narrowed(knowledge, scope):
    def terms(**options):
        return {name.split()[-1] for name in names(knowledge, scope, only=["terms"], **options)}

    assert terms() == set(TOPICS)
    assert terms(under=["science"]) == {"optics", "lasers"}
    assert terms(slim="broader(X, all)") == {"science", "art"}


@pytest.mark.parametrize("count", [1, 2])
def test_tiny_classes(graph, count):
    committee = graph.features("person", entities=[f"p{n}" for n in range(count)])

    assert (committee.entities, committee.nothing_known) == (count, 0)


@pytest.mark.parametrize("learner", ["search", "lgg"])
def test_the_cypher_of_each_label_reproduces_its_scores(graph, knowledge, scope, learner):
    table = pull_features(knowledge, scope, FeatureOptions())
    number = np.array([int(key[1:]) for key in table.keys])
    leaf = np.where(number % 3 == 0, 1, np.where((number % 2 == 1) | (number % 7 == 0), 3, 4))
    leaf[number == 59] = -1
    ids = [f"town-1/{node}" for node in range(5)]

    parent = np.array([-1, 0, 0, 2, 2])
    by_node = dict(label_tree(knowledge, scope, table, parent, leaf, ids, learner))
    labelled = [by_node[node] for node in range(len(parent))]

    for (label, *_), leaves in zip(labelled, [[1, 3, 4], [1], [3, 4], [3], [4]], strict=True):
        members, found = (
            set(np.array(table.ids)[np.isin(leaf, leaves)]),
            returned(graph, label.cypher),
        )
        assert label.precision == len(members & found) / len(found)
        assert label.recall == len(members & found) / len(members)
    assert [each.label.text for each in labelled[:3]] == ["person", "minor", "adult"]
    assert labelled[1].enriched[0].name == "minor"
    assert learner == "lgg" or labelled[3].twin.text.startswith("income ≥ 50")


def learnt(graph, goal, **options):
    positive = {row["X"] for row in graph.query(goal)}
    return positive, graph.learn(positive, among="person", **options)


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        ("owns(X, C), red(C), fast(C)", "owns something that is red and fast"),
        ("income(X, I), I >= 20, I < 80", "20 ≤ income < 80"),
        (
            "knows(X, Y), knows(Y, Z), minor(Z)",
            "knows a person who knows a person who is a minor",
        ),
    ],
)
def test_learn_recovers_a_definition(graph, goal, text):
    positive, label = learnt(graph, goal)

    assert (label.text, label.f1, label.weak) == (text, 1, False)
    assert returned(graph, label.cypher) == positive


def test_learn_says_when_it_found_nothing_and_when_it_found_too_much(graph):
    assert "chance" in graph.learn(random.Random(1).sample([f"p{n}" for n in PEOPLE], 20)).notes[0]
    assert "--exclude minor" in learnt(graph, "minor(X)")[1].notes[0]


def test_learn_from_files_gives_a_rule_that_loads(graph, bare_cli, tmp_path):
    examples, rule = tmp_path / "examples.pl", tmp_path / "rule.dl"
    examples.write_text("".join(f"{'pos' if n % 3 else 'neg'}(adult(p{n})).\n" for n in PEOPLE))

    label = bare_cli("learn", "--positive", examples, "--as", "grown", "--json").json

    assert "adult" not in label["datalog"]
    assert (label["precision"], label["recall"]) == (1, 1)
    rule.write_text(label["datalog"])
    graph.load(rule)
    assert {row["X"] for row in graph.query("grown(X)")} == {f"p{n}" for n in PEOPLE if n % 3}
    graph.unload(str(rule))


@pytest.mark.parametrize(
    ("positive", "negative", "cause"),
    [
        (["p1", "p2"], ["p2"], "both positive and negative"),
        (["p1", "q1", "q2"], ["p2"], "2 of 3 names match no entity"),
        ([], ["p2"], "lists no entities"),
        (["p1"], [], "lists no entities"),
    ],
)
def test_learn_refuses_bad_examples(graph, positive, negative, cause):
    with pytest.raises(InputError, match=cause):
        graph.learn(positive, negative)
