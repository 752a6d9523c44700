"""Placing and explaining entities with a fitted model, by plain sparse products.

Every attribute column, and every pairing of a relation's value with a cluster at its other end,
is a *column* with a rate in each cluster. An entity has some ones out of some trials in each:

    score(k) = log size(k) + Σ ones × log rate(k) + (trials - ones) × log (1 - rate(k))

Draws and values have no second term, since not to have drawn one thing is to have drawn another.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.ihrm.gates import gated
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.tree import Decision, Floats, Indices, Model, Placement, Reason

_REASONS = 5
_CHUNK = 50_000


class LinkColumns(NamedTuple):
    """One column for each cluster at the far end of a relation's pairs with one value."""

    relation: int
    value: int
    incoming: bool
    far_type: int
    partners: sparse.csr_array


def link_columns(domain: Domain, own: int) -> Iterator[LinkColumns]:
    """The columns of one entity type that follow those of its attributes."""
    for number, relation in enumerate(domain.relations):
        for value, pairs in enumerate(relation.pairs_by_value):
            for incoming, (end, partners) in enumerate(domain.partners(relation, pairs)):
                if end == own:
                    far_type = relation.source if incoming else relation.target
                    yield LinkColumns(number, value, bool(incoming), far_type, partners)


def fitted_rates(domain: Domain, options: IHRMOptions, sample: Sample, own: int) -> Model:
    """Each column's rate in each cluster and, last, in a cluster that has no members yet."""
    members = sample.members(own)
    rates: list[Floats] = [np.zeros((0, members.shape[1] + 1))]
    gates: list[Indices] = [np.zeros(0, np.int64)]
    trials: list[Floats] = [np.zeros(0)]
    passed = 1  # gate 0 is for links, and all pass it
    for number, attribute in enumerate(domain.attributes):
        if attribute.entity_type == own:
            view, strength = gated(attribute, options), sample.strength[number]
            held = (view.bits.T @ members).toarray() + strength * view.rate[:, None]
            tried = (view.passed.T @ members).toarray()[view.gate] + strength
            rates.append(np.column_stack([held / tried, view.rate]))
            gates.append(passed + view.gate)
            trials.append(np.full(len(view.gate), float(attribute.flags)))
            passed += view.passed.shape[1]
    block_rates = [sample.block_rates(domain, number) for number in range(len(domain.relations))]
    for links in link_columns(domain, own):
        relation, far_sizes = (
            domain.relations[links.relation],
            np.bincount(sample.clusters[links.far_type]),
        )
        block = block_rates[links.relation][links.value]
        base = np.full(len(far_sizes), sample.means[links.relation][links.value])
        rate = np.column_stack([block if links.incoming else block.T, base])
        if relation.partial:  # only where the links go counts
            rate = rate * far_sizes[:, None] / (far_sizes @ rate)
        rates.append(rate)
        gates.append(np.zeros(len(far_sizes), np.int64))
        closed = relation.values is None and not relation.partial
        trials.append(far_sizes.astype(np.float64) * closed)
    return {
        "rates": np.vstack(rates).astype(np.float32).clip(1e-30, 1 - 1e-7),
        "gates": np.concatenate(gates),
        "trials": np.concatenate(trials),
        "weights": np.append(members.sum(axis=0), sample.alpha[own]),
    }


def observed(
    domain: Domain, options: IHRMOptions, members: Sequence[sparse.csr_array], own: int
) -> Model:
    """Each entity's ones, and the gates that it passes, given the clusters of its partners."""
    size = domain.sizes[own]
    views = [gated(each, options) for each in domain.attributes if each.entity_type == own]
    ones = [sparse.csr_array((size, 0)), *(view.bits for view in views)]
    ones += [links.partners @ members[links.far_type] for links in link_columns(domain, own)]
    passed = [sparse.csr_array(np.ones((size, 1))), *(view.passed for view in views)]
    return _packed("ones", ones) | _packed("passed", passed)


def place(model: Model) -> Placement:
    """The likeliest cluster of each observed entity. It fits nowhere if a new one is likelier."""
    ones, passed = _unpacked(model, "ones"), _unpacked(model, "passed")
    parts = []
    for start in range(0, ones.shape[0], _CHUNK):
        scores = _scores(model, ones[start : start + _CHUNK], passed[start : start + _CHUNK])
        cluster = scores[:, :-1].argmax(axis=1)
        chance = softmax(scores, axis=1)[np.arange(len(cluster)), cluster]
        parts.append((cluster, chance, scores.argmax(axis=1) != cluster))
    return Placement(*map(np.concatenate, zip(*parts, strict=True)))


def explain(model: Model, row: int, cluster: int) -> Decision:
    """The chances of a cluster and of its nearest rival, and the columns that tell them apart."""
    ones, passed = _unpacked(model, "ones")[[row]], _unpacked(model, "passed")[[row]]
    scores = _scores(model, ones, passed)[0]
    chances = softmax(scores)
    rival = int(np.where(np.arange(len(scores)) == cluster, -np.inf, scores)[:-1].argmax())
    held = ones.toarray()[0]
    lacked = (passed.toarray()[0][model["gates"]] * model["trials"] - held).clip(min=0)
    mine, theirs = model["rates"][:, [cluster, rival]].astype(np.float64).T
    favour = held * np.log(mine / theirs) + lacked * (np.log1p(-mine) - np.log1p(-theirs))
    reasons = tuple(
        Reason(int(column), bool(held[column] > 0), float(favour[column]))
        for column in np.argsort(-favour, kind="stable")[: 4 * _REASONS]
        if favour[column] > 0.01 and (held[column] == 0 or mine[column] > theirs[column])
    )
    return Decision(
        cluster, float(chances[cluster]), rival, float(chances[rival]), reasons[:_REASONS]
    )


def _scores(model: Model, ones: sparse.csr_array, passed: sparse.csr_array) -> Floats:
    rates, trials = model["rates"].astype(np.float64), model["trials"]
    lacking = np.log1p(-rates) * (trials > 0)[:, None]
    by_gate = sparse.csr_array(
        (trials, (model["gates"], np.arange(len(trials)))), shape=(passed.shape[1], len(trials))
    )
    scores: Floats = ones @ (np.log(rates) - lacking) + passed @ (by_gate @ lacking)
    return scores + np.log(model["weights"])


def _packed(name: str, parts: Sequence[sparse.csr_array]) -> Model:
    matrix = sparse.hstack(parts, format="csr", dtype=np.float32)
    arrays = matrix.data, matrix.indices, matrix.indptr, np.array(matrix.shape)
    return {f"{name}_{part}": array for part, array in enumerate(arrays)}


def _unpacked(model: Model, name: str) -> sparse.csr_array:
    *arrays, shape = (model[f"{name}_{part}"] for part in range(4))
    return sparse.csr_array(tuple(arrays), shape=tuple(shape))
