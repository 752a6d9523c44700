"""`hbam` beside a literal transcription of the paper."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from kgcluster.engine import distances
from kgcluster.engine.distances import CommitteeSpace, medoids
from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.placing import explain, place
from kgcluster.errors import InputError


def paper_distance(rows, p, unique_names):
    def d(a, b):
        deltas = [int(x != y) for x, y in zip(rows[a], rows[b], strict=True)]
        deltas += [int(a != b)] * unique_names
        return sum(delta**p for delta in deltas) ** (1 / p) / len(deltas)

    return d


def paper_hbam(size, d, k, max_iterations, threshold=0.0):
    """The clusters, each with its medoid. Ties go to what comes first."""

    def medoid(cluster):
        return min(cluster, key=lambda a: round(sum(d(a, b) for b in cluster), 10))

    def spread(cluster):
        pairs = list(combinations(cluster, 2))
        return round(sum(d(a, b) for a, b in pairs) / max(len(pairs), 1), 10)

    clusters = [list(range(size))]
    while len(clusters) < k and spread(worst := max(clusters, key=spread)) > threshold:
        new = max(combinations(worst, 2), key=lambda pair: d(*pair))
        for _ in range(max_iterations):
            old = new
            first = [a for a in worst if d(a, old[0]) <= d(a, old[1])]
            second = [a for a in worst if a not in first]
            new = medoid(first), medoid(second)
            if new == old:
                break
        clusters.remove(worst)
        clusters += [first, second]
    return [(cluster, medoid(cluster)) for cluster in clusters]


def clusters_of(tree):
    return [(tree.members(leaf).tolist(), tree.medoid[leaf]) for leaf in tree.leaves]


def random_rows(seed, rows=None, features=None):
    rng = np.random.default_rng(seed)
    shape = rows or rng.integers(1, 25), features or rng.integers(1, 10)
    return rng.random(shape) < rng.uniform(0.1, 0.7)


@pytest.mark.parametrize("unique_names", [False, True])
@pytest.mark.parametrize("p", [1, 2, 3.5])
def test_clusters_and_medoids_are_the_papers(p, unique_names):
    for seed in range(40):
        rows, k, iterations = random_rows(seed), 1 + seed % 7, (1, 2, 50)[seed % 3]
        tree = fit_hbam(rows, k=k, p=p, unique_names=unique_names, max_iterations=iterations).tree
        d = paper_distance(rows.tolist(), p, unique_names)
        assert clusters_of(tree) == paper_hbam(len(rows), d, k, iterations)


@pytest.mark.parametrize("threshold", [0.111, 0.311, 0.9])
def test_a_threshold_stops_where_the_paper_does(threshold):
    for seed in range(10):
        rows = random_rows(seed)
        expected = paper_hbam(len(rows), paper_distance(rows, 1, False), 99, 100, threshold)
        assert clusters_of(fit_hbam(rows, threshold=threshold).tree) == expected


@pytest.mark.parametrize("p", [1, 2])
def test_silhouettes_agree_with_scikit_learn(p):
    rows = random_rows(1, 80, 12)
    tree = fit_hbam(rows, k=5, p=p).tree
    table = cdist(rows, rows, "minkowski", p=p)
    widths = silhouette_samples(table, tree.leaf, metric="precomputed")
    expected = [widths[tree.members(node)].mean() for node in range(len(tree.parent))]
    assert tree.measures["silhouette"] == pytest.approx(expected)


@pytest.mark.parametrize("p", [1, 2])
def test_large_inputs_get_nearly_exact_medoids_and_pairs(p, monkeypatch):
    monkeypatch.setattr(distances, "EXACT_ROWS", 100)
    rows = random_rows(2, 900, 40)
    table = cdist(rows, rows, "minkowski", p=p) / 40
    space = CommitteeSpace.of(rows, p)
    medoid, spread = space.centre(np.arange(900))
    assert table[medoid].sum() == pytest.approx(table.sum(axis=1).min())
    assert spread == pytest.approx(table.sum() / 900 / 899, rel=0.03)
    assert table[space.farthest_pair()] >= 0.85 * table.max()


def test_medoids_of_flat_clusters():
    rows, labels = random_rows(3, 60, 9), np.arange(60) % 4
    table = cdist(rows, rows, "cityblock")
    groups = [np.arange(60), *(np.flatnonzero(labels == label) for label in range(4))]
    expected = [group[table[np.ix_(group, group)].sum(axis=1).argmin()] for group in groups]
    assert medoids(rows, labels).tolist() == expected


def test_annealing_comes_closer_to_the_best_pair_of_medoids():
    gaps = {"alternate": [], "anneal": []}
    for seed in range(12):
        rows = random_rows(seed, 40, 20)
        table = cdist(rows, rows, "cityblock")
        best = min(table[[*pair]].min(axis=0).sum() for pair in combinations(range(40), 2))
        for search, found in gaps.items():
            tree = fit_hbam(rows, k=2, search=search, seed=seed).tree
            found.append(table[tree.medoid[1:]].min(axis=0).sum() - best)
    assert all(np.less_equal(gaps["anneal"], gaps["alternate"]))
    assert sum(gaps["anneal"]) < sum(gaps["alternate"]) / 3


@pytest.mark.parametrize("iterations", [1, 100])
def test_placing_the_fitted_rows_repeats_the_fit(iterations):
    rows = random_rows(4, 200, 15)
    tree, model = fit_hbam(rows, k=6, p=2, max_iterations=iterations)
    placed = place(model, rows)
    assert placed.leaf.tolist() == tree.leaf.tolist()
    assert placed.score == pytest.approx(tree.score)
    steps = explain(model, rows[:1])
    assert steps[-1].node == tree.leaf[0]
    assert all(step.score >= step.runner_up_score for step in steps)


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"p": 0.5}, {"p": np.nan}, {"max_iterations": 0}, {"threshold": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        fit_hbam(np.eye(3), **options)
