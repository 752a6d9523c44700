"""Nearest neighbours, and predictions from them, beside brute force."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import cosine_similarity

from kgcluster.engine.neighbours import nearest, predict_knn


def grouped(rows, seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(5, size=rows)
    return rng.random((rows, 50)) < np.where(
        np.arange(50) // 10 == group[:, None], 0.6, 0.01
    ), group


@pytest.mark.parametrize("count", [1, 7, 500])
def test_skipping_leaves_loses_no_neighbour(count):
    rows, group = grouped(120, 0)
    scales = np.random.default_rng(1).uniform(0.5, 2, 50)
    cosines = cosine_similarity(rows * scales)
    np.fill_diagonal(cosines, 0)
    compared = sharing = 0
    for row in range(0, 120, 5):
        found = nearest(csr_array(rows), scales, group, row, count)
        expected = np.sort(cosines[row][cosines[row] > 0])[::-1]
        assert found.similarity == pytest.approx(expected[:count], abs=1e-5)
        assert cosines[row, found.rows] == pytest.approx(found.similarity, abs=1e-5)
        compared, sharing = compared + found.compared, sharing + len(expected)
    assert (compared < sharing) == (count < 500)


@pytest.mark.parametrize("as_given", [np.asarray, csr_array])
def test_neighbours_predict_the_group(as_given):
    rows, group = grouped(300, 2)
    predicted = predict_knn(rows[:200], as_given(np.eye(5, dtype=bool)[group[:200]]), rows[200:])
    assert predicted.sum(axis=1) == pytest.approx(np.ones(100))
    assert (predicted.argmax(axis=1) == group[200:]).mean() > 0.97


def test_one_near_row_outvotes_two_far_ones_and_a_stranger_gets_the_mean():
    known = [[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 1, 0], [0, 1, 0, 1, 1, 0], [0, 0, 0, 1, 0, 0]]
    queries = [[1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1]]
    near, stranger = predict_knn(known, [[1], [0], [0], [0]], queries, k=3)[:, 0]
    assert near > 0.8
    assert stranger == pytest.approx(0.25)
