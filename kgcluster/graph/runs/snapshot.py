"""What a run knows of one class, as arrays, and the bytes that they are stored as."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.graph.blobs import pack_arrays, unpack_arrays
from kgcluster.graph.features.features import Features, Indices
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.parser import parse_goal
from kgcluster.logic.terms import Body
from kgcluster.results.runs import Members, Named

_ARRAYS = ("parent", "step", "number", "medoid", "leaf", "score", "fits_nowhere", "covered")
_SPARSE = ("data", "indices", "indptr")
_MODEL, _SOFT = "model.", "soft."


@dataclass(frozen=True)
class Snapshot:
    """Rows are those of `table`; nodes are those of the method's tree, with the root at 0."""

    class_name: str
    scope: str
    """The goal in X that chose the entities, in full names."""
    inputs: str
    """A digest of all the features that the graph offered."""
    table: FeatureTable
    """Every entity of the class. Once stored, its `nodes` are no longer to be trusted."""
    parent: Indices
    step: Indices
    number: Indices
    """Per node, the number in its cluster's id."""
    medoid: Indices
    """Per node, a row; -1 if the cluster has lost all its members."""
    leaf: Indices
    """Per row, its node; -1 if nothing is known of it."""
    score: NDArray[np.float64]
    fits_nowhere: NDArray[np.bool_]
    covered: NDArray[np.uint8]
    """Per node, the rows of which its label is true, as packed bits; then so for its twin label."""
    model: dict[str, NDArray[Any]]
    link_features: Sequence[str] = ()
    soft: csr_array | None = None
    """Rows by nodes: the probability of each leaf, if the method gives one."""

    @property
    def goal(self) -> Body:
        return parse_goal(self.scope)

    def covers(self, node: int, twin: bool = False) -> NDArray[np.bool_]:
        packed = self.covered[node + twin * len(self.parent)]
        return np.unpackbits(packed, count=len(self.table)).view(np.bool_)

    def holds(self, node: int) -> NDArray[np.bool_]:
        """Per row, whether it is at or under the node."""
        under = np.full(len(self.parent) + 1, False)  # the last stands for -1
        under[node] = True
        for child in range(node + 1, len(self.parent)):  # parents come first
            under[child] = under[self.parent[child]]
        return under.take(self.leaf)

    def named(self, row: int) -> Named:
        return Named(self.table.keys[row], self.table.names[row]) if row >= 0 else Named("", "")

    def members(self, rows: Indices) -> Members:
        listed, keys, names = rows.tolist(), self.table.keys, self.table.names
        scores = self.score[rows].tolist()
        return Members([keys[row] for row in listed], [names[row] for row in listed], scores)

    def to_bytes(self) -> bytes:
        table = self.table
        words = {
            "class_name": self.class_name,
            "scope": self.scope,
            "inputs": self.inputs,
            "ids": table.ids,
            "keys": None if table.keys == table.ids else table.keys,
            "names": None if table.names == table.keys else table.names,
            "features": table.features.to_json(),
            "link_features": list(self.link_features),
        }
        soft = {} if self.soft is None else {n: getattr(self.soft, n) for n in _SPARSE}
        return pack_arrays(
            {
                "words": np.frombuffer(json.dumps(words).encode(), np.uint8),
                "nodes": table.nodes,
                "indptr": table.matrix.indptr,
                "indices": table.matrix.indices.astype(np.min_scalar_type(len(table.features))),
                **{name: getattr(self, name) for name in _ARRAYS},
                **{_MODEL + name: values for name, values in self.model.items()},
                **{_SOFT + name: values for name, values in soft.items()},
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Snapshot:
        arrays = unpack_arrays(data)
        words = json.loads(arrays["words"].tobytes())
        ids, features = words["ids"], Features.from_json(words["features"])
        keys = words["keys"] or ids
        indptr = arrays["indptr"]
        indices = arrays["indices"].astype(indptr.dtype)
        matrix = csr_array(
            (np.ones(len(indices), np.bool_), indices, indptr), shape=(len(ids), len(features))
        )
        soft = tuple(arrays[_SOFT + name] for name in _SPARSE if _SOFT + name in arrays)
        return cls(
            class_name=words["class_name"],
            scope=words["scope"],
            inputs=words["inputs"],
            table=FeatureTable(
                arrays["nodes"], ids, keys, words["names"] or keys, matrix, features
            ),
            model={
                name.removeprefix(_MODEL): values
                for name, values in arrays.items()
                if name.startswith(_MODEL)
            },
            link_features=words["link_features"],
            soft=csr_array(soft, shape=(len(ids), len(arrays["parent"]))) if soft else None,
            **{name: arrays[name] for name in _ARRAYS},
        )
