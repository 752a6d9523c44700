"""IHRM's average precision on a tenth of the cells of kinship, UMLS and nations, hidden at random.

python benchmarks/links.py --data FOLDER
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import io
from sklearn.metrics import average_precision_score

from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.predict import RelationEnsemble

TENSORS = {"kinship": ("alyawarradata", "Rs"), "UMLS": ("uml", "Rs"), "nations": ("dnations", "R")}


def hidden_cell_precision(tensor: np.ndarray, seed: int) -> float:
    """Cells that join an entity to itself, or have no value, are neither seen nor scored."""
    size = len(tensor)
    off_diagonal = ~np.eye(size, dtype=bool)[:, :, None]
    missing = np.isnan(tensor) & off_diagonal
    hidden = (np.random.default_rng(seed).random(tensor.shape) < 0.1) & off_diagonal & ~missing
    seen = (tensor == 1) & off_diagonal & ~hidden
    slices = range(tensor.shape[2])
    relations = (
        Relation(0, 0, np.argwhere(seen[..., r]), hidden=np.argwhere((hidden | missing)[..., r]))
        for r in slices
    )
    sampler = Sampler(Domain((size,), (), tuple(relations)), IHRMOptions())
    (ensemble,) = RelationEnsemble.fit_each([sampler], seed)
    chances = [ensemble.expected(r, np.eye(2)[0], np.argwhere(hidden[..., r])) for r in slices]
    truth = [tensor[..., r][hidden[..., r]] for r in slices]
    return average_precision_score(np.concatenate(truth), np.concatenate(chances))


def links(data: Path, seeds: int) -> None:
    for name, (file, key) in TENSORS.items():
        tensor = io.loadmat(data / "kemp-irm" / f"{file}.mat")[key].astype(float)
        start = time.perf_counter()
        scores = [hidden_cell_precision(tensor, seed) for seed in range(seeds)]
        print(
            f"{name}: average precision {np.mean(scores):.3f} ({min(scores):.3f} to "
            f"{max(scores):.3f}), {(time.perf_counter() - start) / seeds:.1f} s a fit"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--seeds", type=int, default=5)
    links(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
