"""Whom each column of an attribute applies to, under the three readings of an ontology."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kgcluster.engine.ihrm.domain import Attribute
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Floats, Indices


class Gated(NamedTuple):
    """An attribute under one reading of the ontology."""

    bits: sparse.csr_array
    gate: Indices
    """Per column."""
    passed: sparse.csr_array
    """Entities by gates: for flags 1 if it passes, otherwise its number of draws."""
    rate: Floats
    """Per column, the mean of its prior."""


def gated(attribute: Attribute, options: IHRMOptions) -> Gated:
    """Which entities each column applies to, and the prior that follows from that."""
    bits = attribute.most_specific() if options.ontology == "specific" else attribute.bits
    gate, passed = _gates(attribute, options.ontology == "conditioned")
    held = np.bincount(bits.indices, minlength=bits.shape[1])
    if options.prior == "neutral":
        rate = np.full(len(held), 1 / 2 if attribute.flags else 1 / len(held))
    else:
        trials = passed.sum(axis=0)[gate]
        # Rounded odds let features share a pool, and are as good a centre for a prior.
        odds = np.exp(np.round(4 * np.log((held + 0.5) / (trials - held + 0.5))) / 4)
        rate = odds / (1 + odds)
        rate = rate if attribute.flags else rate / rate.sum()
    return Gated(bits, gate, passed, rate)


def _gates(attribute: Attribute, conditioned: bool) -> tuple[Indices, sparse.csr_array]:
    """The gate of each column, and how often each entity passes each gate."""
    unconditional = sparse.csr_array(attribute.trials[:, None])
    if not conditioned or attribute.above is None or not attribute.above.nnz:
        return np.zeros(attribute.bits.shape[1], np.int64), unconditional
    # To have all the parents is to have all the ancestors: one gate for each distinct set of them.
    above = attribute.above.sorted_indices()
    numbers = {b"": 0}
    ancestors = np.split(above.indices, above.indptr[1:-1])
    gate = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in ancestors])
    required = above[np.unique(gate, return_index=True)[1][-(len(numbers) - 1) :]].astype(np.int64)
    met = sparse.csr_array(attribute.bits.astype(np.int64) @ required.T)
    met.data = (met.data == np.diff(required.indptr)[met.indices]).astype(np.int64)
    met.eliminate_zeros()
    return gate, sparse.hstack([unconditional, met], format="csr")
