"""The public entry point."""

from kgcluster.workflows.clustering import Clustering
from kgcluster.workflows.features import Describing
from kgcluster.workflows.learning import Learning
from kgcluster.workflows.loading import Loading
from kgcluster.workflows.prediction.workflow import Predicting
from kgcluster.workflows.presenting import Presenting
from kgcluster.workflows.reasoning import Questions
from kgcluster.workflows.similar import Searching
from kgcluster.workflows.stored_runs import StoredRuns


class KnowledgeGraph(
    Clustering,
    Presenting,
    Predicting,
    StoredRuns,
    Searching,
    Loading,
    Questions,
    Describing,
    Learning,
):
    """A knowledge graph in Neo4j, with a method for each command.

    >>> with KnowledgeGraph(store="zoo") as graph:
    ...     graph.load("zoo.ttl", "habits.dl")
    ...     print(graph.cluster("Animal").to_frame())

    It uses `driver` (which stays yours to close), else `uri`, else `store`, else NEO4J_URI, else
    the default local store, which is started if need be. Give each thread one of its own.
    """
