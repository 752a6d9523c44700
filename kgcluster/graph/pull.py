"""All facts about a set of nodes, by predicate: the raw material of features."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from kgcluster.graph import bindings as found_as
from kgcluster.graph import model
from kgcluster.graph.bindings import COORDINATES, NODE, Binding, Given
from kgcluster.graph.compiler import Compiler
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import Block, Facts, NodeIds, ids, joined, objects
from kgcluster.graph.positions import positions_in
from kgcluster.graph.surroundings import Surroundings
from kgcluster.graph.values import distinct_key
from kgcluster.logic.terms import Atom, Predicate, Var

_WALK_CHUNK = 2_000
_START, _PATH = Predicate("$start", 2), Predicate("$path", 2)

Part = Callable[[Binding], Predicate | None]
"""Names the predicate of a link property or a coordinate, which only reading can discover."""


def pull(
    connection: Connection,
    compiler: Compiler | None,
    nodes: NodeIds,
    wanted: Mapping[Predicate, Sequence[Binding]],
    part: Part | None = None,
) -> list[Facts]:
    """The facts of the wanted predicates. Only paths and stored clusters need the compiler."""
    every = {binding for bindings in wanted.values() for binding in bindings}
    stored = _Stored(connection, compiler, np.asarray(nodes, np.int64), every, part is not None)
    bound = {predicate: list(bindings) for predicate, bindings in wanted.items()}
    for binding in stored.parts() if part else ():
        if part and (predicate := part(binding)):
            bound.setdefault(predicate, []).append(binding)
    facts = []
    for predicate, bindings in sorted(bound.items()):
        pieces: dict[tuple[int, str], list[Block]] = defaultdict(list)
        for binding in bindings:
            for position, block in stored.blocks(binding.flip(binding.flipped)):
                pieces[1 - position if binding.flipped else position, binding.signature].append(
                    block
                )
        for (position, _), blocks in sorted(pieces.items()):
            rows, columns = _distinct(joined(blocks))
            others = [at for at in range(predicate.arity) if at != position]
            facts.append(Facts(predicate, position, rows, dict(zip(others, columns, strict=True))))
    return facts


class _Stored:
    """The facts under each unflipped binding, from as few queries as the bindings allow."""

    def __init__(
        self,
        connection: Connection,
        compiler: Compiler | None,
        nodes: NodeIds,
        bindings: set[Binding],
        with_parts: bool,
    ) -> None:
        def tokens(*kinds: type) -> set[str]:
            return {binding.token for binding in bindings if isinstance(binding, kinds)}

        self._compiler, self._nodes = compiler, nodes
        self._keyed = [b for b in bindings if isinstance(b, found_as.Property) and not b.flipped]
        self.blocks = cache(lambda binding: [b for b in self._blocks(binding) if len(b[1].rows)])
        around = Surroundings(connection, nodes)
        self._labels = around.labels() if tokens(found_as.Label) else {}
        self._values = around.properties(keys) if (keys := tokens(found_as.Property)) else {}

        links = tokens(found_as.Link, found_as.LinkProperty)
        arity = max((len(b.kinds) for b in bindings if isinstance(b, found_as.FactNode)), default=0)
        arguments = [model.argument_type(at) for at in range(arity)]
        with_properties = bool(links) and (with_parts or bool(tokens(found_as.LinkProperty)))
        marks = tokens(found_as.Marker, found_as.Typed)
        outgoing = around.links(links | marks, False, with_properties)
        incoming = around.incoming(links.union(arguments), outgoing, with_properties)
        self._links = outgoing, incoming
        facts = [incoming.ends[name].columns[0] for name in arguments if name in incoming.ends]
        fact_nodes = np.unique(np.concatenate(facts)) if facts else ids([])
        self._arguments = Surroundings(connection, fact_nodes).fact_arguments()

    def parts(self) -> Iterator[Binding]:
        for token, key in sorted({name for _, values in self._links for name in values}):
            yield found_as.LinkProperty(token, key=key)
        for binding in self._keyed:
            block = self._values.get(binding.token)
            types = set(map(type, block.columns[0])) if block and not binding.coordinate else ()
            for system in {_system(kind) for kind in types} - {""}:
                for coordinate in COORDINATES[system]:
                    yield replace(binding, coordinate=coordinate)

    def _blocks(self, binding: Binding) -> Iterator[tuple[int, Block]]:
        token, outgoing = binding.token, self._links[0].ends
        match binding:
            case found_as.Label() if token in self._labels:
                yield 0, self._labels[token]
            case found_as.Marker() if token in outgoing:
                yield 0, Block(outgoing[token].rows)
            case found_as.Typed(target=target) if token in outgoing:
                yield 0, Block(outgoing[token].rows[outgoing[token].columns[0] == target.node])
            case found_as.Property(coordinate=coordinate) if token in self._values:
                block = self._values[token]
                yield 0, _coordinates(block, coordinate) if coordinate else block
            case found_as.Link():
                yield from (
                    (at, ends[token]) for at, (ends, _) in enumerate(self._links) if token in ends
                )
            case found_as.LinkProperty(key=key):
                for at, (_, values) in enumerate(self._links):
                    if (token, key) in values:
                        yield at, values[token, key]
            case found_as.FactNode(kinds=kinds):
                yield from self._facts(token, kinds)
            case found_as.Walk() | found_as.InCluster():
                assert self._compiler is not None
                for at, kind in enumerate(binding.signature):
                    if kind == NODE:
                        yield at, reached(self._compiler, binding.flip(bool(at)), self._nodes)

    def _facts(self, token: str, kinds: str) -> Iterator[tuple[int, Block]]:
        names = [model.argument_name(at, kind) for at, kind in enumerate(kinds)]
        if not all((token, name) in self._arguments for name in names):
            return
        arguments = [self._arguments[token, name] for name in names]
        for at, name in enumerate(names):
            if (incoming := self._links[1].ends.get(name)) is None:
                continue
            facts = incoming.columns[0]
            whole = np.logical_and.reduce([np.isin(facts, each.rows) for each in arguments])
            others = [each for position, each in enumerate(arguments) if position != at]
            columns = [each.columns[0][positions_in(each.rows, facts[whole])] for each in others]
            yield at, Block(incoming.rows[whole], tuple(columns))


def reached(compiler: Compiler, binding: Binding, nodes: NodeIds) -> Block:
    """The second arguments of a binary binding whose first is one of the nodes."""
    x, y, row = Var("X"), Var("Y"), Var("Row")
    compiler = compiler.with_bindings({_START: [Given("start", kinds="vn")], _PATH: [binding]})
    body = Atom(_START.name, (row, x)), Atom(_PATH.name, (x, y))
    column = ids if binding.signature[1] == NODE else objects
    blocks = [Block(ids([]), (column([]),))]
    for at in range(0, len(nodes), _WALK_CHUNK):
        given = list(enumerate(nodes[at : at + _WALK_CHUNK].tolist(), at))
        for _, (rows, ends) in compiler.columns(body, [row, y], start=given):
            blocks.append(Block(ids(rows), (column(ends),)))
    return joined(blocks)


def _system(kind: type) -> str:
    return {"CartesianPoint": "cartesian", "WGS84Point": "wgs-84"}.get(kind.__name__, "")


def _coordinates(block: Block, coordinate: str) -> Block:
    values = block.columns[0]
    fits = np.array([coordinate in COORDINATES.get(_system(type(v)), ()) for v in values], bool)
    return Block(block.rows[fits], (objects([getattr(v, coordinate) for v in values[fits]]),))


def _distinct(block: Block) -> Block:
    rows, columns = block
    if (rows[1:] > rows[:-1]).all():
        return block
    if not columns:
        return Block(np.unique(rows))
    if len(columns) == 1 and columns[0].dtype != object:
        bits = int(columns[0].max()).bit_length()
        pairs = rows << bits | columns[0]
        pairs.sort()
        if (repeated := pairs[1:] == pairs[:-1]).any():
            pairs = pairs[np.append(True, ~repeated)]
        return Block(pairs >> bits, (pairs & ((1 << bits) - 1),))
    tuples: Iterator[tuple[Any, ...]] = zip(*(c.tolist() for c in (rows, *columns)), strict=True)
    kept = ids({distinct_key(row): at for at, row in enumerate(tuples)}.values())
    return Block(rows[kept], tuple(column[kept] for column in columns))
