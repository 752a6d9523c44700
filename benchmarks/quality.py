"""How well `cluster` recovers known classes, through `load` and `cluster` with default options.

    python benchmarks/quality.py --data DIR                # eight sets at the true k, seeds 0-4
    python benchmarks/quality.py --data DIR --seeds 1      # a fifth of the time
    python benchmarks/quality.py --data DIR --method hbam
    python benchmarks/quality.py --data DIR --committee    # optimised committees on zoo and votes

The score is normalised mutual information. It runs on a local store of its own.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from datasets import DATASETS, Dataset
from sklearn.metrics import normalized_mutual_info_score
from speed.measuring import fresh_graph

from kgcluster import KnowledgeGraph

COMMITTEE_SIZE = 20


def scores(graph: KnowledgeGraph, dataset: Dataset, seeds: int, **options) -> tuple[float, float]:
    """The mean NMI over the seeds, and the largest share that any one cluster took."""
    nmi, largest = [], 0.0
    for seed in range(seeds):
        run = graph.cluster("item", k=dataset.k, seed=seed, write=False, **options)
        found = {entity: leaf.id for leaf in run.leaves for entity in leaf.members.ids}
        labels = [found.get(entity, "nothing known") for entity in dataset.truth]
        nmi.append(normalized_mutual_info_score(list(dataset.truth.values()), labels))
        largest = max(largest, max(Counter(labels).values()) / len(labels))
    return float(np.mean(nmi)), largest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--method", default="hbam-profile")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--committee", action="store_true", help="measure optimised committees")
    parser.add_argument("--sets", nargs="+", choices=DATASETS)
    args = parser.parse_args()

    means = []
    with tempfile.TemporaryDirectory() as folder, fresh_graph() as graph:
        for name in args.sets or (["zoo", "votes"] if args.committee else DATASETS):
            dataset = DATASETS[name](args.data)
            graph.clean()
            graph.load(dataset.write(Path(folder) / f"{name}.dl"))
            nmi, largest = scores(graph, dataset, args.seeds, method=args.method)
            means.append(nmi)
            print(
                f"{name:<16}{len(dataset.truth):>6,} entities, k = {dataset.k:>2}:"
                f" NMI {nmi:.3f}, largest cluster {largest:.0%}",
                flush=True,
            )
            for optimiser in ("anneal", "genetic") if args.committee else ():
                small = {"optimise": COMMITTEE_SIZE, "optimiser": optimiser, "method": args.method}
                kept, _ = scores(graph, dataset, args.seeds, **small)
                print(f"  {COMMITTEE_SIZE} features, {optimiser}: NMI {kept:.3f}, {kept / nmi:.0%}")
    print(f"mean NMI {np.mean(means):.3f}")


if __name__ == "__main__":
    main()
