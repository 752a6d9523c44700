"""Features that name a node: it is this one, or it lies under that term."""

from __future__ import annotations

import numpy as np

from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.features import Feature, Features, Indices
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.positions import distinct, positions_in
from kgcluster.logic.concepts import Is, Under
from kgcluster.logic.statements import BLANK_PREFIX
from kgcluster.logic.terms import Entity

_NEIGHBOUR = Feature(Is(Entity("")), "neighbours", "exclusive", "node", 0.5)
_TERM = Feature(Under(Entity("")), "terms", "term", "term")


def neighbour_columns(layer: Layer, links: Indices) -> Columns:
    """For each node outside the hierarchies that at least two of the `links` lead to: being it."""
    nodes = layer.nodes[(links > 1) & ~are_terms(layer)]
    features = _naming(layer, _NEIGHBOUR, nodes, np.zeros(len(nodes), int))
    rows = layer.rows_of(features.node)
    return Columns.of_pairs(len(layer), rows, np.arange(len(rows)), features)


def term_columns(layer: Layer) -> Columns:
    """For each term at or above a node of the layer: lying under it."""
    selection = layer.source.selection
    own = np.flatnonzero(are_terms(layer))
    rows, above = layer.ancestry if selection.options.ancestors else (own[:0], own[:0])
    rows, above = np.concatenate([own, rows]), np.concatenate([layer.nodes[own], above])
    terms = distinct(above)
    if not len(terms):
        return Columns.of_rows(len(layer), [])
    lower, higher = layer.source.knowledge.ancestors(terms)
    kept = np.full(len(terms), True)
    if selection.under is not None:
        kept = np.bincount(lower[np.isin(higher, selection.under)], minlength=len(terms)) > 0
    if selection.slim is not None:
        kept &= np.isin(terms, selection.slim)
    template = _TERM if selection.options.ancestors else _TERM._replace(concept=Is(Entity("")))
    heights = np.bincount(lower, minlength=len(terms))
    features = _naming(layer, template, terms[kept], heights[kept])
    columns = positions_in(features.node, above)
    return Columns.of_pairs(len(layer), rows[columns >= 0], columns[columns >= 0], features)


def are_terms(layer: Layer) -> np.typing.NDArray[np.bool_]:
    rows, above = layer.ancestry
    return (np.bincount(rows, minlength=len(layer)) > 0) | (
        positions_in(distinct(above), layer.nodes) >= 0
    )


def _naming(layer: Layer, template: Feature, nodes: NodeIds, heights: Indices) -> Features:
    ids, keys, names = layer.source.describe(nodes)
    listed = keys.tolist()
    lasting = (at for at, key in enumerate(listed) if not key.startswith(BLANK_PREFIX))
    order = np.array(sorted(lasting, key=ids.tolist().__getitem__), dtype=int)
    return Features.alike(template, ids[order], names[order], nodes[order], heights[order])
