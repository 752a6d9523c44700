"""Whole fits of planted structure, and of none."""

import math
import pickle

import numba
import numpy as np
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from kgcluster import IHRM
from kgcluster.engine.ihrm import placing
from kgcluster.engine.ihrm.chain import Chain
from kgcluster.engine.ihrm.domain import Attribute, Domain, Relation
from kgcluster.engine.ihrm.evidence import log_none, log_rising
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.folds import hiding, pair_folds
from kgcluster.engine.ihrm.layout import lay_out
from kgcluster.engine.ihrm.metrics import Outcome, scores_of
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.verdict import verdict
from kgcluster.engine.measures import adjusted_rand

GROUPS = np.arange(240) % 4
compiled_log_none = numba.njit(lambda yes, no, n: log_none(yes, no, n))  # only kernels can call it


def planted_bits(seed=0):
    rng = np.random.default_rng(seed)
    return rng.random((240, 40)) < np.where(GROUPS[:, None] == np.arange(40) % 4, 0.8, 0.1)


def planted_links():
    linked = np.random.default_rng(1).random((240, 240)) < np.where(
        GROUPS[:, None] == GROUPS, 0.3, 0.01
    )
    return np.triu(linked, 1)


def one_hot(values):
    return np.hstack([column[:, None] == np.unique(column) for column in values.T])


def test_the_estimator_finds_planted_groups_and_places_new_rows():
    model = clone(IHRM()).fit(planted_bits())
    assert adjusted_rand_score(GROUPS, model.labels_) == 1
    assert model.agreement_ > 0.99
    assert model.probabilities_.toarray()[np.arange(240), model.labels_].mean() > 0.98
    assert (model.predict(planted_bits(seed=5)) == model.labels_).mean() > 0.98


def test_links_alone_give_the_groups_and_their_block_probabilities():
    links = planted_links() | planted_links().T
    model = IHRM().fit(np.zeros((240, 1)), links=links)
    assert adjusted_rand_score(GROUPS, model.labels_) == 1
    assert model.block_probabilities_ == pytest.approx(0.01 + 0.29 * np.eye(4), abs=0.03)


@pytest.mark.parametrize("states", [1, 2, 4])
def test_hrm_has_the_states_asked_for_and_splits_no_group(states):
    labels = IHRM(states).fit_predict(planted_bits())
    assert len(set(labels)) == states
    assert all(len(set(labels[group == GROUPS])) == 1 for group in range(4))


@pytest.mark.parametrize("columns", [2, 5, 10])
def test_independent_columns_give_one_cluster(columns):
    values = np.random.default_rng(columns).integers(4, size=(300, columns))
    assert IHRM().fit(one_hot(values)).n_clusters_ == 1


@pytest.mark.parametrize("states", [None, 5])
@pytest.mark.parametrize("rows", [np.ones((1, 3)), np.ones((9, 3)), np.zeros((4, 2)), np.eye(2)])
def test_degenerate_rows_give_one_cluster(rows, states):
    assert IHRM(states).fit_predict(rows).tolist() == [0] * len(rows)


