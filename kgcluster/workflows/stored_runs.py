"""What can be done with a run once it is stored. Without a name, a call takes the latest."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING

from kgcluster.errors import (
    GraphStateError,
    InputError,
    ReadOnlyError,
    UnknownNameError,
)
from kgcluster.graph.connection import Connection
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.printer import name_text, term_text
from kgcluster.logic.vocabulary import IN_CLUSTER
from kgcluster.results.run_uses import Adoption, Assignment, Explanation, RunDiff
from kgcluster.results.runs import Run, RunHeading
from kgcluster.workflows.loading import Loading

if TYPE_CHECKING:
    from kgcluster.graph.runs.store import RunStore


class StoredRuns(Loading):
    def runs(self) -> list[RunHeading]:
        """The stored runs, oldest first."""
        return [entry.heading for entry in self._runs.entries()]

    def show(
        self,
        run: str | None = None,
        *,
        cluster: int | str | None = None,
        k: int | None = None,
        check: bool = True,
    ) -> Run:
        """A run as it was stored, or cut at the finest level that has at most `k` clusters.

        Given the number of a cluster, it holds only that cluster and those under it.
        `check` reads the features again, so that `Run.changes` can say whether they have changed.
        """
        from kgcluster.workflows.runs.cutting import cut

        if k is not None and k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        record = self._runs.open(run)
        level = record if k is None else cut(record, k)
        shown = level.with_members()
        if cluster is not None:
            shown = shown.below(level.require(f"{shown.name}/{cluster}").id)
        if k is not None and k > (most := record.outline.heading.clusters):
            note = f"The stored tree ends at {most} clusters. For more, cluster again with --k {k}."
            shown = replace(shown, notes=(*shown.notes, note))
        if not check:
            return shown
        from kgcluster.workflows.runs.assigning import changes_since

        try:
            with self._knowledge_of(shown.heading) as knowledge:
                changes = changes_since(knowledge, record)
        except InputError as error:
            changes = f"Its inputs have changed since this run: {error}"
        except (GraphStateError, ReadOnlyError) as error:
            changes = f"Its inputs may have changed since this run: {error}"
        return replace(shown, changes=changes)

    def drop(self, run: str) -> None:
        """Remove a run: its clusters, labels and memberships, and nothing else."""
        from kgcluster.graph.ingest.entities import remove_unstated
        from kgcluster.graph.runs import writer

        connection = self.connection
        if not writer.leftovers(connection):
            self._runs.find(run)  # so that a misspelt name writes nothing, not even the lock
        with connection.exclusive():
            _refuse_if_a_rule_reads(connection, run)
            half_dropped = run in writer.leftovers(connection).values()
            writer.sweep(connection)
            if self._runs.named(run) or not half_dropped:
                writer.drop(connection, self._runs.find(run))
            remove_unstated(connection)

    def why(self, entity: str, run: str | None = None) -> Explanation:
        """An entity's path through the tree, and the features that decided each step."""
        from kgcluster.workflows.runs.explaining import explanation

        record = self._runs.open(run)
        with self._knowledge_of(record.outline.heading) as knowledge:
            return explanation(knowledge, record, *record.locate(entity, knowledge.nodes))

    def assign(self, run: str | None = None, *, write: bool = True) -> Assignment:
        """Place new and changed entities in a run without refitting, and let go of those that left.

        Labels keep their words, and get new scores. With `write=False`, only reads are sent.
        """
        from kgcluster.graph.ingest.entities import remove_unstated
        from kgcluster.graph.runs.writer import sweep
        from kgcluster.workflows.runs.assigning import assigned
        from kgcluster.workflows.runs.storing import store

        connection, name = self.connection, self._runs.find(run).heading.name
        with connection.exclusive() if write else connection.without_writes():
            entry = self._runs.find(name)
            with self._knowledge_of(entry.heading) as knowledge:
                assignment, record = assigned(knowledge, self._runs.read(entry))
                if write and record is not None:
                    store(knowledge, record, entry.sequence)
            if write:
                sweep(connection)
                remove_unstated(connection)
        return replace(assignment, stored=write)

    def diff(self, before: str, after: str | None = None) -> RunDiff:
        """What became of the leaves of one run in another, and which entities moved."""
        from kgcluster.workflows.runs.comparing import compare

        return compare(self._runs.open(before), self._runs.open(after))

    def adopt(self, cluster: str | int, name: str) -> Adoption:
        """Make a cluster's label the rule of a new class. `unload(result.source)` removes it.

        The cluster is given by its id, or by its number in the latest run.
        """
        from kgcluster.workflows.runs import adopting

        run, _, number = str(cluster).lstrip("#").rpartition("/")
        if not number.isdecimal():
            raise UnknownNameError(
                f"{cluster} is not a cluster. Write RUN/NUMBER, as `show` lists them."
            )
        if not name.strip() or not name.isprintable():
            raise InputError(
                "The name of a class needs at least one character, and only printable ones."
            )
        record = self._runs.open(run or None)
        heading = record.outline.heading
        chosen = record.require(f"{heading.name}/{int(number)}")
        snapshot = record.snapshots[heading.classes.index(chosen.class_name)]
        node = snapshot.number.tolist().index(chosen.number)
        with self.connection.exclusive():
            with self._knowledge_of(heading) as knowledge:
                rule = adopting.rule_for(knowledge, record, snapshot, node, name)
                near = tuple(adopting.near_matches(knowledge, snapshot, node))
            source = adopting.source_of(name)
            self.load_text(rule, name=source, hierarchies=heading.options.get("hierarchies", ()))
            with self._knowledge() as knowledge:
                instances = len(knowledge.instances(knowledge.scope(name)))
        shown = f"{name_text(name)}(X) :- {chosen.label.goal}."
        return Adoption(name, chosen.id, shown, source, instances, near)

    @property
    def _runs(self) -> "RunStore":
        from kgcluster.graph.runs.store import RunStore

        return RunStore(self.connection)

    def _knowledge_of(self, run: RunHeading) -> AbstractContextManager[Knowledge]:
        options = run.options
        return self._knowledge(options.get("hierarchies", ()), options.get("asserted_only", False))


def _refuse_if_a_rule_reads(connection: Connection, run: str) -> None:
    """The rule would turn false, or come to mean a cluster of a later run of that name."""
    from kgcluster.graph.ingest.sources import read_sources

    opening = term_text(f"{run}/")[:-1]
    for source in read_sources(connection):
        if any(IN_CLUSTER.name in rule and opening in rule for rule in source.rules):
            raise InputError(
                f"A rule of {source.name} reads a cluster of {run}. Unload that source first."
            )
