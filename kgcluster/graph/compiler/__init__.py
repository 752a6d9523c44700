"""The one compiler from rule bodies to Cypher."""

from kgcluster.graph.compiler.queries import Compiler

__all__ = ["Compiler"]
