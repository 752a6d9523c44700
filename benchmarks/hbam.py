"""HBAM beside its peers, on seeded matrices of 32 planted groups.

    python benchmarks/hbam.py            # 10,000, 100,000 and a million rows; needs kmedoids
    python benchmarks/hbam.py --quick    # without the million

Each side gets the input in the form that suits it, and the best of a few runs counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable

import kmedoids
import numpy as np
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

FIRST_FIT = """
import time; start = time.perf_counter()
from kgcluster.engine.profile import fit_profile
fit_profile([[1, 0], [0, 1], [1, 1]], k=2); print(time.perf_counter() - start)
"""


def planted(rows: int, seed: int = 0) -> tuple[csr_array, np.ndarray]:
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


def timed(fit: Callable[[], np.ndarray], repeats: int) -> tuple[float, np.ndarray]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        labels = fit()
        seconds.append(time.perf_counter() - start)
    return min(seconds), labels


def profile_beside_bisecting_kmeans(rows: int) -> None:
    matrix, group = planted(rows)
    tfidf = TfidfTransformer().fit_transform(matrix.astype(np.float32))
    repeats = 5 if rows <= 10_000 else 2
    ours, labels = timed(lambda: fit_profile(matrix, k=GROUPS).tree.leaf, repeats)
    peer = BisectingKMeans(GROUPS, random_state=0)
    theirs, their_labels = timed(lambda: peer.fit_predict(tfidf), repeats)
    tracemalloc.start()
    fit_profile(matrix, k=GROUPS)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"hbam-profile {rows:>9,} rows: {ours:6.3f} s,"
        f" ARI {adjusted_rand_score(group, labels):.3f}, {megabytes:3.0f} MB extra"
        f" | BisectingKMeans {theirs:6.3f} s,"
        f" ARI {adjusted_rand_score(group, their_labels):.3f} | {theirs / ours:.1f} times as fast"
    )


def hbam_beside_fasterpam(rows: int) -> None:
    matrix, group = planted(rows)
    dense = matrix.toarray().astype(np.float32)
    medoid_of = {}

    def pam() -> np.ndarray:
        # For bits, the squared Euclidean distance is Hamming's, and BLAS computes it fastest.
        distances = pairwise_distances(dense, metric="euclidean", squared=True)
        found = kmedoids.fasterpam(distances, GROUPS, random_state=0)
        return found.medoids[found.labels]

    def hbam(search: str) -> np.ndarray:
        tree = fit_hbam(matrix, k=GROUPS, search=search).tree
        return tree.medoid[tree.leaf]

    theirs, medoid_of["FasterPAM with its matrix"] = timed(pam, 2)
    seconds = [theirs]
    for search in ("alternate", "anneal"):
        took, medoid_of[f"hbam --search {search}"] = timed(lambda s=search: hbam(s), 3)
        seconds.append(took)
    for (name, medoids), took in zip(medoid_of.items(), seconds, strict=True):
        loss = np.abs(dense - dense[medoids]).sum() / rows
        print(
            f"{name:<26}{rows:,} rows: {took:6.3f} s, {theirs / took:4.1f} times as fast,"
            f" {loss:.2f} features from the medoid, ARI {adjusted_rand_score(group, medoids):.3f}"
        )


def first_fit() -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (
            float(subprocess.check_output([sys.executable, "-c", FIRST_FIT], env=environment))
            for _ in range(2)
        )
    print(f"first fit in a process, with imports: {cold:.2f} s compiling, {warm:.2f} s after that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="leave out the million rows")
    quick = parser.parse_args().quick
    first_fit()
    for rows in (10_000, 100_000) if quick else (10_000, 100_000, 1_000_000):
        profile_beside_bisecting_kmeans(rows)
    hbam_beside_fasterpam(10_000)


if __name__ == "__main__":
    main()
