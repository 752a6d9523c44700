"""How well labels describe entities that they were not learnt on.

    python benchmarks/labels.py --data FOLDER

Clusters: each of eight sets is clustered at its true k; every leaf's label is learnt on half of the
entities and scored on the other half. Family: the 18 problems of the family benchmark, by 10-fold
cross-validation. Seconds are CPU time for building the candidate conditions and searching.
It runs on a local store of its own.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from datasets import DATASETS
from speed.measuring import fresh_graph

from kgcluster import KnowledgeGraph
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features
from kgcluster.logic.english import english
from kgcluster.workflows.learners import EXACT, OVERVIEW, Searcher

FOLDS = 10


def f1(covered: np.ndarray, members: np.ndarray) -> float:
    return 2 * (covered & members).sum() / max(covered.sum() + members.sum(), 1)


def held_out_clusters(graph: KnowledgeGraph, data: Path, seeds: int) -> None:
    print(f"{'set':16} {'held-out F1':>11} {'literals':>8}")
    means = []
    for name, build in DATASETS.items():
        dataset = build(data)
        with tempfile.TemporaryDirectory() as folder:
            graph.clean()
            graph.load(dataset.write(Path(folder) / f"{name}.dl"))
        hierarchies = ["is_a"] if "is_a" in dataset.links else []
        scores = []
        for seed in range(seeds):
            run = graph.cluster(
                "item", k=dataset.k, seed=seed, hierarchies=hierarchies, write=False
            )
            with graph._knowledge(hierarchies) as knowledge:
                table = pull_features(knowledge, knowledge.scope("item"), FeatureOptions())
                searcher = Searcher(table, OVERVIEW, seed)
            seen = np.random.default_rng(seed).permutation(len(table)) % 2 == 0
            for leaf in run.leaves:
                members = np.isin(table.keys, leaf.members.ids)
                found = searcher.describe(*map(np.flatnonzero, (members & seen, ~members & seen)))
                scores.append((f1(found.covered[~seen], members[~seen]), found.literals))
        means.append(np.mean(scores, axis=0))
        print(f"{name:16} {means[-1][0]:11.3f} {means[-1][1]:8.2f}", flush=True)
    print("{:16} {:11.3f} {:8.2f}\n".format("mean", *np.mean(means, axis=0)))


def family_problems(graph: KnowledgeGraph, data: Path) -> None:
    folder = data / "owl-family-benchmark"
    graph.clean()
    graph.load(folder / "family-benchmark.owl")
    problems = json.loads((folder / "lp_dl_learner_family.json").read_text())["problems"]
    print(f"{'problem':22} {'test F1':>7} {'seconds':>7}  label from all examples")
    results = []
    with graph._knowledge() as knowledge:
        for name, problem in problems.items():
            positive, negative = problem["positive_examples"], problem["negative_examples"]
            nodes = np.unique([*knowledge.nodes.find(positive + negative).values()])
            table = pull_features(knowledge, nodes, FeatureOptions())
            members = np.isin(table.ids, positive)
            started = time.process_time()
            searcher = Searcher(table, EXACT, 0)
            whole = searcher.describe(*map(np.flatnonzero, (members, ~members)))
            seconds = time.process_time() - started
            shuffled = np.random.default_rng(0).permutation(len(table))
            fold = np.argsort(shuffled[np.argsort(members[shuffled], kind="stable")]) % FOLDS
            scores = []
            for test in fold == np.arange(FOLDS)[:, None]:
                found = searcher.describe(*map(np.flatnonzero, (members & ~test, ~members & ~test)))
                scores.append(f1(found.covered[test], members[test]))
            results.append((np.mean(scores), seconds))
            print(f"{name:22} {np.mean(scores):7.3f} {seconds:7.3f}  {english(whole.concept)}")
    print("{:22} {:7.3f} {:7.3f}".format("mean", *np.mean(results, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=["clusters", "family"])
    arguments = parser.parse_args()
    with fresh_graph() as graph:
        if arguments.only != "family":
            held_out_clusters(graph, arguments.data, arguments.seeds)
        if arguments.only != "clusters":
            family_problems(graph, arguments.data)


if __name__ == "__main__":
    main()
