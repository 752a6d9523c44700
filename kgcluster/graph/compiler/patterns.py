"""The Cypher that finds the facts of one kind of binding."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph import model
from kgcluster.graph.bindings import NODE, Binding, Link, Walk
from kgcluster.graph.compiler.clauses import FALSE, Clauses, Condition, braced
from kgcluster.logic.terms import Entity

Anchor = Callable[[Sequence[Entity], str], str]
"""Gives the node pattern that binds a variable to just these entities."""


@dataclass(frozen=True)
class Slot:
    """An argument: a Cypher expression if `known`, else a variable to bind, if it is `needed`."""

    text: str
    known: bool
    needed: bool = True


def alternatives(bindings: Iterable[Binding]) -> list[list[Binding]]:
    """The bindings in groups that one pattern can match."""

    def group(binding: Binding) -> str:
        shareable = isinstance(binding, found_as.Label | found_as.Marker | Link)
        return repr(replace(binding, token="") if shareable else binding)

    return [list(same) for _, same in groupby(sorted(bindings, key=group), group)]


class Patterns:
    def __init__(self, fresh: Callable[[], str], anchor: Anchor) -> None:
        self._fresh = fresh
        self._anchor = anchor
        self.outermost: list[Clauses | None] = []
        """For each query being written, its clauses, if what all rows share can still go first."""

    def match(self, out: Clauses, group: Sequence[Binding], slots: Sequence[Slot]) -> None:
        """Add the clauses that bind the unknown slots to each fact of a group of bindings."""
        binding = group[0]
        slots = slots[::-1] if binding.flipped else slots
        tokens = sorted({each.token for each in group})
        names = cypher.any_of(tokens)
        nodes = [f"({slot.text if slot.known or slot.needed else ''})" for slot in slots]
        match binding:
            case found_as.Label():
                self._labels(out, tokens, slots[0])
            case found_as.Marker():
                out.add(f"MATCH {nodes[0]}-[:{names}]->()")
            case found_as.Typed(target=target):
                out.add(f"MATCH {nodes[0]}-[:{names}]->{self._anchor([target], self._fresh())}")
            case found_as.Pinned(targets=targets):
                out.add(f"MATCH {self._anchor(targets, slots[0].text)}")
            case Link():
                out.add(f"MATCH {nodes[0]}-[:{names}]->{nodes[1]}")
            case found_as.Reached():
                self._reached(out, binding, slots[0])
            case Walk():
                self._walk(out, binding, *slots)
            case found_as.Property(carrier=carrier, reserved=reserved):
                if not slots[0].known:
                    out.add(f"MATCH ({slots[0].text}:{carrier})")
                elif reserved:
                    out.where(Condition(f"{slots[0].text}:{carrier}"))
                stored = self._coordinate(f"{slots[0].text}.{names}", binding.coordinate)
                _values(out, [(stored, slots[1])], several=True)
            case found_as.LinkProperty(key=key):
                link = self._fresh()
                out.add(f"MATCH {nodes[0]}-[{link}:{names}]->{nodes[1]}")
                _values(out, [(f"{link}.{cypher.name(key)}", slots[2])], several=True)
            case found_as.InCluster():
                cluster = self._fresh()
                path = f"-[:KG_MEMBER_OF]->()-[:KG_PART_OF*0..]->({cluster}:{model.CLUSTER})"
                out.add(f"MATCH {nodes[0]}{path}")
                _values(out, [(f"{cluster}.id", slots[1])])
            case found_as.FactNode(kinds=kinds):
                fact, values = self._fresh(), []
                parts = [f"({fact}:{names})"]
                for at, (kind, slot) in enumerate(zip(kinds, slots, strict=True)):
                    if kind != NODE:
                        values.append((f"{fact}.{model.argument_key(at)}", slot))
                    elif slot.known or slot.needed:
                        parts.append(f"({fact})-[:{model.argument_type(at)}]->{nodes[at]}")
                out.add("MATCH " + ", ".join(parts))
                _values(out, values)
            case found_as.Given(kinds=kinds):
                row, values = self._fresh(), []
                out.unwind(f"${names}", row)
                for at, (kind, slot) in enumerate(zip(kinds, slots, strict=True)):
                    if kind != NODE:
                        values.append((f"{row}[{at}]", slot))
                    elif slot.known or slot.needed:
                        out.add(f"MATCH ({slot.text})")
                        out.where(Condition(f"id({slot.text}) = {row}[{at}]"))
                _values(out, values)
            case found_as.Listed():
                rows, *entries = slots
                if not entries:
                    out.where(Condition(f"{rows.text} <> []"))
                    return
                out.unwind(rows.text, row := self._fresh())
                _values(out, [(f"{row}[{at}]", slot) for at, slot in enumerate(entries)])

    def _coordinate(self, stored: str, coordinate: str) -> str:
        for system, coordinates in found_as.COORDINATES.items():
            if coordinate in coordinates:
                point = self._fresh()
                fits = f"CASE WHEN {point} IS :: POINT THEN {point}.crs STARTS WITH '{system}' END"
                return f"[{point} IN [] + {stored} WHERE {fits} | {point}.{coordinate}]"
        return stored

    def _labels(self, out: Clauses, labels: list[str], node: Slot) -> None:
        if len(labels) > cypher.MOST_ALTERNATIVES:
            if not node.known:
                out.add(f"MATCH ({node.text})")
            label = self._fresh()
            test = f"{label} IN labels({node.text}) WHERE {label} IN {cypher.literal(labels)}"
            out.where(Condition(f"any({test})"))
        elif node.known:
            out.where(Condition(f"{node.text}:{cypher.any_of(labels)}"))
        else:
            out.add(f"MATCH ({node.text}:{cypher.any_of(labels)})")

    def _reached(self, out: Clauses, reached: found_as.Reached, end: Slot) -> None:
        start, found = self._fresh(), Clauses()
        inner, name = (found, self._fresh()) if end.known else (out, end.text)
        inner.add(f"MATCH {self._anchor([reached.start], start)}")
        self.match(inner, [reached.walk], [Slot(start, known=True), Slot(name, known=False)])
        if end.known:
            nodes = braced("COLLECT", f"{found}\nRETURN {name}")
            if (outermost := self.outermost[-1]) is not None:
                nodes = outermost.first(nodes, self._fresh())
            out.where(Condition(f"{end.text} IN {nodes}"))

    def _walk(self, out: Clauses, walk: Walk, start: Slot, end: Slot) -> None:
        """One end at a time, and DISTINCT at once, so that Neo4j visits each node only once."""
        if not start.known and end.known:
            reverse = replace(walk, steps=frozenset(step.flip() for step in walk.steps))
            self._walk(out, reverse, end, start)
            return
        if not walk.steps:  # with no hierarchy, each thing is only itself
            if not start.known:
                out.add(f"MATCH ({start.text})")
                out.where(FALSE)
            out.add(f"MATCH ({end.text})")
            out.where(Condition(f"id({end.text}) = id({start.text})"))
            return
        types = cypher.any_of(step.token for step in walk.steps)
        if not start.known:
            inner = f"MATCH ({start.text})-[:{types}]-() RETURN DISTINCT {start.text}"
            out.add(braced("CALL ()", inner))
        checked = end.known or end.text == start.text
        reached = self._fresh() if checked else end.text
        path = path_pattern(walk, start.text, reached)
        out.add(braced(f"CALL ({start.text})", f"MATCH {path}\nRETURN DISTINCT {reached}"))
        if checked:
            out.where(Condition(f"{reached} = {end.text}"))


def path_pattern(walk: Walk, start: str, end: str) -> str:
    hops = f"[:{cypher.any_of(step.token for step in walk.steps)}*{int(not walk.reflexive)}..]"
    backward = any(step.flipped for step in walk.steps)
    return f"({start})<-{hops}-({end})" if backward else f"({start})-{hops}->({end})"


def _values(out: Clauses, values: Iterable[tuple[str, Slot]], several: bool = False) -> None:
    """Test or bind each slot against a stored value, which may be a list if `several`."""
    bound: set[str] = set()
    for stored, slot in sorted(values, key=lambda value: not value[1].known):
        if slot.known or slot.text in bound:
            test = f"{slot.text} IN [] + {stored}" if several else f"{stored} = {slot.text}"
            out.where(Condition(test, nullable=True))
        elif slot.needed:
            out.unwind(stored, slot.text)
            bound.add(slot.text)
        elif several:
            out.where(Condition(f"{stored} <> []", nullable=True))
