"""One load or unload: decide what must be rewritten, refuse what is wrong, and only then write.

The graph is a function of the set of sources. When the entities that sources declare change, each
earlier source whose loose names now resolve otherwise is rewritten too.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal

from kgcluster import cypher
from kgcluster.errors import InputError, did_you_mean
from kgcluster.graph.connection import Connection
from kgcluster.graph.ingest.entities import Entities, remove_unstated
from kgcluster.graph.ingest.layout import Layout
from kgcluster.graph.ingest.links import Links, retract_links
from kgcluster.graph.ingest.sources import Source, save_sources, short_name
from kgcluster.graph.ingest.tokens import Tokens
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.rule_check import check_rules
from kgcluster.logic.directory import Directory
from kgcluster.logic.lookup import Lookup
from kgcluster.logic.printer import rule_text
from kgcluster.logic.resolution import Resolved, Resolver, as_stated, has_loose_names
from kgcluster.logic.statements import EXISTS, Statements
from kgcluster.logic.terms import local_name


@dataclass
class Step:
    source: Source
    statements: Statements
    resolved: Resolved
    status: Literal["loaded", "replaced", "unchanged", "relinked"]


def warm_up(connection: Connection) -> None:
    """Have a fresh server load its planner, which takes seconds, while the files are parsed."""
    for query in ("sources", "tokens", "tokens_in_use", "count_entities"):
        connection.read(cypher.query(f"ingest/{query}"))
    for query in ("save_sources", "save_tokens", "create_entities", "create_links"):
        connection.read("EXPLAIN " + cypher.query(f"ingest/{query}"))


class Change:
    """Making one only reads. The caller holds the writers' lock."""

    def __init__(
        self,
        connection: Connection,
        stored: Collection[Source],
        loaded: dict[str, Statements],
        removed: Collection[Source] = (),
    ) -> None:
        self._connection, self._loaded, self._removed = connection, loaded, removed
        self._stored = {source.location: source for source in stored}
        self._staying = [
            source
            for source in stored
            if source.digest and source.location not in loaded and source not in removed
        ]
        self._free_ids = count(max((source.id for source in stored), default=0) + 1)
        self.steps = [self._read_step(*entry) for entry in loaded.items()]
        self.steps += self._relinked_steps()

    @cached_property
    def directory(self) -> Directory:
        stored = [source.declared(self._connection) for source in self._staying if source.declares]
        return Directory([*stored, *(statements.declared for statements in self._loaded.values())])

    @cached_property
    def _resolver(self) -> Resolver:
        find_foreign = Nodes(self._connection).find_foreign
        return Resolver(Lookup(self.directory, find_foreign, strict=not self._removed))

    def _read_step(self, location: str, statements: Statements) -> Step:
        loose = has_loose_names(statements)
        resolved = self._resolver.resolve(statements) if loose else as_stated(statements)
        old = self._stored.get(location)
        source = Source(
            id=old.id if old else next(self._free_ids),
            name=old.name if old else short_name(location, [*self._stored, *self._loaded]),
            location=location,
            format=statements.format,
            finished=True,
            digest=statements.digest,
            resolution=resolved.digest,
            declares=bool(statements.declared.ids or statements.declared.redirects),
            rules=[rule_text(rule) for rule in statements.rules],
            rule_lines=[rule.origin.line for rule in statements.rules],
            hierarchies=statements.hierarchies,
        )
        if old is None:
            return Step(source, statements, resolved, "loaded")
        return Step(source, statements, resolved, "unchanged" if source == old else "replaced")

    def _relinked_steps(self) -> list[Step]:
        changed = [*self._removed, *(step.source for step in self._written())]
        before = [self._stored.get(source.location, source) for source in changed]
        names_change = any(source.declares for source in (*changed, *before))
        steps = []
        for source in self._staying:
            if source.resolution and (names_change or not source.finished):
                statements = source.statements(self._connection)
                resolved = self._resolver.resolve(statements)
                if resolved.digest != source.resolution or not source.finished:
                    rewritten = replace(source, finished=True, resolution=resolved.digest)
                    steps.append(Step(rewritten, statements, resolved, "relinked"))
        return steps

    def _written(self) -> list[Step]:
        return [step for step in self.steps if step.status != "unchanged"]

    def require_matches(self) -> None:
        for step in self._written():
            for match in (match for match in step.resolved.matches if match.too_few):
                raise InputError(
                    f"{step.statements.name}: only {match.total - len(match.unmatched):,} of "
                    f"{match.total:,} {match.what}; not, for example, "
                    f"{', '.join(match.unmatched[:5])}. The files may be of different releases "
                    "or species. Load ones that fit, or pass --keep-unmatched. Nothing was written."
                )

    def require_sound_rules(self) -> None:
        read = [step for step in self._written() if step.status != "relinked"]
        shapes = (shape for step in read for shape in step.resolved.relations if shape != EXISTS)
        check_rules(
            self._connection,
            [rule for step in read for rule in step.statements.rules],
            declared=(id for step in read for id in step.statements.declared.ids),
            fact_predicates={shape.predicate for shape in shapes},
            replaced_sources=[step.source.id for step in read if step.status == "replaced"],
        )

    def unknown_hierarchies(self) -> list[str]:
        """A sentence for each new hierarchy that is no relation so far. It may be loaded later."""
        named = {name for step in self._written() for name in step.statements.hierarchies}
        known = {shape.name for step in self.steps for shape in step.resolved.relations}
        known |= {rule.head.name for step in self.steps for rule in step.statements.rules}
        if named - known:
            known |= {rule.partition("(")[0] for source in self._staying for rule in source.rules}
            known |= set(self._connection.read(cypher.query("ingest/tokens_in_use"))[0]["types"])
            known |= set(map(local_name, known))
        return [
            f"The hierarchy {name} is not a relation of the graph.{did_you_mean(name, known)}"
            for name in sorted(named)
            if name not in known and local_name(name) not in known
        ]

    def apply(self) -> tuple[int, int]:
        """Write it. Returns how many entities went, and how many stay only for their links."""
        connection, steps = self._connection, self._written()
        if not steps and not self._removed:
            return 0, 0
        retracted = [source.id for source in self._removed]
        retracted += [step.source.id for step in steps if step.status != "loaded"]
        tokens, layout = Tokens(connection, retracted), Layout()
        for step in steps:
            layout.add(step.source.id, step.resolved, tokens)
        self._begin(steps)
        tokens.reserve()
        retract_links(connection, tokens, retracted)
        entities = Entities(connection, tokens)
        entities.write(layout.claims, retracted)
        nodes = entities.nodes | layout.foreign
        Links(connection, nodes, entities.new_nodes, tokens.of_others()).write(layout)
        counts = remove_unstated(connection) if retracted else (0, 0)
        tokens.release()
        save_sources(connection, [step.source for step in steps], self._removed)
        return counts

    def _begin(self, steps: list[Step]) -> None:
        """Mark every source as unfinished before any of its data changes."""
        connection = self._connection
        read = [step for step in steps if step.status != "relinked"]
        begun = [replace(s, digest="") for s in (*self._removed, *(step.source for step in read))]
        begun += [step.source for step in steps if step.status == "relinked"]
        save_sources(connection, [replace(source, finished=False) for source in begun])
        for source in (*self._removed, *(step.source for step in read if step.status != "loaded")):
            source.discard_stored(connection)
        for step in read:
            step.source.store(connection, step.statements)
