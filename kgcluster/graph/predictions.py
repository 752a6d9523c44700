"""Predictions in the graph: nodes and links of our own, which no command reads as facts."""

from collections.abc import Sequence
from dataclasses import asdict

import neo4j

from kgcluster import cypher
from kgcluster.errors import LimitError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.terms import Predicate
from kgcluster.results.predictions import Prediction

MAX_WRITTEN = 50_000
"""They are written in one transaction, so that they appear whole or not at all."""


def write_predictions(
    knowledge: Knowledge,
    target: Predicate,
    method: str,
    about: NodeIds,
    predictions: Sequence[tuple[Prediction, int, int]],
) -> None:
    """Replace the target's predictions about some nodes. Each comes with the nodes at its ends."""
    if len(predictions) > MAX_WRITTEN:
        raise LimitError(
            f"{len(predictions):,} predictions are more than the {MAX_WRITTEN:,} that can be "
            "written. Lower --top, or raise --min-probability. Nothing was written."
        )
    rows = [
        asdict(prediction) | {"node": node, "other_node": other, "name": _caption(prediction)}
        for prediction, node, other in predictions
    ]
    write = cypher.query(
        "predictions/write",
        entity_id=knowledge.nodes.key_expression("entity"),
        other_id=knowledge.nodes.key_expression("other"),
    )

    def replace(work: neo4j.ManagedTransaction) -> None:
        work.run(
            cypher.query("predictions/delete"), target=target.name, nodes=about.tolist()
        ).consume()
        work.run(write, target=target.name, method=method, rows=rows).consume()

    with knowledge.connection.exclusive():
        knowledge.connection.transaction(replace)


def _caption(prediction: Prediction) -> str:
    what = " ".join(
        str(part) for part in (prediction.other_name, prediction.value) if part is not None
    )
    return f"{what}? {prediction.probability:.2f}"
