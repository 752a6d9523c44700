"""A real Neo4j on this machine: fetched, configured, started and stopped on demand."""

from kgcluster.server.options import ServerOptions
from kgcluster.server.store import Address, LocalStore

__all__ = ["Address", "LocalStore", "ServerOptions"]
