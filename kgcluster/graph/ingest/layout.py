"""Resolved facts sorted by how the graph stores them: on a node, as a link, or as a fact node."""

from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any, NamedTuple

from kgcluster.graph.ingest.tokens import LABELS_KEY, RANK_KEY, Tokens
from kgcluster.logic.resolution import Resolved
from kgcluster.logic.statements import EXISTS, Columns, Shape

Claim = dict[str, Any]
"""What one source says of one node: property keys to a value or several, labels, and names."""


class Rows(NamedTuple):
    source: int
    shape: Shape
    columns: Columns


@dataclass
class Layout:
    claims: dict[int, dict[str, Claim]] = field(default_factory=dict)  # by source, then by id
    links: dict[str, list[Rows]] = field(default_factory=dict)  # by token, as are the next two
    markers: dict[str, list[Rows]] = field(default_factory=dict)
    facts: dict[str, list[Rows]] = field(default_factory=dict)
    foreign: dict[str, int] = field(default_factory=dict)

    def add(self, source: int, resolved: Resolved, tokens: Tokens) -> None:
        self.foreign |= resolved.foreign
        claims = self.claims[source] = _bare_claims(resolved)
        # Sorted, so that the order of a file does not decide who gets the plainest token.
        for shape in sorted(resolved.relations, key=lambda s: (s.signature, s.name, s.kinds)):
            ours, theirs = _split(shape, resolved.relations[shape], resolved.foreign)
            if shape == EXISTS:
                continue
            if ours is not None:
                self._add_ours(Rows(source, shape, ours), claims, tokens)
            if theirs is not None:
                self._add_theirs(Rows(source, shape, theirs), tokens)

    def _add_ours(self, rows: Rows, claims: dict[str, Claim], tokens: Tokens) -> None:
        source, shape, columns = rows
        if shape.signature == "n":
            label = tokens.token("label", shape, source)
            for id in columns[0]:
                claims[id].setdefault(LABELS_KEY, []).append(label)
        elif shape.signature == "nv":
            key = tokens.token("property", shape, source)
            for id, value in zip(*columns, strict=True):
                claim = claims[id]
                if key not in claim:
                    claim[key] = value
                elif isinstance(claim[key], list):
                    claim[key].append(value)
                else:
                    claim[key] = [claim[key], value]
        elif shape.signature == "nn":
            self.links.setdefault(tokens.token("link", shape, source), []).append(rows)
        else:
            self.facts.setdefault(tokens.token("fact", shape, source), []).append(rows)

    def _add_theirs(self, rows: Rows, tokens: Tokens) -> None:
        """A node of the user never gets a label or property from us."""
        source, shape, _ = rows
        if shape.signature == "n":
            self.markers.setdefault(tokens.token("marker", shape, source), []).append(rows)
        elif shape.signature == "nn":
            token = tokens.token("link", shape, source, foreign=True)
            self.links.setdefault(token, []).append(rows)
        else:
            self.facts.setdefault(tokens.token("fact", shape, source), []).append(rows)


def _bare_claims(resolved: Resolved) -> dict[str, Claim]:
    claims: dict[str, Claim] = {id: {} for id in resolved.ids if id not in resolved.foreign}
    declared = resolved.declared
    for id, (rank, name) in declared.names.items():
        if id in claims:
            claims[id]["name"], claims[id][RANK_KEY] = name, rank
    for key, entries in (("_key", declared.keys), ("_aliases", declared.aliases)):
        for id, entry in entries.items():
            if entry and id in claims:
                claims[id][key] = entry
    return claims


def _split(
    shape: Shape, columns: Columns, foreign: dict[str, int]
) -> tuple[Columns | None, Columns | None]:
    """The facts that are only about loaded nodes, and the others."""
    nodes = [columns[position] for position in shape.node_positions]
    if not foreign or foreign.keys().isdisjoint(chain(*nodes)):
        return columns, None
    ours = [foreign.keys().isdisjoint(row) for row in zip(*nodes, strict=True)]
    theirs = [not is_ours for is_ours in ours]
    return (
        [list(compress(column, ours)) for column in columns] if any(ours) else None,
        [list(compress(column, theirs)) for column in columns],
    )
