from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csc_array, csr_array

from kgcluster.engine.enrichment import EnrichmentTest
from kgcluster.engine.label_pool import Literal, Prices
from kgcluster.engine.label_search import LabelSearch, covered_by, leaking_feature


def search_on(dense, price=0.02):
    plain = np.ones(dense.shape[1])
    return LabelSearch(csr_array(dense), Prices(plain, 1.5 * plain, price))


def label_for(dense, target, price=0.02):
    return search_on(dense, price).find(np.flatnonzero(target), np.flatnonzero(~target))


def f1(covered, target):
    return 2 * (covered & target).sum() / (covered.sum() + target.sum())


@pytest.mark.parametrize("rows", [300, 30_000])
def test_a_planted_disjunction_with_negation_is_recovered(rows):
    has = np.random.default_rng(rows).random((rows, 40)) < 0.4
    target = (has[:, 3] & ~has[:, 7]) | (has[:, 11] & has[:, 20])

    clauses = label_for(has, target).clauses

    assert set(map(frozenset, clauses)) == {
        frozenset({Literal(3), Literal(7, negated=True)}),
        frozenset({Literal(11), Literal(20)}),
    }
    assert (covered_by(clauses, csc_array(has)) == target).all()


@pytest.mark.parametrize("seed", range(8))
def test_no_conjunction_of_two_literals_is_better(seed):
    random = np.random.default_rng(seed)
    has = random.random((200, 7)) < 0.5
    target = (has[:, 0] & ~has[:, 1]) ^ (random.random(200) < 0.1)

    def value(clauses):
        prices = [0.03 if negated else 0.02 for _, negated in {x for c in clauses for x in c}]
        return f1(covered_by(clauses, csc_array(has)), target) - sum(prices)

    literals = [Literal(*pair) for pair in product(range(7), (False, True))]
    best = max(value([clause]) for size in (1, 2) for clause in combinations(literals, size))
    assert value(label_for(has, target).clauses) >= best - 1e-9


def test_a_small_cluster_among_many_rows_keeps_its_precision():
    random = np.random.default_rng(0)
    has = random.random((50_000, 10)) < 0.02
    target = has[:, 0] & has[:, 1]

    assert f1(covered_by(label_for(has, target).clauses, csc_array(has)), target) == 1


def test_a_cluster_of_nearly_everything_still_gets_its_label():
    has = np.arange(1000)[:, None] < [15, 500]

    assert label_for(has, ~has[:, 0]).clauses == [(Literal(0, negated=True),)]


def test_features_of_single_entities_are_not_memorised():
    assert label_for(np.eye(40, dtype=bool), np.arange(40) < 6).clauses == []


def test_labels_of_random_sets_seldom_beat_chance_and_true_ones_do():
    random = np.random.default_rng(0)
    has = random.random((40, 100)) < 0.3

    def beats_chance(target):
        clauses, score = label_for(has, target)
        literals = len({literal for clause in clauses for literal in clause})
        return score > search_on(has).chance(np.arange(40), target.sum(), literals, score)

    assert sum(beats_chance(random.random(40) < 0.3) for _ in range(30)) <= 6
    assert all(beats_chance(has[:, column]) for column in range(5))


@pytest.mark.parametrize("columns", [0, 3])
def test_nothing_to_tell_apart(columns):
    has = np.ones((6, columns), dtype=bool)

    assert label_for(has, np.arange(6) < 3) == ([], pytest.approx(2 / 3))
    assert label_for(has, np.full(6, True)) == ([], 1)


def test_a_leak_is_the_target_or_its_opposite():
    target = np.arange(12) < 5
    near = np.arange(12) < 6

    assert leaking_feature(csr_array(np.c_[near, ~target]), target) == 1
    assert leaking_feature(csr_array(np.c_[near, ~near]), target) is None


@pytest.mark.parametrize("rows", [60, 20_000])
def test_false_discovery_rates_agree_with_scipy(rows):
    random = np.random.default_rng(rows)
    size = rows // 3
    lift = np.linspace(0, 4 / np.sqrt(rows), 80) * (np.arange(rows) < size)[:, None]
    has = random.random((rows, 80)) < 0.3 + lift
    hits, held = has[:size].sum(axis=0), has.sum(axis=0)
    expected = stats.false_discovery_control(stats.hypergeom.sf(hits - 1, rows, held, size))

    features, fdr = EnrichmentTest(held, rows).of(hits, size)

    assert sorted(features) == np.flatnonzero(expected <= 0.05).tolist() != []
    assert fdr == pytest.approx(expected[features], rel=1e-6)