@pytest.mark.parametrize(
    "options",
    [{"n_clusters": 0}, {"alpha": -1}, {"strength": math.nan}, {"prior": "flat"}, {"chains": 0}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match="must"):
        IHRM(**options).fit(np.eye(3))


def test_threads_and_copies_give_the_same_result():
    noisy = np.random.default_rng(2).random((240, 40)) < 0.3
    sampler = Sampler(
        Domain((240,), (Attribute(0, sparse.csr_array(planted_bits() ^ noisy)),)), IHRMOptions()
    )
    threaded = [peak.log_joint for peak in sampler.fit(3)]
    with parallel_config(backend="sequential"):
        copied = pickle.loads(pickle.dumps(sampler))  # as a Dask worker gets it
        assert [peak.log_joint for peak in copied.fit(3)] == threaded
    assert [peak.log_joint for peak in sampler.fit(4)] != threaded


def test_unknown_is_not_false():
    """Half of each group was never annotated. Read as "no", they would be a cluster."""
    unseen = np.flatnonzero(np.arange(240) // 4 % 2)
    annotated = Attribute(0, sparse.csr_array(planted_bits(seed=7))).hiding(unseen)
    full = Attribute(0, sparse.csr_array(planted_bits()))

    def clusters(attribute):
        return verdict(Sampler(Domain((240,), (full, attribute)), IHRMOptions()), 0).best.clusters[
            0
        ]

    assert adjusted_rand_score(GROUPS, clusters(annotated)) == 1
    assert clusters(Attribute(0, annotated.bits)).max() > 3


def test_partial_links_do_not_split_the_well_studied_from_the_rest():
    studied = np.arange(240) // 4 % 2 == 0
    recorded = np.random.default_rng(3).random((240, 240)) < np.outer(
        *[np.where(studied, 1, 0.4)] * 2
    )
    pairs = np.argwhere(np.triu((GROUPS[:, None] == GROUPS) & recorded, 1))

    def clusters(partial):
        domain = Domain((240,), (), (Relation(0, 0, pairs, True, partial=partial),))
        return verdict(Sampler(domain, IHRMOptions()), 0).best.clusters[0]

    assert adjusted_rand_score(GROUPS, clusters(True)) == 1
    assert clusters(False).max() == 7


def test_placing_agrees_with_the_sampler():
    """Placing uses each cluster's mean rates, which is close to the sampler's exact integral."""
    noisy = planted_bits()[:, :6]
    pairs = np.argwhere(planted_links())[::12]
    values = (GROUPS[pairs[:, 0]] + np.arange(len(pairs)) % 2) % 4
    relations = Relation(0, 0, pairs), Relation(0, 0, pairs, True, values, 4)
    domain, options = (
        Domain((240,), (Attribute(0, sparse.csr_array(noisy)),), relations),
        IHRMOptions(),
    )
    sample = Chain(
        domain, lay_out(domain, options), options, GROUPS, np.random.default_rng(0)
    ).sample()
    model = placing.fitted_rates(domain, options, sample, 0) | placing.observed(
        domain, options, [sample.members(0)], 0
    )

    placed = placing.place(model)

    expected = sample.chances[0].toarray()
    assert np.abs(placed.score - expected[np.arange(240), placed.leaf]).mean() < 0.05
    assert (placed.leaf == expected.argmax(axis=1)).mean() > 0.95


@pytest.mark.parametrize("no", [0.01, 3.0, 40.0, 1e4, 1e12])
@pytest.mark.parametrize("n", [0, 1, 17, 2000])
def test_the_short_cuts_for_long_products(no, n):
    assert log_rising.py_func(no, n) == pytest.approx(sum(math.log(no + j) for j in range(n)))
    yes = 0.7
    exact = -math.fsum(math.log1p(yes / (no + j)) for j in range(n))
    assert compiled_log_none(yes, no, n) == pytest.approx(exact, abs=2e-6)


def test_folds_hide_every_pair_once_with_its_mirror():
    linked = np.random.default_rng(0).random((30, 30)) < 0.3
    relation = Relation(0, 0, np.argwhere(linked & ~np.eye(30, dtype=bool)))
    times = np.zeros((30, 30))
    for fold in pair_folds(Domain((30,)), relation, 4, np.random.default_rng(0)):
        seen, hidden = hiding(relation, fold), np.zeros((30, 30), bool)
        hidden[tuple(seen.hidden.T)] = True
        assert (hidden == hidden.T).all()
        assert not hidden[tuple(seen.pairs.T)].any()
        times += hidden
    assert (times == 1 - np.eye(30)).all()


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truths = rng.random((3, 80, 5)) < 0.3
    chances = (rng.random(truths.shape) + 0.4 * truths).round(1)
    scores = scores_of("", list(map(Outcome, truths, chances)))
    for average, ours in (("micro", scores.auc_micro), ("macro", scores.auc_macro)):
        theirs = [
            roc_auc_score(*fold, average=average) for fold in zip(truths, chances, strict=True)
        ]
        assert ours == pytest.approx(np.mean(theirs))
    assert np.trapezoid(scores.roc.true_positive_rate, dx=0.01) == pytest.approx(
        scores.auc_micro, abs=0.005
    )
    first, second = rng.integers(4, size=(2, 50))
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
