"""The features that a run would use."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal

import numpy as np

from kgcluster.graph.features.options import FeatureOptions
from kgcluster.results.labels import Committee, FamilyShare, FeatureCount
from kgcluster.workflows.base import Workflow
from kgcluster.workflows.entity_lists import EntityList, narrowed

if TYPE_CHECKING:
    from kgcluster.graph.features.table import FeatureTable


class Describing(Workflow):
    def features(
        self,
        class_name: str,
        *,
        where: str | None = None,
        entities: EntityList | None = None,
        only: Sequence[str] = (),
        exclude: Sequence[str] = (),
        depth: int = 1,
        paths: Sequence[str] = (),
        under: Sequence[str] = (),
        slim: str | None = None,
        hierarchies: Sequence[str] = (),
        asserted_only: bool = False,
        committee: str | PathLike[str] | None = None,
        optimise: int | None = None,
        optimiser: Literal["anneal", "genetic"] = "anneal",
        save_committee: str | PathLike[str] | None = None,
        seed: int = 0,
    ) -> Committee:
        """The features that `cluster` would use with the same options, and how many have each."""
        from kgcluster.workflows.committees import CommitteeChoice

        choice = CommitteeChoice(committee, optimise, optimiser, save_committee)
        options = FeatureOptions(only, exclude, depth, paths, under, slim)
        with self._knowledge(hierarchies, asserted_only) as knowledge:
            scope = narrowed(knowledge, knowledge.scope(class_name, where), entities)
            table = choice.table(knowledge, scope, options, seed)
        counts, features = table.counts, table.features
        listed = (
            FeatureCount(feature.name, count, feature.family, round(feature.weight, 3))
            for feature, count in zip(features, counts.tolist(), strict=True)
        )
        return Committee(
            class_name,
            len(table),
            0 if choice.is_given else int(np.count_nonzero(~table.known)),
            tuple(sorted(listed, key=lambda feature: -feature.count)),
            _shares(table),
            table.left_out,
        )


def _shares(table: "FeatureTable") -> tuple[FamilyShare, ...]:
    from kgcluster.engine.vectors import feature_scales, unit_vectors

    families = table.features.spread((t.family for t in table.features.templates), object)
    vectors = unit_vectors(table.matrix, feature_scales(table.matrix, table.features.weights))
    mass = vectors.power(2).sum(axis=0)[:-1]
    mass /= max(mass.sum(), 1)
    shares = [
        FamilyShare(name, int((families == name).sum()), float(mass[families == name].sum()))
        for name in sorted(set(families))
    ]
    return tuple(sorted(shares, key=lambda family: -family.share))
