"""The feature table of a class, pulled so that it reflects one state of the graph."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kgcluster import progress
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.builder import Builder, Detail
from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.degrees import with_degrees_muted
from kgcluster.graph.features.evaluation import Evaluator
from kgcluster.graph.features.features import Features
from kgcluster.graph.features.neighbourhood import Layer, Neighbourhood
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.statements import BLANK_PREFIX
from kgcluster.logic.terms import Body

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

_PULLS = 3
_UNSTEADY = "The graph kept changing while it was read, so the features may mix several states."


def pull_features(
    knowledge: Knowledge,
    scope: Body | NodeIds,
    options: FeatureOptions,
    detail: Detail = Detail(),  # noqa: B008 (it is frozen)
) -> FeatureTable:
    """The entities of a goal in X, or the given nodes, and all that tells them apart."""
    selection = Selection.of(knowledge, options)
    knowledge.ensure(set(knowledge.predicates()) - selection.excluded)

    def pull() -> FeatureTable:
        layer = _entities(Neighbourhood(knowledge, selection), scope)
        builder = Builder(detail)
        table = _table(layer, _telling(builder.columns(layer)))
        return replace(with_degrees_muted(table), left_out=builder.left_out, source=layer.source)

    return _steady(knowledge, pull)


def table_of(knowledge: Knowledge, scope: Body | NodeIds, features: Features) -> FeatureTable:
    """The given features, such as those of a stored run, for the entities as they are now."""
    knowledge.ensure(features.predicates)

    def pull() -> FeatureTable:
        layer = _entities(Neighbourhood(knowledge, Selection(), features.predicates), scope)
        return _table(layer, Columns(Evaluator(layer).matrix(features), features))

    return _steady(knowledge, pull)


def _steady(knowledge: Knowledge, pull: Callable[[], FeatureTable]) -> FeatureTable:
    """Neo4j has no snapshot reads, so a pull during which anyone wrote is done again.

    Deriving is writing too, so do that first.
    """
    earlier = None
    with progress.task("Reading features"):
        for _ in range(_PULLS):
            before = knowledge.connection.bookmark()
            table = pull()
            if knowledge.connection.bookmark() == before or _same(table, earlier):
                return table
            earlier = table
    return replace(table, notes=(_UNSTEADY,))


def _same(table: FeatureTable, other: FeatureTable | None) -> bool:
    return (
        other is not None
        and (table.ids, table.matrix.shape) == (other.ids, other.matrix.shape)
        and not (table.matrix != other.matrix).nnz
        and table.features.to_json() == other.features.to_json()
    )


def _entities(source: Neighbourhood, scope: Body | NodeIds) -> Layer:
    nodes = source.knowledge.instances(scope) if isinstance(scope, tuple) else scope
    ids, keys, _ = source.describe(nodes).tolist()
    order = sorted(range(len(nodes)), key=ids.__getitem__)
    if keys != ids:
        order.sort(key=keys.__getitem__)
    return Layer(source, nodes[order])


def _telling(columns: Columns) -> Columns:
    """Without what all entities have, unless that is all that is known of them."""
    features = columns.features
    differing = columns.support < columns.matrix.shape[0]
    if differing.any():
        return columns.where(differing)
    return columns.where(features.spread((t.family != "classes" for t in features.templates), bool))


def _table(layer: Layer, columns: Columns) -> FeatureTable:
    ids, keys, names = layer.source.describe(layer.nodes).tolist()
    matrix = columns.matrix
    matrix.sort_indices()
    table = FeatureTable(layer.nodes, ids, keys, names, matrix, columns.features)
    # Keys are in order, so those of blank nodes stand together.
    blank = range(
        bisect_left(keys, BLANK_PREFIX), bisect_right(keys, BLANK_PREFIX, key=lambda key: key[:2])
    )
    if not blank:
        return table
    held = np.split(matrix.indices.astype(np.int64), matrix.indptr[1:-1])
    rest = np.setdiff1d(np.arange(len(keys)), blank)
    return table.take(np.append(rest, sorted(blank, key=lambda row: held[row].tobytes())))
