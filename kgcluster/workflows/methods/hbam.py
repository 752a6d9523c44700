"""`hbam-profile` and `hbam`, as the clustering workflow sees them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcluster import progress
from kgcluster.engine import placing
from kgcluster.engine.committee import LARGEST_COMMITTEE
from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.measures import stability
from kgcluster.engine.tree import Decision, Fit, Indices, Model, Reason
from kgcluster.errors import InputError
from kgcluster.graph.features.features import Kind
from kgcluster.workflows.committees import COMMITTEE
from kgcluster.workflows.methods import Fitted, Job, Placed, Population

OPTIONS = {
    "hbam-profile": frozenset({"k", "fine", "min_size", "stability"}),
    "hbam": frozenset(
        {"k", "threshold", "p", "unique_names", "max_iterations", "search", "distance", "stability"}
    ),
}
_ONE_VARIABLE: tuple[Kind, ...] = ("exclusive", "threshold", "count")


def fit(job: Job) -> Fitted:
    """Cluster each class on its own."""
    refits = job.options.get("stability", 0)
    if refits < 0:
        raise InputError(f"--stability is a number of further seeds, and cannot be {refits}.")
    trees, models = [], []
    with progress.task("Clustering", len(job.populations) * (refits + 1)) as advance:
        for population, k in zip(job.populations, _sizes(job), strict=True):
            fitter = (_published if job.method == "hbam" else _profile)(job, population)
            fits = []
            for seed in range(job.seed, job.seed + refits + 1):
                fits.append(fitter(k=k, seed=seed))
                advance(1)
            tree, *others = (fit.tree for fit in fits)
            if others:
                tree.measures["stability"] = stability(tree, others)
            trees.append(tree)
            models.append(fits[0].model)
    return Fitted(trees, models)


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


def _profile(job: Job, population: Population) -> Callable[..., Fit]:
    from kgcluster.engine.profile import fit_profile  # loads numba, which `why` does not need

    matrix, features = population.table.matrix, population.table.features
    weights, variables = features.weights, features.attributes(*_ONE_VARIABLE)
    chosen = all(feature.family == COMMITTEE for feature in features.templates)
    if chosen and len(features) <= LARGEST_COMMITTEE:  # each is a question, and "no" is an answer
        matrix = _with_negations(matrix)
        weights, variables = np.tile(weights, 2), np.tile(np.arange(len(features)), 2)
    fine, min_size = job.options.get("fine", False), job.options.get("min_size", 1)
    return partial(fit_profile, matrix, weights, variables, fine=fine, min_size=min_size)


def _published(job: Job, population: Population) -> Callable[..., Fit]:
    options, table = job.options, population.table
    p, unique_names = options.get("p", 1), options.get("unique_names", False)
    distance = options.get("distance", "plain")
    space, notes = None, tuple[str, ...]()
    if distance == "herbrand":
        from kgcluster.workflows.methods.herbrand import herbrand_space

        if unique_names:
            raise InputError("--unique-names applies to the plain distance only.")
        space, notes = herbrand_space(job.knowledge, table, p, job.seed)
    elif distance != "plain":
        raise InputError(f"The distance is plain or herbrand, not {distance}.")

    def fitted(k: int | None, seed: int) -> Fit:
        tree, model = fit_hbam(
            table.matrix,
            table.features.attributes(*_ONE_VARIABLE),
            k=k,
            threshold=options.get("threshold"),
            p=p,
            unique_names=unique_names,
            max_iterations=options.get("max_iterations", 100),
            search=options.get("search", "alternate"),
            seed=seed,
            space=space,
        )
        return Fit(replace(tree, notes=tree.notes + notes), model)

    return fitted
