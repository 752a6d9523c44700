"""`hbam-profile`, and what it has in common with `hbam`."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.measures import stability
from kgcluster.engine.placing import explain, place
from kgcluster.engine.profile import fit_profile
from kgcluster.engine.tree import Tree
from kgcluster.errors import InputError, LimitError

both_methods = pytest.mark.parametrize("fit", [fit_profile, fit_hbam])


def planted(rows, groups, seed=0, own=8, noise=0.03):
    """Each group has `own` features, of which a member has most."""
    rng = np.random.default_rng(seed)
    group = rng.integers(groups, size=rows)
    odds = np.where(np.repeat(np.eye(groups), own, axis=1), 0.8, noise)
    return rng.random((rows, groups * own)) < odds[group], group


def unit_rows(rows):
    counts = rows.sum(axis=0)
    scaled = rows * (1 + np.log((len(rows) + 1) / (counts + 1))) ** 0.75
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)


@pytest.mark.parametrize(("size", "groups"), [(60, 2), (400, 5), (900, 9), (12_000, 6)])
def test_planted_groups_and_their_number_are_found(size, groups):
    rows, group = planted(size, groups)
    tree = fit_profile(rows).tree
    assert (len(tree.leaves), tree.notes) == (groups, ())
    assert adjusted_rand_score(group, tree.leaf) > 0.97


def test_the_fine_level_goes_beyond_an_overview():
    rows, _ = planted(3000, 30, noise=0.01)
    assert len(fit_profile(rows).tree.leaves) <= 12
    assert len(fit_profile(rows, fine=True).tree.leaves) == 30


def test_communities_are_found_from_sparse_links_alone():
    rng = np.random.default_rng(0)
    group = np.arange(1500) % 5
    links = np.triu(rng.random((1500, 1500)) < np.where(group[:, None] == group, 0.02, 0.001), 1)
    tree = fit_profile(links | links.T).tree
    assert len(tree.leaves) == 5
    assert adjusted_rand_score(group, tree.leaf) > 0.85


@both_methods
@pytest.mark.parametrize("size", [30, 600])
@pytest.mark.parametrize("columns", [2, 3, 6, 10])
def test_independent_columns_have_no_structure(fit, size, columns):
    rng = np.random.default_rng(size + columns)
    categories = [rng.integers(4, size=(size, 1)) == np.arange(4) for _ in range(columns)]
    thresholds = [rng.random((size, 1)) > [0.2, 0.4, 0.6, 0.8] for _ in range(columns)]
    for blocks in (categories, thresholds, categories[::2] + thresholds[1::2]):
        tree = fit(np.hstack(blocks), variables=np.repeat(np.arange(columns), 4)).tree
        assert len(tree.parent) == 1
        assert tree.notes[0].startswith("No structure")


def test_one_tight_group_among_loners_is_weak_structure():
    rows = np.random.default_rng(0).random((40, 80)) < 0.06
    rows[:3, :14] = True
    tree = fit_profile(rows).tree
    assert tree.notes[0].startswith("Weak structure")
    assert len(set(tree.leaf[:3])) == 1 < len(tree.leaves)


def test_noise_is_split_on_request_but_called_noise():
    tree = fit_profile(np.random.default_rng(0).random((300, 200)) < 0.02, k=4).tree
    assert len(tree.leaves) == 4
    assert tree.notes[0].startswith("No structure")


def test_no_single_move_improves_the_objective():
    rows, _ = planted(90, 3, noise=0.3)
    labels, vectors = fit_profile(rows, k=4).tree.labels, unit_rows(rows)

    def objective(labels):
        return sum(np.linalg.norm(vectors[labels == label].sum(axis=0)) for label in range(4))

    moved = (np.where(np.arange(90) == row, to, labels) for row in range(90) for to in range(4))
    assert max(map(objective, moved)) <= objective(labels) + 1e-4


def test_medoids_and_measures_agree_with_the_distance_matrix():
    rows, _ = planted(150, 4, noise=0.2)
    tree, vectors = fit_profile(rows, k=5).tree, unit_rows(rows)
    widths = silhouette_samples(vectors, tree.leaf, metric="cosine")
    for node in range(len(tree.parent)):
        members = tree.members(node)
        assert tree.medoid[node] == members[(vectors[members] @ vectors[members].T).sum(0).argmax()]
        assert tree.measures["silhouette"][node] == pytest.approx(widths[members].mean(), abs=1e-5)
        cohesion = np.linalg.norm(vectors[members].mean(axis=0))
        assert tree.measures["cohesion"][node] == pytest.approx(cohesion, abs=1e-5)


def test_the_order_of_rows_plays_no_part():
    rows, _ = planted(300, 4, noise=0.35)
    order = np.random.default_rng(1).permutation(300)
    leaves = fit_profile(rows, k=6, seed=3).tree.leaf
    assert fit_profile(rows[order], k=6, seed=3).tree.leaf.tolist() == leaves[order].tolist()


def test_a_much_repeated_row_survives_sampling():
    rows, group = planted(9000, 3, own=12, noise=0.1)
    rows = np.vstack([np.c_[rows, np.zeros(9000)], np.tile(np.eye(37)[-1], (3000, 1))])
    tree = fit_profile(rows, k=4).tree
    assert adjusted_rand_score(np.r_[group, [3] * 3000], tree.leaf) > 0.98


@pytest.mark.parametrize("size", [200, 6000])
def test_no_cluster_is_smaller_than_the_minimum(size):
    rows, _ = planted(size, 10, noise=0.1)
    tree = fit_profile(rows, k=10, min_size=size // 7).tree
    assert 3 <= len(tree.leaves) <= 7
    assert tree.sizes.min() >= size // 7
    assert f"at least {size // 7} members" in tree.notes[0]


def test_weights_decide_which_features_matter():
    (one, first), (other, second) = planted(200, 2, seed=1), planted(200, 2, seed=2)
    for weights, group in (([1, 0.2], first), ([0.2, 1], second)):
        tree = fit_profile(np.c_[one, other], np.repeat(weights, 16), k=2).tree
        assert adjusted_rand_score(group, tree.leaf) > 0.9


def test_new_rows_are_placed_and_strangers_flagged():
    rows, group = planted(700, 4)
    tree, model = fit_profile(rows[:500], k=4)
    assert place(model, rows[:500]).leaf.tolist() == tree.leaf.tolist()
    placed = place(model, rows[500:])
    assert adjusted_rand_score(group, np.r_[tree.leaf, placed.leaf]) > 0.98
    assert placed.fits_nowhere.mean() < 0.02
    assert place(model, [np.arange(32) % 8 == 0, np.zeros(32)]).fits_nowhere.all()


def test_an_explanation_cites_the_groups_own_features():
    rows, _ = planted(300, 4)
    tree, model = fit_profile(rows, k=4)
    typical = np.arange(32)[None] // 8 == 2
    steps = explain(model, typical)
    assert [tree.parent[step.node] for step in steps] == [0, *(step.node for step in steps[:-1])]
    assert steps[-1].node == place(model, typical).leaf[0]
    for step in steps:
        assert step.score > step.runner_up_score
        assert all(reason.present == (reason.feature // 8 == 2) for reason in step.reasons)
        assert step.reasons


@both_methods
def test_a_cut_keeps_node_numbers_and_members(fit):
    tree = fit(planted(200, 6)[0], k=6).tree
    for k in range(1, 8):
        cut = tree.cut(k)
        assert len(cut.leaves) == min(k, 6)
        assert all(cut.members(node).tolist() == tree.members(node).tolist() for node in cut.leaves)


def test_stability_is_the_best_overlap_in_each_refit():
    def flat(labels):
        return Tree.flat(np.array(labels), np.zeros(3, int), np.ones(4))

    refits = [flat([1, 1, 0, 0]), flat([0, 1, 1, 1])]
    expected = [1, (1 + 1 / 2) / 2, (1 + 2 / 3) / 2]
    assert stability(flat([0, 0, 1, 1]), refits) == pytest.approx(expected)


@both_methods
@pytest.mark.parametrize(
    ("rows", "distinct"),
    [
        (np.ones((1, 3)), 1),
        (np.ones((6, 3)), 1),
        (np.zeros((6, 3)), 1),
        (np.zeros((6, 0)), 1),
        (np.eye(3), 3),
        (np.array([[1, 0], [1, 0], [1, 1], [1, 1]]), 2),
        (np.array([[0], [0], [1]]), 2),
    ],
)
def test_degenerate_data_gives_one_cluster_for_each_distinct_row(fit, rows, distinct):
    tree, model = fit(csr_array(rows), k=10**6)
    assert len(tree.leaves) == distinct
    assert f"Found {distinct} of" in tree.notes[-1]
    assert place(model, rows).leaf.tolist() == tree.leaf.tolist()
    assert np.isfinite(tree.score).all()
    assert len(fit(csr_array(rows)).tree.leaves) <= distinct


@both_methods
def test_no_rows_and_too_many_clusters_are_refused(fit):
    with pytest.raises(InputError, match="no rows"):
        fit(np.zeros((0, 3)))
    with pytest.raises(LimitError, match="1,000"):
        fit(np.ones((2000, 1)), k=1001)
