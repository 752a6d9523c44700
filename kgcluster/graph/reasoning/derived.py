"""Derived facts in the graph: where each predicate's are, and adding and removing them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from kgcluster import cypher
from kgcluster.errors import ReadOnlyError
from kgcluster.graph import model
from kgcluster.graph.batches import chunks
from kgcluster.graph.bindings import NODE, Binding, FactNode, Link, Marker
from kgcluster.graph.compiler.queries import Row
from kgcluster.graph.contents import Contents
from kgcluster.graph.facts import ids
from kgcluster.graph.surroundings import Surroundings
from kgcluster.graph.values import distinct_key, plain
from kgcluster.logic.terms import Predicate, local_name

_BATCH = 20_000


@dataclass
class _Record:
    tokens: dict[str, str] = field(default_factory=dict)
    stamp: str | None = None
    node: int | None = None


class Derived:
    """A predicate's record is written before its facts, so an interrupted run leaves no strays."""

    def __init__(self, contents: Contents) -> None:
        self._connection = contents.connection
        self.refresh(contents)

    def refresh(self, contents: Contents) -> None:
        self._present = {*contents.labels, *contents.types}
        self._records = {
            Predicate(record["predicate"], record["arity"]): _Record(
                dict(zip(record["signatures"], record["tokens"], strict=True)), record.get("stamp")
            )
            for record in contents.derivations
        }

    def predicates(self) -> set[Predicate]:
        return set(self._records)

    def stamp(self, predicate: Predicate) -> str | None:
        return self._records.get(predicate, _Record()).stamp

    def bindings(self, predicate: Predicate) -> list[Binding]:
        tokens = self._records[predicate].tokens if predicate in self._records else {}
        return [
            _binding(token, signature)
            for signature, token in tokens.items()
            if token in self._present
        ]

    def add(self, predicate: Predicate, signature: str, rows: Sequence[Row], step: int) -> None:
        if self._connection.read_only:
            raise ReadOnlyError(
                f"The rules imply facts of {predicate} that are not stored yet, and writing is "
                "turned off. Run `kgcluster reason` with write access first, or pass "
                "--asserted-only to leave derived facts out."
            )
        record = self._records.setdefault(predicate, _Record())
        if signature not in record.tokens or record.node is None:
            record.tokens.setdefault(signature, self._new_token(predicate))
            self._save([predicate])
        token = record.tokens[signature]
        self._present.add(token)
        for batch in chunks(rows, _BATCH):
            if isinstance(_binding(token, signature), FactNode):
                facts = [_fact(signature, row) for row in batch]
                self._connection.write(
                    cypher.query("derived/add_facts"), facts=facts, label=token, step=step
                )
            else:
                starts = [row[0] for row in batch]
                ends = (
                    [row[1] for row in batch] if len(signature) == 2 else [record.node] * len(batch)
                )
                query = cypher.query("derived/add_links")
                self._connection.write(query, starts=starts, ends=ends, type=token, step=step)

    def clear(self, predicates: Collection[Predicate]) -> None:
        """Remove their stamps, and then their facts. Without write access, only ignore them."""
        bindings = [binding for predicate in predicates for binding in self.bindings(predicate)]
        self._present -= {binding.token for binding in bindings}
        self.mark({predicate: None for predicate in predicates if self.stamp(predicate)})
        if self._connection.read_only:
            return
        for are_facts, query in (False, "derived/delete_links"), (True, "derived/delete_facts"):
            tokens = [b.token for b in bindings if isinstance(b, FactNode) == are_facts]
            for some in chunks(tokens, cypher.MOST_ALTERNATIVES):
                self._connection.write_in_parts(cypher.query(query, tokens=cypher.any_of(some)))

    def forget(self, predicates: Collection[Predicate]) -> None:
        self.clear(predicates)
        self._connection.write(
            cypher.query("derived/forget"), predicates=[list(p) for p in predicates]
        )
        for predicate in predicates:
            del self._records[predicate]

    def mark(self, stamps: Mapping[Predicate, str | None]) -> None:
        for predicate, stamp in stamps.items():
            self._records.setdefault(predicate, _Record()).stamp = stamp
        if stamps and not self._connection.read_only:
            self._save(list(stamps))

    def counts(self, predicates: Iterable[Predicate]) -> Counter[Predicate]:
        owners = {
            binding: predicate for predicate in predicates for binding in self.bindings(predicate)
        }
        stored: dict[str, int] = {}
        if links := [binding.token for binding in owners if not isinstance(binding, FactNode)]:
            # The stamps have just run this query, so it needs no planning.
            query = cypher.query("derived/digest_links", tokens=cypher.any_of(links))
            stored |= {token: facts for token, facts, _ in self._connection.read(query)}
        if len(links) < len(owners):
            stored |= dict(map(tuple, self._connection.read(cypher.query("graph/fact_counts"))))
        counts: Counter[Predicate] = Counter()
        for binding, predicate in owners.items():
            counts[predicate] += stored.get(binding.token, 0)
        return counts

    def steps(self, predicate: Predicate) -> dict[tuple[str, Row], int]:
        """The step that derived each stored fact, by its signature and row."""
        steps: dict[tuple[str, Row], int] = {}
        for binding in self.bindings(predicate):
            token, signature = cypher.name(binding.token), binding.signature
            if isinstance(binding, FactNode):
                ((nodes,),) = self._connection.read(cypher.query("graph/entities", carrier=token))
                stored = Surroundings(self._connection, ids(nodes)).fact_arguments()
                names = [
                    *map(model.argument_name, range(len(signature)), signature),
                    model.INFERRED_KEY,
                ]
                blocks = [stored[binding.token, name] for name in names]
                columns = [block.columns[0][block.rows.argsort()].tolist() for block in blocks]
            else:
                (record,) = self._connection.read(cypher.query("derived/link_steps", token=token))
                columns = [*record[: len(signature)], record["steps"]]
            for *row, step in zip(*columns, strict=True):
                steps[signature, distinct_key(tuple(map(plain, row)))] = step
        return steps

    def _save(self, predicates: list[Predicate]) -> None:
        records = [self._records[predicate] for predicate in predicates]
        maps = [
            {
                "predicate": predicate.name,
                "arity": predicate.arity,
                "name": local_name(predicate.name),
                "signatures": list(record.tokens),
                "tokens": list(record.tokens.values()),
                "stamp": record.stamp,
            }
            for predicate, record in zip(predicates, records, strict=True)
        ]
        ((nodes,),) = self._connection.write(cypher.query("derived/record"), records=maps)
        for record, node in zip(records, nodes, strict=True):
            record.node = node

    def _new_token(self, predicate: Predicate) -> str:
        taken = self._present.union(*(record.tokens.values() for record in self._records.values()))
        stem = model.INFERRED_PREFIX + local_name(predicate.name)[:200].replace("\0", "")
        candidates: Iterable[str] = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        return next(token for token in candidates if token not in taken)


def _binding(token: str, signature: str) -> Binding:
    return {"n": Marker(token), "nn": Link(token)}.get(signature) or FactNode(token, signature)


def _fact(signature: str, row: Row) -> list[Any]:
    arguments = [
        (model.argument_name(at, kind), kind, row[at]) for at, kind in enumerate(signature)
    ]
    values = {name: value for name, kind, value in arguments if kind != NODE}
    return [values, [[name, node] for name, kind, node in arguments if kind == NODE]]
