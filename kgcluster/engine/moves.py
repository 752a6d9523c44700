"""The one compiled loop of `hbam-profile`: move single rows between clusters while that pays.

The objective is Σ_c ‖S_c‖, where S_c is the weighted sum of the unit vectors in cluster c. It
equals the total cosine of the rows to the profiles of their clusters.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.engine.tree import Floats, Indices

UNPLACED = -1
MOST_SWEEPS = 20
ONE, TWO, THREE, FOUR = np.arange(1, 5, dtype=np.uint64)  # unsigned plus signed would be a float


class Profiles(NamedTuple):
    sums: NDArray[np.float32]
    """Features by clusters."""
    lengths: Floats
    sizes: Floats


class WeightedRows:
    """Unit vectors, each standing for `weights[i]` entities."""

    def __init__(self, vectors: csr_array, weights: Floats) -> None:
        self.weights = weights
        self.features: int = vectors.shape[1]
        # Unsigned indices spare the compiled code a test for negative ones at every step.
        self._arrays = (
            vectors.indptr.astype(np.uint64),
            vectors.indices.astype(np.int32, copy=False).view(np.uint32),
            vectors.data,
            weights,
        )

    def settle(
        self,
        rows: Indices,
        labels: Indices,
        k: int,
        tolerance: float,
        min_size: float = 0,
        sweeps: int = MOST_SWEEPS,
    ) -> Profiles:
        """Improve `labels` (one for each of `rows`) in place, and place those that are UNPLACED.

        It stops after a sweep that moves no more than the share `tolerance` of the rows.
        No move empties a cluster or takes it below `min_size`.
        """
        profiles = Profiles(np.zeros((self.features, k), np.float32), np.zeros(k), np.zeros(k))
        limits = (sweeps, int(len(rows) * tolerance), max(float(min_size), 0.5))
        _settle(*self._arrays, rows, labels, *profiles, np.zeros(k, np.float32), *limits)
        return profiles

    def profiles(self, labels: Indices) -> Profiles:
        """Those of all rows, summed afresh: moves leave traces of rounding."""
        return self.settle(np.arange(len(labels)), labels, labels.max() + 1, 0, sweeps=0)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _settle(
    starts: NDArray[np.uint64],
    columns: NDArray[np.uint32],
    values: NDArray[np.float32],
    weights: Floats,
    rows: Indices,
    labels: Indices,
    sums: NDArray[np.float32],
    lengths: Floats,
    sizes: Floats,
    dots: NDArray[np.float32],
    sweeps: int,
    settled: int,
    min_size: float,
) -> None:
    k = len(lengths)
    for i in range(len(rows)):
        row, home = rows[i], labels[i]
        if home != UNPLACED:
            sizes[home] += weights[row]
            growth = 0.0
            for cell in range(starts[row], starts[row + 1]):
                before = np.float64(sums[columns[cell], home])
                sums[columns[cell], home] += weights[row] * values[cell]
                after = np.float64(sums[columns[cell], home])
                growth += after * after - before * before
            lengths[home] += growth
    for c in range(k):
        lengths[c] = np.sqrt(lengths[c])

    for _ in range(sweeps):
        moved = 0
        for i in range(len(rows)):
            row, home = rows[i], labels[i]
            weight, first, last = weights[row], starts[row], starts[row + 1]
            if home != UNPLACED and sizes[home] - weight < min_size:
                continue

            if k == 2:  # most calls; two registers are several times faster than the array
                left = right = np.float32(0)
                for cell in range(first, last):
                    left += sums[columns[cell], 0] * values[cell]
                    right += sums[columns[cell], 1] * values[cell]
                dots[0], dots[1] = left, right
            else:
                for c in range(k):
                    dots[c] = 0
                cell = first
                while cell + FOUR <= last:  # four at a time, to spare loads and stores of `dots`
                    f0, f1 = columns[cell], columns[cell + ONE]
                    f2, f3 = columns[cell + TWO], columns[cell + THREE]
                    v0, v1 = values[cell], values[cell + ONE]
                    v2, v3 = values[cell + TWO], values[cell + THREE]
                    for c in range(k):
                        low = sums[f0, c] * v0 + sums[f1, c] * v1
                        dots[c] += low + (sums[f2, c] * v2 + sums[f3, c] * v3)
                    cell += FOUR
                for rest in range(cell, last):
                    column, value = columns[rest], values[rest]
                    for c in range(k):
                        dots[c] += sums[column, c] * value

            # ‖S ± wx‖² = ‖S‖² ± 2w(S·x) + w²
            best, best_gain, without = home, -1.0, 0.0
            if home != UNPLACED:
                squared = lengths[home] * lengths[home] + weight * (weight - 2 * dots[home])
                without = np.sqrt(squared) if squared > 0 else 0.0
                best_gain = lengths[home] - without + 1e-6 * weight  # rounding moves nothing
            for c in range(k):
                squared = lengths[c] * lengths[c] + weight * (weight + 2 * dots[c])
                needed = lengths[c] + best_gain
                if c != home and (best == UNPLACED or squared > needed * needed):
                    best, best_gain = c, np.sqrt(squared) - lengths[c]
            if best == home:
                continue

            moved += 1
            labels[i] = best
            lengths[best] += best_gain
            sizes[best] += weight
            for cell in range(first, last):
                sums[columns[cell], best] += weight * values[cell]
            if home != UNPLACED:
                lengths[home] = without
                sizes[home] -= weight
                for cell in range(first, last):
                    sums[columns[cell], home] -= weight * values[cell]
        if moved <= settled:
            break
