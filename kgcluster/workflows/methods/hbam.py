"""`hbam-profile` and `hbam`, as the clustering workflow sees them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from scipy.sparse import csr_array

from kgcluster import progress
from kgcluster.engine import placing
from kgcluster.engine.hbam import fit_hbam
from kgcluster.engine.measures import stability
from kgcluster.engine.tree import Decision, Fit, Indices, Model
from kgcluster.errors import InputError
from kgcluster.workflows.methods import Fitted, Job, Placed, Population

OPTIONS = {
    "hbam-profile": frozenset({"k", "fine", "min_size", "stability"}),
    "hbam": frozenset(
        {"k", "threshold", "p", "unique_names", "max_iterations", "search", "stability"}
    ),
}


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
                tree = replace(
                    tree, measures=tree.measures | {"stability": stability(tree, others)}
                )
            trees.append(tree)
            models.append(fits[0].model)
    return Fitted(trees, models)


def place(job: Job, models: Sequence[Model], settled: Sequence[Indices]) -> Placed:
    matrices = (population.table.matrix for population in job.populations)
    return Placed(list(map(placing.place, models, matrices)), models)


def explain(model: Model, features: csr_array, row: int, leaf: int) -> list[Decision]:
    return placing.explain(model, features, leaf)


def _sizes(job: Job) -> Sequence[int | None]:
    k, classes = job.options.get("k"), len(job.populations)
    sizes = list(k) if isinstance(k, Sequence) else [k]
    if len(sizes) not in (1, classes):
        raise InputError("Give --k once, or once for each class.")
    return sizes * (classes // len(sizes))


def _profile(job: Job, population: Population) -> Callable[..., Fit]:
    from kgcluster.engine.profile import fit_profile  # loads numba, which `why` does not need

    features = population.table.features
    return partial(
        fit_profile,
        population.table.matrix,
        features.weights,
        features.attributes("exclusive", "threshold"),
        fine=job.options.get("fine", False),
        min_size=job.options.get("min_size", 1),
    )


def _published(job: Job, population: Population) -> Callable[..., Fit]:
    options, table = job.options, population.table
    return partial(
        fit_hbam,
        table.matrix,
        table.features.attributes("exclusive", "threshold"),
        threshold=options.get("threshold"),
        p=options.get("p", 1),
        unique_names=options.get("unique_names", False),
        max_iterations=options.get("max_iterations", 100),
        search=options.get("search", "alternate"),
    )
