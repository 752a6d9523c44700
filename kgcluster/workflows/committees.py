"""Which features a run uses: all that were found, the user's own, or a small optimised set."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from scipy.sparse import csr_array, hstack

from kgcluster import progress
from kgcluster.engine.committee import Member, Optimiser, optimise_committee
from kgcluster.errors import InputError, KGClusterError, RuleError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.features import Feature, Features, Kind
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features, table_of
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.features.table import FeatureTable
from kgcluster.loaders.files import File
from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concepts import all_of
from kgcluster.logic.meaning import Fact
from kgcluster.logic.parser import Directive, Refusal, parse_clauses
from kgcluster.logic.printer import name_text
from kgcluster.logic.safety import why_unsafe
from kgcluster.logic.terms import Atom, Body, Origin, Rule, X, local_name
from kgcluster.logic.unfolding import Unfolder
from kgcluster.report.output import check_output, write_output

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

log = logging.getLogger("kgcluster")

COMMITTEE = "committee"
"""The family of every feature that the user or an optimiser chose."""
ONE_VARIABLE: tuple[Kind, ...] = ("exclusive", "threshold", "count")
"""The kinds of feature that, together, code the one value of an attribute."""
_HEADER = "% A committee of features. Use it with: kgcluster cluster CLASS --committee FILE\n"


@dataclass
class CommitteeChoice:
    """Making one reads and checks the user's file, so that a fault in it costs no other work."""

    file: str | PathLike[str] | None = None
    optimise: int | None = None
    optimiser: Optimiser = "anneal"
    save: str | PathLike[str] | None = None
    _goals: list[tuple[str, Body, Origin]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._goals = [] if self.file is None else _read(Path(self.file))
        if self.optimise is None and self.optimiser != "anneal":
            raise InputError("--optimiser needs --optimise N, the size of the committee.")
        if self.save is not None:
            check_output(self.save, _HEADER)

    @property
    def is_given(self) -> bool:
        """If so, having none of the features is an answer, and no reason to be left out."""
        return self.file is not None or self.optimise is not None

    def table(
        self,
        knowledge: Knowledge,
        scope: Body,
        options: FeatureOptions,
        seed: int = 0,
        among: NodeIds | None = None,
    ) -> FeatureTable:
        """The entities of the scope, or those of them that are given, by the chosen features."""
        entities = scope if among is None else among
        if self.file is None:
            table = pull_features(knowledge, entities, options)
        else:
            table = table_of(knowledge, entities, self._features(knowledge, options))
        if self.optimise is not None:
            with progress.task("Optimising the committee"):
                table = _optimised(table, self.optimise, self.optimiser, seed)
        if self.save is not None:
            _save(knowledge, scope, table.features, Path(self.save))
        return table

    def _features(self, knowledge: Knowledge, options: FeatureOptions) -> Features:
        if options != FeatureOptions(exclude=options.exclude):
            raise InputError("--committee names the features, so only --exclude can go with it.")
        features = []
        for name, goal, origin in self._goals:
            try:
                body = knowledge.prepared(goal)
            except KGClusterError as error:
                raise type(error)(f"{origin}: {error}") from None
            knowledge.warn_of_constants(body, f"{origin}: ")
            features.append(Feature.from_goal(name, body))
        excluded = Selection.of(knowledge, options).excluded
        return Features.of(feature for feature in features if not feature.predicates & excluded)


def _read(path: Path) -> list[tuple[str, Body, Origin]]:
    """Each unary predicate that the file defines, as a goal in X. Other rules are helpers."""
    rules: list[Rule] = []
    for clause in parse_clauses(File(path).text(), str(path)):
        match clause:
            case Refusal(line, message):
                raise RuleError(f"{path}:{line}: {message}")
            case Fact(line=line):
                raise RuleError(
                    f"{path}:{line}: a committee has rules only, such as `parent(X) :- "
                    "child(X, _).` Load facts with `kgcluster load`."
                )
            case Rule():
                rules.append(clause)
            case Directive():
                pass
    origins = {rule.head.name: rule.origin for rule in rules if len(rule.head.args) == 1}
    if not origins:
        raise InputError(f"{path} defines no unary predicate, so it names no feature.")
    unfolder = Unfolder(rules)
    return [
        (local_name(name), unfolder.unfolded((Atom(name, (X,)),)), origins[name])
        for name in sorted(origins)
    ]


def _optimised(table: FeatureTable, size: int, optimiser: Optimiser, seed: int) -> FeatureTable:
    members = optimise_committee(table.matrix, size, table.features.weights, optimiser, seed)
    if not members:
        return table.take_features(table.features.template[:0])
    by_column = table.matrix.tocsc()
    columns = [by_column[:, list(member)].sum(axis=1)[:, None] == len(member) for member in members]
    variables = table.features.attributes(*ONE_VARIABLE)

    def joined(member: Member) -> Feature:
        """Values of one attribute stay marked as such, or they would look like structure."""
        is_value = len(member) == 1 and variables[member[0]] >= 0
        attribute = str(variables[member[0]] if is_value else member)
        concept = all_of(table.features[column].concept for column in member)
        return Feature(concept, COMMITTEE, attribute=attribute)

    features = Features.of(map(joined, members))
    return replace(table, matrix=hstack([*map(csr_array, columns)], "csr"), features=features)


def _save(knowledge: Knowledge, scope: Body, features: Features, path: Path) -> None:
    rules: dict[str, str] = {}
    for feature in features:
        body = as_body(feature.concept, scope) if why_unsafe(feature.body, [X]) else feature.body
        name = feature.name if feature.name not in rules else f"{feature.name} ({len(rules) + 1})"
        rules[name] = f"{name_text(name)}(X) :- {knowledge.datalog(body)}.\n"
    write_output(path, _HEADER + "".join(rules.values()), _HEADER)
    log.info("Saved %d features to %s.", len(rules), path)
