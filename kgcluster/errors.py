"""Expected failures. Each message says where, why and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class KGClusterError(Exception):
    """A fault in the input or the connection. The CLI prints it and exits with 1."""


class InputError(KGClusterError):
    """A file, goal or option cannot be used as given."""


class RuleError(InputError):
    """A rule or goal is not Datalog, is unsafe, or cannot be stratified."""


class UnknownNameError(InputError):
    """A name matches nothing, or more than one thing."""


class LimitError(KGClusterError):
    """The input or a derivation passed a stated limit."""


class ServerError(KGClusterError):
    """Neo4j cannot be fetched, started or reached, or refused a request."""


class GraphStateError(KGClusterError):
    """The graph is not ready: a load is unfinished, or its format is newer than this release."""


class ReadOnlyError(KGClusterError):
    """The request needs a write, and writing is turned off."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known name; or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known, reverse=True)}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean {by_folded[nearest[0]]}?" if nearest else ""
