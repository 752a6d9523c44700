"""Find the groups in a knowledge graph, and say what they mean."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgcluster.errors import KGClusterError

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph
    from kgcluster.estimators import HBAM, IHRM, ProfileHBAM

__all__ = ["HBAM", "IHRM", "KGClusterError", "KnowledgeGraph", "ProfileHBAM"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts without Neo4j's driver or numba."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "api" if name == "KnowledgeGraph" else "estimators"
    return getattr(import_module(f"{__name__}.{module}"), name)
