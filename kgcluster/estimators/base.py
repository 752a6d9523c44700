"""What the estimators share: checks of the input, and one seed."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kgcluster.engine.vectors import as_bits


class BitClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A clusterer of rows of 0 and 1, dense or sparse."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def checked_matrix(estimator: BitClusterer, matrix: Any, reset: bool) -> csr_array:
    """The rows as bits. Unless `reset`, they must have the features that were fitted."""
    if not reset:
        check_is_fitted(estimator)
    bits = as_bits(validate_data(estimator, matrix, accept_sparse="csr", reset=reset))
    if bits.dtype != np.bool_ and (bits.data != 1).any():
        raise ValueError(
            f"{type(estimator).__name__} takes features that are 0 or 1. Encode categories with "
            "OneHotEncoder, and numbers with KBinsDiscretizer or Binarizer."
        )
    return bits


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    """An integer is the seed itself, so that it gives the same clusters as `--seed`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
