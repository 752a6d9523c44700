"""The grids of the report: clusters by features, and clusters by clusters."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from kgcluster.report.html.outline import Outline, Row
from kgcluster.results.runs import Block, Run

_MOST_CLUSTERS = 26
"""More columns than this cannot be read on a laptop."""
_MOST_RELATIONS = 60
_FAINTEST_RATE = 0.05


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
        links: Counter[str] = Counter()
        for block in blocks:
            links.update({block.source: block.links})
            links.update({block.target: block.links})
        matrices.append(
            BlockMatrix(
                relation,
                _foremost(outline.by_id[source], links),
                _foremost(outline.by_id[target], links),
                {(block.source, block.target): block for block in blocks},
                max(block.probability for block in blocks) or 1.0,
            )
        )
    return matrices


def shared_opening(names: Collection[str]) -> str:
    """The words that most names start with, such as "is annotated with ", to be shown once."""
    openings = Counter(
        " ".join(words[:length]) + " "
        for words in (name.split(" ") for name in names)
        for length in range(2, min(len(words), 4))
    )
    common = (words for words, count in openings.items() if count > max(2, len(names) * 3 // 4))
    return max(common, key=len, default="")


def _heat_map(root: Row) -> HeatMap:
    """Features are ordered by the cluster in which they peak, which draws a diagonal."""
    columns = _foremost(root, {row.cluster.id: row.cluster.size for row in root.leaves})
    rates = {name: [row.cluster.rates[name] for row in columns] for name in root.cluster.rates}

    def place(name: str) -> tuple[int, float]:
        peak = max(rates[name])
        return rates[name].index(peak), root.cluster.rates[name] - peak

    visible = (name for name in rates if max(rates[name]) >= _FAINTEST_RATE)
    return HeatMap(root, columns, {name: rates[name] for name in sorted(visible, key=place)})


def _foremost(root: Row, weights: Mapping[str, int]) -> list[Row]:
    kept = sorted(root.leaves, key=lambda row: -weights[row.cluster.id])[:_MOST_CLUSTERS]
    return sorted(kept, key=lambda row: row.start)
