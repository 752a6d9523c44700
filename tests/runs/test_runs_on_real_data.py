"""`load`, then `cluster`, on published data. Set KGCLUSTER_DATA to run these."""

import csv
import random
from collections import Counter
from pathlib import Path

import pytest
from planted_runs import assert_labels_are_queries
from sklearn.metrics import normalized_mutual_info_score

from kgcluster import KnowledgeGraph


@pytest.mark.parametrize(
    ("files", "class_name", "entities"),
    [
        (["owl-family-benchmark/family-benchmark.owl"], "Person", 202),
        (["lubm/univ-bench.owl", "lubm/university0"], "Person", 8330),
        (["ilp-uwcse/train_facts.txt", "ilp-uwcse/test_facts.txt"], "student", 216),
        (["uci-categorical/soybean.csv"], "soybean", 683),
    ],
    ids=["family", "lubm", "uwcse", "soybean"],
)
def test_each_label_reproduces_its_scores(
    data_dir: Path, graph: KnowledgeGraph, files: list[str], class_name: str, entities: int
) -> None:
    graph.load(*(data_dir / file for file in files))

    run = graph.cluster(class_name)

    assert run.heading.entities == entities
    assert len(run.leaves) > 1
    assert_labels_are_queries(graph, run)


def test_soybean_diseases_are_found_and_held_out_plants_are_placed(
    data_dir: Path, graph: KnowledgeGraph, tmp_path: Path
) -> None:
    with (data_dir / "uci-categorical/soybean.csv").open() as file:
        rows = [{"id": str(number)} | row for number, row in enumerate(csv.DictReader(file))]
    disease = {row["id"]: row["class"] for row in rows}
    held_out = set(random.Random(0).sample(list(disease), len(rows) // 10))

    def load(left_out: set[str]) -> None:
        with (tmp_path / "soybean.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row for row in rows if row["id"] not in left_out)
        graph.load(tmp_path / "soybean.csv")

    load(held_out)
    fitted = graph.cluster("soybean", exclude=["class"], k=19)
    load(set())
    placed = graph.assign().placed
    whole = list(graph.cluster("soybean", exclude=["class"], k=19).records())

    usual = {
        c.id: Counter(map(disease.get, c.members.ids)).most_common(1)[0] for c in fitted.leaves
    }
    fitted_rate = sum(count for _, count in usual.values()) / fitted.heading.entities
    placed_rate = sum(usual[p.cluster][0] == disease[p.entity] for p in placed) / len(placed)
    nmi = normalized_mutual_info_score(
        [disease[row["entity"]] for row in whole], [row["cluster"] for row in whole]
    )
    print(f"NMI {nmi:.3f}; majority class: fitted {fitted_rate:.3f}, placed {placed_rate:.3f}")
    assert {placing.entity for placing in placed} == held_out
    assert nmi >= 0.78
    assert placed_rate >= fitted_rate - 0.05
