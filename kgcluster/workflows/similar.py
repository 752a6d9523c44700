"""Nearest neighbours within a stored run."""

from functools import cache

import numpy as np

from kgcluster.errors import InputError
from kgcluster.graph.nodes import Nodes
from kgcluster.results.similar import Neighbour, Similar
from kgcluster.workflows.base import Workflow


class Searching(Workflow):
    def similar(self, entity: str, run: str | None = None, *, top: int = 10) -> Similar:
        """The entities of a run, by default the latest, that are most like one of them.

        They are compared on the features that the run stored, and only within one class.
        """
        from kgcluster.engine.neighbours import nearest
        from kgcluster.engine.vectors import feature_scales
        from kgcluster.graph.runs.store import RunStore

        if top < 1:
            raise InputError(f"--top must be at least 1, not {top}.")
        record = RunStore(self.connection).open(run)
        snapshot, row = record.locate(entity, Nodes(self.connection))
        bits, features = snapshot.table.matrix, snapshot.table.features
        if snapshot.leaf[row] < 0:
            return Similar(record.outline.name, snapshot.named(row), None, ())
        scales = feature_scales(bits, features.weights)
        own = bits[[row]].indices

        @cache
        def name(feature: int) -> str:
            return features[feature].name

        def cluster(member: int) -> str:
            return record.cluster(snapshot, snapshot.leaf[member]).id

        def neighbour(other: int, similarity: float) -> Neighbour:
            shared = np.intersect1d(own[scales[own] > 0], bits[[other]].indices)
            ranked = shared[np.argsort(-scales[shared], kind="stable")].tolist()
            names = tuple(map(name, ranked))
            return Neighbour(*snapshot.named(other), similarity, cluster(other), names)

        found = nearest(bits, scales, snapshot.leaf.clip(min=0), row, top)
        neighbours = tuple(map(neighbour, found.rows.tolist(), found.similarity.tolist()))
        return Similar(record.outline.name, snapshot.named(row), cluster(row), neighbours)
