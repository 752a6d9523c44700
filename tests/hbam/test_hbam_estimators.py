"""The estimators in scikit-learn's own tools."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

from kgcluster.estimators import HBAM, ProfileHBAM

pytestmark = pytest.mark.parametrize("estimator", [ProfileHBAM, HBAM])


def test_a_pipeline_fits_and_predicts(estimator):
    points, blob = make_blobs(240, n_features=12, centers=3, random_state=1)
    bins = KBinsDiscretizer(3, strategy="uniform")
    pipeline = clone(make_pipeline(bins, estimator(n_clusters=3, random_state=1)))
    labels = pipeline.fit_predict(points[:200])
    assert adjusted_rand_score(blob, np.r_[labels, pipeline.predict(points[200:])]) > 0.9
    assert labels[pipeline[-1].medoid_indices_].tolist() == [0, 1, 2]


def test_one_hot_noise_is_one_cluster(estimator):
    table = np.random.default_rng(0).integers(4, size=(500, 3))
    assert estimator().fit(OneHotEncoder().fit_transform(table)).n_clusters_ == 1


def test_misuse_is_refused(estimator):
    with pytest.raises(NotFittedError):
        estimator().predict(np.eye(3))
    with pytest.raises(ValueError, match="0 or 1"):
        estimator().fit([[0.3, 2.0], [1.0, 0.0]])
    with pytest.raises(ValueError, match="at least 1"):
        estimator(0).fit(np.eye(3))
    with pytest.raises(ValueError, match="3 features"):
        estimator(2).fit(np.eye(3)).predict(np.eye(4))
    with pytest.warns(UserWarning, match="Found 3 of the 5"):
        estimator(5).fit(np.eye(3))
