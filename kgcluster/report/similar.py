"""Nearest neighbours in the terminal."""

from rich.console import Group, RenderableType

from kgcluster.report.text import safe, table
from kgcluster.results.similar import Neighbour, Similar

_SHOWN_FEATURES = 3


def render_similar(similar: Similar) -> RenderableType:
    name = safe(similar.entity.name)
    if not similar.neighbours:
        return f"No entity of run {safe(similar.run)} shares a telling feature with {name}."
    rows = [
        (one.name, f"{one.similarity:.2f}", one.cluster, _shared(one)) for one in similar.neighbours
    ]
    heading = f"Most like {name}, which is in {safe(similar.cluster)}:"
    return Group(heading, table(["entity", "similarity", "cluster", "shares"], rows))


def _shared(neighbour: Neighbour) -> str:
    more = len(neighbour.shared) - _SHOWN_FEATURES
    return "; ".join(neighbour.shared[:_SHOWN_FEATURES]) + (f"; {more:,} more" if more > 0 else "")
