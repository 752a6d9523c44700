"""`hbam-profile` and `hbam`, as the clustering workflow sees them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcluster import progress
from kgcluster.engine import placing
from kgcluster.engine.committee import LARGEST_COMMITTEE
from kgcluster.engine.distances import Space
from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.levels import NO_STRUCTURE
from kgcluster.engine.measures import stability
from kgcluster.engine.tree import Decision, Fit, Indices, Model, Reason, Tree
from kgcluster.errors import InputError
from kgcluster.graph.features.features import Features
from kgcluster.graph.features.table import FeatureTable
from kgcluster.workflows.committees import COMMITTEE, ONE_VARIABLE
from kgcluster.workflows.methods import Fitted, Job, Options, Placed

OPTIONS = {
    "hbam-profile": frozenset({"k", "fine", "min_size", "stability"}),
    "hbam": frozenset(
        {"k", "threshold", "p", "unique_names", "max_iterations", "search", "distance", "stability"}
    ),
}


def fit(job: Job) -> Fitted:
    """Cluster each class on its own."""
    refits = job.options.get("stability", 0)
    if refits < 0:
        raise InputError(f"--stability is a number of further seeds, and cannot be {refits}.")
    trees, models = [], []
    notes: list[str] = []
    for population, k in zip(job.populations, _sizes(job), strict=True):
        with progress.task(f"Clustering {population.name}"):
            if job.method == "hbam":
                space, remarks = _space(job, population.table)
                fitter = _published(job.options, population.table, space)
                notes += remarks
            else:
                fitter = _profile(job.options, population.table)
            tree, model = fitter(k=k, seed=job.seed)
            if refits:
                seeds = range(job.seed + 1, job.seed + 1 + refits)
                tree.measures["stability"] = stability(tree, _refitted(fitter, k, seeds))
        if k and _is_committee(population.table.features):  # its members may well be independent
            tree = replace(tree, notes=tuple(note for note in tree.notes if note != NO_STRUCTURE))
        trees.append(tree)
        models.append(model)
    return Fitted(trees, models, notes=notes)


def place(job: Job, models: Sequence[Model], settled: Sequence[Indices]) -> Placed:
    placements = [
        placing.place(model, _as_fitted(model, population.table.matrix))
        for model, population in zip(models, job.populations, strict=True)
    ]
    return Placed(placements, models)


def explain(model: Model, features: csr_array, row: int, leaf: int) -> list[Decision]:
    decisions = placing.explain(model, _as_fitted(model, features), leaf)
    width = features.shape[1]

    def folded(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
        """Having a feature and lacking its negation are one reason."""
        first: dict[int, Reason] = {}
        for column, present, strength in reasons:
            negated, feature = divmod(column, width)
            first.setdefault(feature, Reason(feature, present != negated, strength))
        return tuple(first.values())

    return [decision._replace(reasons=folded(decision.reasons)) for decision in decisions]


def _as_fitted(model: Model, matrix: csr_array) -> csr_array:
    is_doubled = "scales" in model and len(model["scales"]) > matrix.shape[1]
    return _with_negations(matrix) if is_doubled else matrix


def _with_negations(matrix: csr_array) -> csr_array:
    return hstack([matrix, csr_array(~matrix.toarray())], format="csr")


def _sizes(job: Job) -> Sequence[int | None]:
    k, classes = job.options.get("k"), len(job.populations)
    sizes = list(k) if isinstance(k, Sequence) else [k]
    if len(sizes) not in (1, classes):
        raise InputError("Give --k once, or once for each class.")
    return sizes * (classes // len(sizes))


def _is_committee(features: Features) -> bool:
    return all(feature.family == COMMITTEE for feature in features.templates)


def _variables(features: Features) -> Indices:
    return features.attributes() if _is_committee(features) else features.attributes(*ONE_VARIABLE)


def _profile(options: Options, table: FeatureTable) -> Callable[..., Fit]:
    from kgcluster.engine.profile import fit_profile  # loads numba, which `why` does not need

    matrix, features = table.matrix, table.features
    weights, variables = features.weights, _variables(features)
    if _is_committee(features) and len(features) <= LARGEST_COMMITTEE:  # "no" is an answer too
        matrix = _with_negations(matrix)
        weights, variables = np.tile(weights, 2), np.tile(variables, 2)
    fine, min_size = options.get("fine", False), options.get("min_size", 1)
    return partial(fit_profile, matrix, weights, variables, fine=fine, min_size=min_size)


def _published(options: Options, table: FeatureTable, space: Space | None) -> Callable[..., Fit]:
    return partial(
        fit_hbam,
        table.matrix,
        _variables(table.features),
        threshold=options.get("threshold"),
        p=options.get("p", 1),
        unique_names=options.get("unique_names", False),
        max_iterations=options.get("max_iterations", 100),
        search=options.get("search", "alternate"),
        space=space,
    )


def _space(job: Job, table: FeatureTable) -> tuple[Space | None, Sequence[str]]:
    """What replaces the plain distance, if anything does, with notes on it."""
    distance = job.options.get("distance", "plain")
    if distance == "plain":
        return None, ()
    if distance != "herbrand":
        raise InputError(f"The distance is plain or herbrand, not {distance}.")
    if job.options.get("unique_names"):
        raise InputError("--unique-names applies to the plain distance only.")
    from kgcluster.workflows.methods.herbrand import herbrand_space

    return herbrand_space(job.knowledge, table, job.options.get("p", 1), job.seed)


def _refitted(fitter: Callable[..., Fit], k: int | None, seeds: range) -> list[Tree]:
    """On all cores, or on the Dask workers if the caller has set that backend."""
    from joblib import Parallel, delayed

    fits = Parallel(n_jobs=-1, prefer="threads")(delayed(fitter)(k=k, seed=s) for s in seeds)
    return [fit.tree for fit in fits]
