"""Files in and out of the graph."""

from __future__ import annotations

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike, fspath
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Unpack

from kgcluster.errors import InputError
from kgcluster.loaders.options import LoadOptions, Options
from kgcluster.logic.statements import EXISTS, Statements
from kgcluster.results.loading import (
    LoadResult,
    Matched,
    Refused,
    Skipped,
    SourceSummary,
    UnloadResult,
)
from kgcluster.workflows.base import Workflow

if TYPE_CHECKING:
    import rdflib

    from kgcluster.graph.ingest.change import Change, Step


class Loading(Workflow):
    def load(
        self,
        *sources: str | PathLike[str] | rdflib.Graph,
        name: str | None = None,
        **options: Unpack[LoadOptions],
    ) -> LoadResult:
        """Load files, folders and rdflib graphs: RDF, Datalog, OBO, GAF and tables.

        Everything is read and checked before anything is written. Loading a file again changes
        nothing; loading an edited one replaces what it said. `name` is the source's name for an
        rdflib graph. docs/input-formats.md explains the options.
        """
        from kgcluster.graph.ingest.change import warm_up
        from kgcluster.loaders import reading

        chosen = Options(**options)
        paths = [source for source in sources if isinstance(source, str | PathLike)]
        graphs = [source for source in sources if not isinstance(source, str | PathLike)]
        if not sources:
            raise InputError("Name at least one file, folder or rdflib graph to load.")
        if name is not None and len(graphs) != 1:
            raise InputError("`name` is for one rdflib graph. A file is known by its path.")
        with reading.without_garbage_collection():
            with ThreadPoolExecutor(1) as beside:
                if reading.takes_long(paths):  # a fault here comes up again when it matters
                    beside.submit(lambda: warm_up(self.connection))
                read = reading.read_paths(paths, chosen)
            for graph in graphs:
                statements = reading.read_graph(graph, name, chosen)
                read.sources[statements.name] = statements
            return self._load(read.sources, read.ignored, chosen)

    def load_text(self, text: str, *, name: str, hierarchies: Sequence[str] = ()) -> LoadResult:
        """Load Datalog facts and rules as the source `name`, replacing any of that name."""
        from kgcluster.loaders import datalog, reading

        text = text.encode(errors="backslashreplace").decode()
        statements = datalog.read_text(text, name, skip_bad=False)
        digest = hashlib.sha256(text.encode()).hexdigest()
        options = Options(hierarchies=hierarchies)
        return self._load({name: reading.finished(statements, digest, options)}, {}, options)

    def unload(self, *sources: str | PathLike[str]) -> UnloadResult:
        """Remove what only these sources said. Give each by name, by path, or by its folder.

        An entity that a run or one of your own relationships links to stays, with just its name.
        """
        from kgcluster.graph.ingest.change import Change
        from kgcluster.graph.ingest.sources import find_sources, read_sources

        for given in sources:  # so that a misspelt name writes nothing, not even the lock
            find_sources(fspath(given), read_sources(self.connection))
        with self.connection.exclusive():
            stored = read_sources(self.connection)
            found = {s.id: s for given in sources for s in find_sources(fspath(given), stored)}
            change = Change(self.connection, stored, {}, list(found.values()))
            removed, kept = change.apply()
        names = [source.name for source in found.values()]
        return UnloadResult(names, removed, kept, [_summary(step) for step in change.steps])

    def _load(
        self, sources: dict[str, Statements], ignored: dict[str, str], options: Options
    ) -> LoadResult:
        from kgcluster.graph.ingest.change import Change
        from kgcluster.graph.ingest.sources import read_sources

        def checked_change() -> Change:
            change = Change(self.connection, read_sources(self.connection), sources)
            if not options.keep_unmatched:
                change.require_matches()
            change.require_sound_rules()
            return change

        if not sources:
            reasons = "".join(f"\n{path}: {reason}" for path, reason in ignored.items())
            raise InputError(f"None of the files holds data that kgcluster reads.{reasons}")
        # The lock is itself a node, and a refused load must leave an untouched graph untouched.
        change = None if self.connection.is_prepared() else checked_change()
        with self.connection.exclusive():
            if change is None or read_sources(self.connection):
                change = checked_change()
            for sentence in change.unknown_hierarchies():
                logging.getLogger("kgcluster").warning(sentence)
            change.apply()
            locations = [source.location for source in read_sources(self.connection)]
        summaries = [_summary(step) for step in change.steps]
        return LoadResult(summaries, ignored, _not_followed(change, locations))


def _summary(step: Step) -> SourceSummary:
    statements, resolved = step.statements, step.resolved
    counts: Counter[str] = Counter()
    for shape, columns in resolved.relations.items():
        if shape != EXISTS:
            counts[str(shape.predicate)] += len(columns[0]) if columns else 1
    return SourceSummary(
        name=step.source.name,
        format=step.source.format,
        status=step.status,
        entities=len(resolved.ids),
        facts=counts.total(),
        repeats=resolved.repeats,
        rules=len(step.source.rules),
        predicates=dict(sorted(counts.items())),
        skipped=[Skipped(why, r.count, r.places) for why, r in statements.skipped.items()],
        refused=[Refused(*refusal) for refusal in statements.refused],
        matched=[
            Matched(
                match.what, match.total - len(match.unmatched), match.total, match.unmatched[:5]
            )
            for match in resolved.matches
        ],
        notes=statements.notes,
    )


def _not_followed(change: Change, locations: list[str]) -> list[str]:
    """The imports that no loaded file answers to, by its name or by the ontology that it holds."""

    def stem(name: str) -> str:
        return PurePosixPath(name.replace("\\", "/")).name.partition(".")[0]

    imports = {name for step in change.steps for name in step.statements.imports}
    stems = set(map(stem, locations))
    missing = {name for name in imports if stem(name) not in stems}
    for declared in change.directory.sources if missing else ():
        missing -= set(declared.ontologies)
    return sorted(missing)
