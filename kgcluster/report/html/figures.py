"""The grids of the report: clusters by features, and clusters by clusters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kgcluster.report.html.outline import Outline, Row
from kgcluster.results.runs import Block, Run

_MOST_CLUSTERS = 40
"""More columns than this cannot be read on a laptop, so a grid keeps the largest clusters."""
_MOST_RELATIONS = 60


@dataclass(frozen=True)
class HeatMap:
    root: Row
    columns: list[Row]
    rates: dict[str, list[float]]
    """For each feature, the share of each column's members that have it."""


@dataclass(frozen=True)
class BlockMatrix:
    relation: str
    sources: list[Row]
    targets: list[Row]
    blocks: dict[tuple[str, str], Block]
    highest: float


def heat_maps(outline: Outline) -> list[HeatMap]:
    return [
        _heat_map(root) for root in outline.roots if len(root.leaves) > 1 and root.cluster.rates
    ]


def block_matrices(run: Run, outline: Outline) -> list[BlockMatrix]:
    """One for each relation and pair of classes, those with the most links first."""
    groups: dict[tuple[str, str, str], list[Block]] = defaultdict(list)
    for block in run.blocks:
        source, target = (
            outline.by_id[end].root.cluster.id for end in (block.source, block.target)
        )
        groups[block.relation, source, target].append(block)
    busiest = sorted(groups, key=lambda key: -sum(block.links for block in groups[key]))
    matrices = []
    for relation, source, target in busiest[:_MOST_RELATIONS]:
        blocks = groups[relation, source, target]
        matrices.append(
            BlockMatrix(
                relation,
                _largest(outline.by_id[source].leaves),
                _largest(outline.by_id[target].leaves),
                {(block.source, block.target): block for block in blocks},
                max(block.probability for block in blocks) or 1.0,
            )
        )
    return matrices


def _heat_map(root: Row) -> HeatMap:
    """Features are ordered by the cluster in which they peak, which draws a diagonal."""
    columns = _largest(root.leaves)
    rates = {name: [row.cluster.rates[name] for row in columns] for name in root.cluster.rates}

    def place(name: str) -> tuple[int, float]:
        peak = max(rates[name])
        return rates[name].index(peak), root.cluster.rates[name] - peak

    return HeatMap(root, columns, {name: rates[name] for name in sorted(rates, key=place)})


def _largest(leaves: Sequence[Row]) -> list[Row]:
    kept = sorted(leaves, key=lambda row: -row.cluster.size)[:_MOST_CLUSTERS]
    return sorted(kept, key=lambda row: row.start)
