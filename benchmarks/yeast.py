"""Reckow and Tresp's experiment: predict the function of 1,000 yeast genes.

    python benchmarks/yeast.py --data FOLDER [--only accuracy|claims]

accuracy: `evaluate` with its defaults, beside logistic regression and knn on the same folds.
claims: what the paper says of the ontology and of α, under its neutral prior and the fitted one.
The benchmark removes all that kgcluster has added to the store that it is given.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np
from datasets import (
    PULL_DOWN_COMPLEXES,
    Dataset,
    Pairs,
    gene_complexes,
    gene_functions,
    read_lines,
    read_rows,
)
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

from kgcluster import KnowledgeGraph
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.metrics import Outcome, scores_of
from kgcluster.engine.ihrm.options import IHRMOptions, Ontology, Prior
from kgcluster.engine.ihrm.verdict import verdict
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features
from kgcluster.results.predictions import Scores
from kgcluster.workflows.relational.schema import read_domain

GENES = 1000
FEWEST_GENES = 10
"""A rarer function is left out."""


def yeast(data: Path) -> Dataset:
    """Genes with a curated complex, a DIP interaction and a known top-level function."""
    folder = data / "yeast-mips-cygd"
    complexes = {p for p in gene_complexes(data) if not p[1].startswith(PULL_DOWN_COMPLEXES)}
    edges = {(a, b) for a, b in read_rows(folder / "ppi.dip.cleaned.txt", "\t")}
    edges |= {(b, a) for a, b in edges}
    eligible = set.intersection(
        *({g for g, _ in each} for each in (complexes, edges, gene_functions(data)))
    )
    genes = set(np.random.default_rng(0).choice(sorted(eligible), GENES, replace=False).tolist())

    values: dict[str, Pairs] = defaultdict(set)
    for line in read_lines(folder / "yeast.kb.gz"):
        # The facts that start with r are a gene's more general classes.
        if fact := re.fullmatch(r"r?(phenotype|protein_class)\((\w+),(\w+)\)\.\s*", line):
            values[fact[1]].add((fact[2].upper().replace("_", "-"), fact[3]))
    values["chromosome"] = {(gene, gene[1] if gene[0] == "Y" else "mito") for gene in genes}
    sizes = Counter(function for gene, function in gene_functions(data) if gene in genes)
    values["function"] = {pair for pair in gene_functions(data) if sizes[pair[1]] >= FEWEST_GENES}

    members = {(gene, f"c{code}") for gene, code in complexes if gene in genes}
    links = {
        "complex": members,
        "is_a": {
            (term, term.rpartition(".")[0]) for _, code in members for term in lineage(code)[1:]
        },
        "interacts": {edge for edge in edges if genes.issuperset(edge)},
    }
    about = {name: {pair for pair in pairs if pair[0] in genes} for name, pairs in values.items()}
    return Dataset(dict.fromkeys(sorted(genes), ""), links, about)


def lineage(code: str) -> list[str]:
    parts = code.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def logistic_regression(genes: Dataset, held_out: tuple[tuple[str, ...], ...]) -> Scores:
    """One classifier per function, on all the other facts, with the complexes' ancestors."""
    facts: dict[str, dict[str, int]] = {gene: {} for fold in held_out for gene in fold}
    complexes = {(gene, term) for gene, code in genes.links["complex"] for term in lineage(code)}
    for name, pairs in (
        genes.values | {"interacts": genes.links["interacts"], "complex": complexes}
    ).items():
        for gene, value in pairs:
            facts.get(gene, {})[f"{name}={value}"] = 1
    vectorizer = DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(facts.values())
    is_answer = np.char.startswith(vectorizer.feature_names_, "function=")
    features, truth = csr_array(matrix[:, ~is_answer]), matrix[:, is_answer] > 0
    outcomes = []
    for fold in held_out:
        hidden = np.isin(list(facts), fold)
        models = (
            LogisticRegression().fit(features[~hidden], answers) for answers in truth[~hidden].T
        )
        chances = np.column_stack([model.predict_proba(features[hidden])[:, 1] for model in models])
        outcomes.append(Outcome(truth[hidden], chances))
    return scores_of("logistic regression", outcomes)


def accuracy(graph: KnowledgeGraph, genes: Dataset, seeds: int) -> None:
    scores = defaultdict(list)
    for seed in range(seeds):
        result = graph.evaluate("item", target="function", seed=seed)
        knn = graph.evaluate("item", target="function", seed=seed, method="knn")
        for each in (
            *result.models,
            logistic_regression(genes, result.held_out),
            *knn.models,
            result.baseline,
        ):
            scores[each.name].append((each.auc_micro, each.auc_macro, each.average_precision))
    print(f"{result.cases} genes, {len(result.values)} functions, means over {seeds} seeds")
    for name, figures in scores.items():
        micro, macro, precision = np.mean(figures, axis=0)
        print(
            f"{name:20} AUC {micro:.3f} micro, {macro:.3f} macro; average precision {precision:.3f}"
        )


def partition(graph: KnowledgeGraph, seed: int = 0, **settings: object) -> list[int]:
    """The clusters of `cluster --method ihrm --chains 2`, without the time to label them."""
    options = IHRMOptions(chains=2, **settings)
    with graph._knowledge() as knowledge:
        table = pull_features(knowledge, knowledge.scope("item"), FeatureOptions())
        _, domain = read_domain(knowledge, [table], options)
    return verdict(Sampler(domain, options), seed).best.clusters[0].tolist()


def claims(graph: KnowledgeGraph, picture: Path | None) -> None:
    """With two chains, `evaluate` fits only the whole model, as the paper does."""
    for prior in get_args(Prior):
        output = picture if prior == "neutral" else None
        options = {"prior": prior, "chains": 2, "compare_ontology": True, "output": output}
        scores = {s.name: s for s in graph.evaluate("item", target="function", **options).models}
        for ontology in get_args(Ontology):
            sizes = list(Counter(partition(graph, prior=prior, ontology=ontology)).values())
            score = scores[f"ihrm, {ontology}"]
            print(
                f"{prior} prior, {ontology}: {len(sizes)} clusters, the largest of {max(sizes)}, "
                f"{sizes.count(1)} singletons; "
                f"AUC {score.auc_micro:.3f} micro, {score.auc_macro:.3f} macro"
            )
        by_alpha = {alpha: partition(graph, prior=prior, alpha=alpha) for alpha in (1, 10, 100)}
        counts = ", ".join(str(len(set(clusters))) for clusters in by_alpha.values())
        across = np.mean(
            [adjusted_rand_score(*pair) for pair in combinations(by_alpha.values(), 2)]
        )
        again = adjusted_rand_score(by_alpha[10], partition(graph, prior=prior, alpha=10, seed=1))
        print(
            f"{prior} prior, α = 1, 10, 100: {counts} clusters; adjusted Rand index {across:.2f} "
            f"across α, {again:.2f} across seeds"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--store", default="benchmark")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=["accuracy", "claims"])
    parser.add_argument("--picture", type=Path, help="an SVG file for the paper's ROC curves")
    arguments = parser.parse_args()
    genes = yeast(arguments.data)
    with KnowledgeGraph(store=arguments.store) as graph, tempfile.TemporaryDirectory() as folder:
        graph.clean()
        graph.load(genes.write(Path(folder) / "yeast.dl"))
        if arguments.only != "claims":
            accuracy(graph, genes, arguments.seeds)
        if arguments.only != "accuracy":
            claims(graph, arguments.picture)


if __name__ == "__main__":
    main()
