"""Refuses rules that could not be evaluated, if possible before a load writes anything."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from string import digits

from kgcluster.errors import RuleError
from kgcluster.graph.catalog import Catalog
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents
from kgcluster.graph.definitions import Definitions, stored_rules
from kgcluster.graph.nodes import Nodes
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import Predicate, Rule, atoms_in, local_name

log = logging.getLogger("kgcluster")

_MISSPELT = 0.8
_MOST_WARNINGS = 5


def check_rules(
    connection: Connection,
    rules: Iterable[Rule],
    fact_predicates: Iterable[Predicate] = (),
    declared: Iterable[str] = (),
    replaced_sources: Collection[int] = (),
) -> None:
    """Check new rules against the graph as it will be.

    The load brings `fact_predicates` and `declared` ids, which may be classes, properties or terms.
    """
    if not (new := list(rules)):
        return
    contents = Contents.of(connection)
    kept = stored_rules(s for s in contents.sources if s["id"] not in replaced_sources)
    definitions = Definitions(contents, Nodes(connection, contents), [*kept, *new])
    _ = definitions.program.components  # refuses recursion through negation
    coming = {Predicate(local_name(name), arity) for name, arity in fact_predicates}
    undefined = {
        p for p in definitions.names.undefined if (local_name(p.name), p.arity) not in coming
    }
    ids = set(map(local_name, declared)) if undefined else set()
    undefined = {p for p in undefined if local_name(p.name) not in ids}
    catalog = definitions.catalog
    if coming or contents.foreign_nodes or any(map(catalog.has_facts, catalog.asserted)):
        coming.update(rule.head.predicate for rule in new)
        _refuse_misspelt(definitions.user_rules[len(kept) :], undefined, catalog, coming)


def check_undefined(rules: Sequence[Rule], definitions: Definitions) -> None:
    """Before rules are evaluated: refuse a misspelt predicate, and warn of others without facts."""
    undefined = definitions.names.undefined
    _refuse_misspelt(rules, undefined, definitions.catalog)
    uses = _first_uses(rules, undefined)
    for used, rule in islice(uses.items(), _MOST_WARNINGS):
        log.warning("%s: no fact or rule defines %s, so it is never true.", rule.origin, used)
    if len(uses) > _MOST_WARNINGS:
        log.warning(
            "The same goes for %d more of the rules' predicates.", len(uses) - _MOST_WARNINGS
        )


def _first_uses(rules: Iterable[Rule], undefined: set[Predicate]) -> dict[Predicate, Rule]:
    uses: dict[Predicate, Rule] = {}
    for rule in rules if undefined else ():
        for atom, _ in atoms_in(rule.body):
            if atom.predicate in undefined:
                uses.setdefault(atom.predicate, rule)
    return uses


def _refuse_misspelt(
    rules: Iterable[Rule],
    undefined: set[Predicate],
    catalog: Catalog,
    coming: Collection[Predicate] = (),
) -> None:
    """An undefined predicate may be yet to be loaded, unless a defined one is spelt alike."""
    uses = _first_uses(rules, undefined)
    spellings = _Spellings([*catalog.asserted, *coming] if uses else [])
    for used, rule in uses.items():
        alike = list(spellings.near(used))
        catalog.confirm(alike)
        defined = {str(p).casefold(): p for p in alike if p in coming or catalog.has_facts(p)}
        for nearest in get_close_matches(str(used).casefold(), defined, n=1, cutoff=_MISSPELT):
            raise RuleError(
                f"{rule.origin}: the rule uses {used}, which no fact or rule defines.\n"
                f"  {rule.origin.line} | {rule_text(rule)}\nDid you mean {defined[nearest]}? "
                "Otherwise load the file that defines it along with this one."
            )


class _Spellings:
    """Predicates by first letter, then by name without its final digits, then by name."""

    def __init__(self, predicates: Iterable[Predicate]) -> None:
        self._found: dict[str, dict[str, dict[str, list[Predicate]]]] = {}
        for predicate in predicates:
            name = local_name(predicate.name).casefold()
            numbered = self._found.setdefault(name[:1], {}).setdefault(name.rstrip(digits), {})
            numbered.setdefault(name, []).append(predicate)

    def near(self, used: Predicate) -> Iterator[Predicate]:
        """A slip changes the arity or a letter or two, but seldom the first. `p1` is not `p2`."""
        name = local_name(used.name).casefold()
        for stem, numbered in self._found.get(name[:1], {}).items():
            if stem == name.rstrip(digits):
                yield from numbered.get(name, ())
                continue
            for other, predicates in numbered.items():
                if min(len(name), len(other)) > 3 and abs(len(name) - len(other)) < 2:
                    yield from (p for p in predicates if p.arity == used.arity)
