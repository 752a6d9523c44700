"""A target's known facts, as an attribute. Unlike features, they keep their rare values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.ihrm.domain import Attribute
from kgcluster.engine.tree import Floats, Indices
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.columns import incidence
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.positions import positions_in
from kgcluster.workflows.relational.levels import Levels, as_numbers

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge


class Answers(NamedTuple):
    attribute: Attribute
    values: Sequence[Any]
    """Per column: its value, or the id of its node."""
    names: Sequence[str]
    nodes: NodeIds
    """-1 for a value."""
    numbers: Floats | None = None
    """Per entity, if the target is one number."""


def class_answers(size: int, members: Indices, name: str) -> Answers:
    """Whoever is not known to be in the class is not."""
    bits = incidence(members, np.zeros(len(members), np.int64), (size, 1), np.bool_)
    return Answers(Attribute(0, bits), [True], [name], np.array([-1]))


def value_answers(size: int, rows: Indices, values: NDArray[np.object_]) -> Answers:
    levels = Levels.of(values)
    codes = levels.codes(values)
    rows, values, codes = rows[codes >= 0], values[codes >= 0], codes[codes >= 0]
    attribute = _attribute(incidence(rows, codes, (size, len(levels.values)), np.bool_))
    numbers = None
    if levels.numeric and len(np.unique(rows)) == len(rows):
        numbers = np.full(size, np.nan)
        numbers[rows] = as_numbers(values)
    shown = levels.names if levels.binned else levels.values
    return Answers(attribute, shown, levels.names, np.full(len(shown), -1), numbers)


def node_answers(
    knowledge: Knowledge, selection: Selection, size: int, rows: Indices, nodes: NodeIds
) -> Answers:
    """A link to a term counts for all the terms above it, but for those that every entity has."""
    terms = np.union1d(nodes, knowledge.ancestors(np.unique(nodes))[1])
    ids, _, names = knowledge.nodes.describe(terms)
    order = sorted(range(len(terms)), key=ids.__getitem__)
    terms = terms[order]
    lower, higher = knowledge.ancestors(terms)
    above = incidence(lower, positions_in(terms, higher), (len(terms),) * 2, np.bool_)
    direct = incidence(rows, positions_in(terms, nodes), (size, len(terms)), np.bool_)
    bits = sparse.csr_array(direct + direct @ above)

    wanted = bits.sum(axis=0) < np.count_nonzero(np.diff(bits.indptr))
    if selection.under is not None:
        wanted &= np.isin(np.arange(len(terms)), lower[np.isin(higher, selection.under)])
    if selection.slim is not None:
        wanted &= np.isin(terms, selection.slim)
    kept = np.flatnonzero(wanted)
    attribute = _attribute(bits[:, kept], sparse.csr_array(above > above.T)[kept][:, kept])
    shown = [order[column] for column in kept]
    return Answers(attribute, [ids[at] for at in shown], [names[at] for at in shown], terms[kept])


def _attribute(bits: sparse.csr_array, above: sparse.csr_array | None = None) -> Attribute:
    """One choice if no entity has two values, else flags. Without any, the target is unknown."""
    counts = np.diff(bits.indptr)
    return Attribute(0, bits, bool(counts.max(initial=0) > 1), counts > 0, above)
