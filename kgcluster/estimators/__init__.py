"""The clustering methods in the manner of scikit-learn, for a bare matrix of features."""

from kgcluster.estimators.hbam import HBAM, ProfileHBAM
from kgcluster.estimators.ihrm import IHRM

__all__ = ["HBAM", "IHRM", "ProfileHBAM"]
