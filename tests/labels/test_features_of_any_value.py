"""A graph that kgcluster did not load, with every kind of value that Neo4j holds."""

import datetime

import numpy as np
import pytest

from kgcluster.graph.features.cuts import cuts_of
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features, table_of
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.concept_rules import as_body

SHOPS = """
CREATE (hub:Chain {name: 'Acme'}), (other:Chain {name: 'Acme'})
WITH hub, other UNWIND range(0, 39) AS n
CREATE (shop:Shop {
  open: n % 2 = 0, tags: ['a', 'b', 'c'][n % 3..], place: point({x: n * 1.5, y: n % 7}),
  built: datetime({year: 1990 + n, timezone: 'Europe/Paris'}), opens: localtime({hour: n % 12}),
  lease: duration({days: n}), size: [0.0 / 0.0, 1.0 / 0.0, 1, 1.0, 2.5, 40, 41][n % 7],
  embedding: [i IN range(1, 64) | sin(n * i)], `odd ``name`: toString(n % 2)
})
CREATE (shop)-[:PART {share: n % 5 * 0.25}]->(hub)
FOREACH (_ IN CASE WHEN n < 9 THEN [1] END | CREATE (shop)-[:PART {share: 0.5}]->(other))
"""


@pytest.fixture(scope="module")
def graph(module_graph):
    module_graph.connection.write(SHOPS)
    return module_graph


def test_each_attribute_holds_of_what_neo4j_says(graph):
    knowledge = Knowledge(graph.connection)
    scope = knowledge.scope("Shop")
    table = pull_features(knowledge, scope, FeatureOptions())

    read = {predicate.name for predicate in table.features.predicates}
    assert read >= {"open", "tags", "place_x", "built", "opens", "size", "odd `name", "PART_share"}
    assert table.left_out == {"embedding": "a vector", "lease": "not comparable"}
    assert (table_of(knowledge, scope, table.features).matrix != table.matrix).nnz == 0
    for column in {feature.attribute: at for at, feature in enumerate(table.features)}.values():
        found = knowledge.instances(as_body(table.features[column].concept, scope))
        holders = table.nodes[table.matrix[:, [column]].nonzero()[0]]
        assert sorted(found) == sorted(holders), table.features[column].name


def test_a_write_during_the_pull_is_seen_whole(graph, monkeypatch):
    knowledge = Knowledge(graph.connection)
    read, writes = knowledge.facts_about, ["MATCH (shop:Shop) SET shop.open = shop.place.x < 6"]

    def read_then_write(*arguments, **options):
        facts = read(*arguments, **options)
        while writes:
            graph.connection.write(writes.pop())
        return facts

    monkeypatch.setattr(knowledge, "facts_about", read_then_write)
    table = pull_features(knowledge, knowledge.scope("Shop"), FeatureOptions(only=["open"]))

    assert (table.counts.tolist(), table.notes) == ([36, 4], ())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.linspace(0.013, 60.4, 500).tolist(), [10, 20, 30, 40, 50]),
        ([0, 2, 4, 8], [2, 4, 5]),
        ([-1e300, 1e-300, 1e300], [0, 1e300]),
        (
            [datetime.date(2019, 12, 20) + datetime.timedelta(days) for days in range(0, 45, 20)],
            [datetime.date(2020, 1, 1), datetime.date(2020, 1, 29)],
        ),
    ],
)
def test_thresholds_are_round(values, expected):
    assert cuts_of(values, np.ones(len(values), int), 5) == expected
