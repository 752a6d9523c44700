"""HBAM beside its peers, on seeded matrices of 32 planted groups.

Each side gets the input in the form that suits it, and the best of a few runs counts.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from operator import itemgetter

import kmedoids
import numpy as np
from measuring import Row, Settings, timed, versus
from scipy.sparse import csr_array
from sklearn.cluster import BisectingKMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, pairwise_distances

from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.profile import fit_profile

GROUPS = 32
FEATURES = 1000
DRAWS = 30
OWN_FEATURES = 40
OWN_SHARE = 0.5


def planted(rows: int, seed: int) -> tuple[csr_array, np.ndarray]:
    """Each row draws about half of its 30 features from its group's 40, and the rest from all."""
    rng = np.random.default_rng(seed)
    group = rng.integers(GROUPS, size=rows)
    own = rng.integers(FEATURES, size=(GROUPS, OWN_FEATURES), dtype=np.int32)
    typical = own[group[:, None], rng.integers(OWN_FEATURES, size=(rows, DRAWS), dtype=np.int16)]
    noise = rng.integers(FEATURES, size=(rows, DRAWS), dtype=np.int32)
    columns = np.where(rng.random((rows, DRAWS), np.float32) < OWN_SHARE, typical, noise).ravel()
    starts = np.arange(rows + 1, dtype=np.int32) * DRAWS
    matrix = csr_array((np.ones(len(columns), bool), columns, starts), shape=(rows, FEATURES))
    matrix.sum_duplicates()
    return matrix, group


def best_of(repeats: int, fit: Callable[[], np.ndarray], truth: np.ndarray) -> tuple[float, str]:
    took, labels = min((timed(fit) for _ in range(repeats)), key=itemgetter(0))
    return took, f", ARI {adjusted_rand_score(truth, labels):.2f}"


def beside_bisecting_kmeans(settings: Settings) -> Iterator[Row]:
    return (profile_row(rows, settings.seed) for rows in (10_000, 100_000, 1_000_000))


def profile_row(rows: int, seed: int) -> Row:
    matrix, group = planted(rows, seed)
    tfidf = TfidfTransformer().fit_transform(matrix.astype(np.float32))
    repeats = 5 if rows <= 10_000 else 2
    ours, score = best_of(repeats, lambda: fit_profile(matrix, k=GROUPS).tree.leaf, group)
    peer = BisectingKMeans(GROUPS, random_state=0)
    theirs, their_score = best_of(repeats, lambda: peer.fit_predict(tfidf), group)

    tracemalloc.start()
    fit_profile(matrix, k=GROUPS)
    extra = f", {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB extra"
    tracemalloc.stop()
    job = f"`hbam-profile` on {rows:,} rows"
    return versus(job, ours, "BisectingKMeans", theirs, score + extra, their_score)


def beside_fasterpam(settings: Settings) -> Iterator[Row]:
    matrix, group = planted(10_000, settings.seed)
    dense = matrix.toarray().astype(np.float32)

    def pam() -> np.ndarray:
        # For bits, the squared Euclidean distance is Hamming's, and BLAS computes it fastest.
        distances = pairwise_distances(dense, metric="euclidean", squared=True)
        return kmedoids.fasterpam(distances, GROUPS, random_state=0).labels

    ours, score = best_of(3, lambda: fit_hbam(matrix, k=GROUPS).tree.leaf, group)
    theirs, their_score = best_of(2, pam, group)
    yield versus(
        "`hbam` on 10,000 rows", ours, "FasterPAM with its matrix", theirs, score, their_score
    )
