"""Refuses, before a load writes anything, rules that could not be evaluated afterwards."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from kgcluster.errors import RuleError
from kgcluster.graph.catalog import Catalog
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents
from kgcluster.graph.definitions import Definitions, stored_rules
from kgcluster.graph.nodes import Nodes
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import Predicate, Rule, atoms_in, local_name

_MISSPELT = 0.8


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
    if coming or contents.foreign_nodes or definitions.catalog.with_facts():
        defined = [*coming, *(rule.head.predicate for rule in new)]
        refuse_misspelt(
            definitions.user_rules[len(kept) :], undefined, definitions.catalog, defined
        )


def refuse_misspelt(
    rules: Iterable[Rule],
    undefined: set[Predicate],
    catalog: Catalog,
    coming: Iterable[Predicate] = (),
) -> None:
    """An undefined predicate may be yet to be loaded, unless a defined one is spelt alike."""
    if not undefined:
        return
    catalog.confirm([p for p in catalog.asserted if any(_could_be_meant(u, p) for u in undefined)])
    spellings = {str(p).casefold(): p for p in (*catalog.with_facts(), *coming)}
    for rule in rules:
        for used in (
            atom.predicate for atom, _ in atoms_in(rule.body) if atom.predicate in undefined
        ):
            others = [spelt for spelt, p in spellings.items() if _could_be_meant(used, p)]
            for nearest in get_close_matches(str(used).casefold(), others, n=1, cutoff=_MISSPELT):
                raise RuleError(
                    f"{rule.origin}: the rule uses {used}, which no fact or rule defines.\n"
                    f"  {rule.origin.line} | {rule_text(rule)}\nDid you mean {spellings[nearest]}? "
                    "Otherwise load the file that defines it along with this one."
                )


def _could_be_meant(used: Predicate, defined: Predicate) -> bool:
    """A slip changes the arity or a letter or two, though seldom the first. `p1` is not `p2`."""
    one, other = sorted((local_name(p.name).casefold() for p in (used, defined)), key=len)
    if one == other:
        return True
    numbered = one.rstrip("0123456789") == other.rstrip("0123456789")
    alike = len(one) > 3 and len(other) - len(one) < 2 and one[0] == other[0]
    return used.arity == defined.arity and alike and not numbered
