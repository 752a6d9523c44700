"""From the name of a target to a task in which nothing gives it away."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Indices
from kgcluster.errors import InputError, LimitError, UnknownNameError
from kgcluster.graph.facts import Facts, NodeIds
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.terms import Body, Predicate, local_name
from kgcluster.workflows.prediction.answers import (
    Answers,
    class_answers,
    node_answers,
    value_answers,
)
from kgcluster.workflows.prediction.attribute_task import AttributeTask
from kgcluster.workflows.prediction.link_task import LinkTask
from kgcluster.workflows.prediction.task import Task
from kgcluster.workflows.relational.links import LinkReader
from kgcluster.workflows.relational.schema import read_domain

MAX_VALUES = 20_000
_FEW_NODES = 50
"""Links to so few nodes are the values of an attribute."""


@dataclass(frozen=True)
class Question:
    """The first class is the one asked about. The others are clustered with it."""

    knowledge: Knowledge
    class_names: Sequence[str]
    scopes: Sequence[Body]
    target_name: str
    features: FeatureOptions

    @cached_property
    def target(self) -> Predicate:
        """A predicate or, failing that, a link's property by its key alone."""
        try:
            return self.knowledge.predicate(self.target_name)
        except UnknownNameError:
            owned = []
            for link in (p for p in self.knowledge.predicates() if p.arity == 2):
                with suppress(UnknownNameError):
                    found = self.knowledge.predicate(
                        f"{local_name(link.name)}_{self.target_name}", 3
                    )
                    if self.knowledge.facts_about(self._entities, [found]):
                        owned.append(found)
            if len(owned) == 1:
                return owned[0]
            if owned:
                options = ", ".join(map(self.knowledge.short_name, owned))
                raise UnknownNameError(
                    f"Several links have a {self.target_name}. Use one of: {options}"
                ) from None
            raise

    def task(self, options: IHRMOptions) -> Task:
        tables, facts = self._tables, self._facts
        rows = np.concatenate([part.rows for part in facts])
        name, size = self.knowledge.title(self.target), len(tables[0])
        if self.target.arity == 1:
            return self._attribute_task(class_answers(size, rows, name), options)
        columns = [column for part in facts for column in part.columns.values()]
        nodes = [column for column in columns if column.dtype != object]
        if self.target.arity == 2 and not nodes:
            return self._attribute_task(value_answers(size, rows, np.concatenate(columns)), options)
        if self.target.arity > 3 or len(nodes) != len(facts):
            raise InputError(
                f"{self.target} cannot be predicted. A target is a class, an attribute, a link, or "
                "a link with one value, such as a rating."
            )
        ends = np.concatenate(nodes)
        if np.isin(ends, np.concatenate([table.nodes for table in tables])).mean() >= 0.5:
            return self._link_task(tables, self.class_names, options)
        if self.target.arity == 2 and self._are_values(rows, ends):
            selection = Selection.of(self.knowledge, self.features)
            return self._attribute_task(
                node_answers(self.knowledge, selection, size, rows, ends), options
            )
        far = pull_features(self.knowledge, np.unique(ends), self._blind)
        return self._link_task([*tables, far], [*self.class_names, "other end"], options)

    @cached_property
    def _entities(self) -> NodeIds:
        nodes = self.knowledge.instances(self.scopes[0])
        if not len(nodes):
            raise InputError(f"There is nothing to predict: no entity is a {self.class_names[0]}.")
        return nodes

    @cached_property
    def _blind(self) -> FeatureOptions:
        """Excludes the target and what it implies, but for a class that every entity is in."""
        wider = self.knowledge.above(self.target) - {self.target}
        if self.target.arity == 1:
            held = self.knowledge.facts_about(self._entities, wider)
            wider = {facts.predicate for facts in held if len(facts.rows) < len(self._entities)}
        names = (f"{p.name}/{p.arity}" for p in sorted({self.target, *wider}))
        return replace(self.features, exclude=(*self.features.exclude, *names))

    @cached_property
    def _tables(self) -> list[FeatureTable]:
        scopes: list[Body | NodeIds] = [self._entities, *self.scopes[1:]]
        tables = [pull_features(self.knowledge, scope, self._blind) for scope in scopes]
        for name, table in zip(self.class_names, tables, strict=True):
            if not len(table):
                raise InputError(f"No entity is a {name}.")
        return tables

    @cached_property
    def _facts(self) -> list[Facts]:
        """The known answers, from the first position in which the entities stand."""
        facts = self.knowledge.facts_about(self._tables[0].nodes, [self.target])
        facts = [part for part in facts if len(part.rows)]
        if not facts:
            raise InputError(f"No {self.class_names[0]} has a {self.target} fact to learn from.")
        return [part for part in facts if part.position == min(p.position for p in facts)]

    def _are_values(self, rows: Indices, ends: NodeIds) -> bool:
        """Whether to predict an entity's links from its features, not from its other links."""
        distinct = np.unique(ends)
        if len(np.unique(rows)) == len(rows) or len(self.knowledge.ancestors(distinct)[0]):
            return True
        return len(distinct) <= _FEW_NODES and len(self._tables[0].features) > 0

    def _attribute_task(self, answers: Answers, options: IHRMOptions) -> AttributeTask:
        bits, name = answers.attribute.bits, self.knowledge.short_name(self.target)
        if bits.nnz in (0, answers.attribute.trials.sum() * bits.shape[1]):
            raise InputError(
                f"There is nothing to learn: all that have an answer for {name} have the same."
            )
        if bits.shape[1] > MAX_VALUES:
            raise LimitError(
                f"{name} has {bits.shape[1]:,} values, and the limit is {MAX_VALUES:,}."
            )
        return AttributeTask(
            self._tables[0], read_domain(self.knowledge, self._tables, options)[1], answers
        )

    def _link_task(
        self, tables: Sequence[FeatureTable], names: Sequence[str], options: IHRMOptions
    ) -> LinkTask:
        reader = LinkReader(self.knowledge, tables, [self.target])
        found = [
            linked
            for linked in reader.find(self.target, options)
            if 0 in linked.link.types and (linked.link.levels is None) == (self.target.arity == 2)
        ]
        if not found:
            raise InputError(
                f"{self.target} has no links, or no few levels of a value, to learn from."
            )
        link = max(found, key=lambda linked: (linked.link.types[0] == 0, len(linked.values))).link
        if link.types[0] != 0:
            link = link._replace(ends=link.ends[::-1], types=link.types[::-1])
        target = reader.read(link)
        return LinkTask(
            tables, names, read_domain(self.knowledge, tables, options, [target])[1], target
        )
